// Plain turns through `tine serve`, with PostgreSQL at a distance. The mock, the delay and each
// replica have a process.
//
//     scripts/with-postgres build/bench/store_distance

#include <list>

#include <fmt/format.h>

#include "bench/benchmarks/child.hpp"
#include "bench/benchmarks/distant_socket.hpp"
#include "bench/benchmarks/measure.hpp"
#include "bench/mock/server.hpp"
#include "net/http_client.hpp"
#include "net/proxy.hpp"
#include "postgres/database.hpp"
#include "server/server.hpp"

namespace tine::bench {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// Sends one turn after another, each with a key and in a new session.
class Caller final : public net::HttpReceiver {
 public:
  Caller(net::Loop& loop, const std::string& url, std::string user, std::function<bool()> goes_on)
      : loop_(loop),
        client_(loop, net::Url::parse(url), {}),
        user_(std::move(user)),
        goes_on_(std::move(goes_on)) {
    loop.post([this] { send(); });
  }

 private:
  void send() {
    const std::string name = std::to_string(postgres::random_token());
    const net::HttpRequest request{
        client_.make_head(
            "/v1/sessions/" + name + "/turns",
            {{"Content-Type", "application/json"}, {"Idempotency-Key", name}, {"X-User", user_}}),
        std::make_shared<const std::string>(), R"({"text": "Hello."})"};
    body_.clear();
    exchange_ = client_.send(std::make_shared<const net::HttpRequest>(request), *this);
  }

  void on_head(net::HttpHead /*head*/) override {}
  bool on_body(std::string_view bytes) override {
    body_ += bytes;
    return true;
  }
  void on_end(std::optional<Error> /*error*/) override {
    if (body_.find(R"("status":"answered")") == std::string::npos)
      throw std::runtime_error("a turn failed: " + body_);
    if (goes_on_()) loop_.post([this] { send(); });
  }

  net::Loop& loop_;
  net::HttpClient client_;
  std::string user_;
  std::function<bool()> goes_on_;
  std::string body_;
  std::unique_ptr<Pending> exchange_;
};

struct Case {
  std::chrono::milliseconds each_way;
  int replicas = 1;
  int callers = 64;
  bool is_one_user = false;
  bool has_memory = false;
};

std::function<void(const Child::Announce&)> replica_of(const Case& setting,
                                                       const std::filesystem::path& folder,
                                                       const std::string& mock) {
  return [=](const Child::Announce& announce) {
    Application application{.prompt = "Help."};
    if (setting.has_memory) application.memory.emplace();
    const RuntimeOptions options{.provider = http_provider({.base_url = mock}),
                                 .memory = {.curate = false},
                                 .store = "postgresql://tine@/postgres?host=" + folder.string()};
    const server::Settings settings{
        .port = 0, .user_header = "X-User", .limits = {.requests_per_minute = 0}};
    announce(server::Server(application, options, settings).url());
  };
}

/// Over five seconds, after two in which the connections are made.
double turns_per_second(const Case& setting, const std::filesystem::path& folder,
                        const std::string& mock) {
  const std::filesystem::path database = net::environment_variable("TINE_TEST_POSTGRES");
  const Child distance([&](const Child::Announce& announce) {
    serve_at_a_distance(folder / ".s.PGSQL.5432", database / ".s.PGSQL.5432", setting.each_way);
    announce("listening");
  });
  std::list<Child> replicas;
  for (int count = 0; count < setting.replicas; ++count)
    replicas.emplace_back(replica_of(setting, folder, mock));

  net::Loop loop;
  const Clock::time_point start = Clock::now() + 2s;
  std::vector<Clock::time_point> ends;
  int calling = setting.callers;
  const auto goes_on = [&] {
    const Clock::time_point now = Clock::now();
    if (now >= start && now < start + 5s) ends.push_back(now);
    if (now >= start + 5s && --calling == 0) loop.stop();
    return now < start + 5s;
  };
  std::list<Caller> callers;
  for (int number = 0; number < setting.callers; ++number) {
    callers.emplace_back(loop, std::next(replicas.begin(), number % setting.replicas)->url,
                         std::to_string(setting.is_one_user ? 0 : number), goes_on);
  }
  loop.run();
  return static_cast<double>(ends.size() - 1) /
         std::chrono::duration<double>(ends.back() - ends.front()).count();
}

void report(const std::filesystem::path& folder) {
  if (net::environment_variable("TINE_TEST_POSTGRES").empty())
    throw std::runtime_error("run it under scripts/with-postgres");
  const Child mock([](const Child::Announce& announce) {
    announce(MockServer({.script = [](const MockRequest&) {
               return MockReply{{.content = "Hello."}};
             }}).base_url());
  });
  const auto rate = [&](const Case& setting) {
    return turns_per_second(setting, folder, mock.url);
  };
  for (const bool has_memory : {false, true}) {
    const auto turn_ms = [&](std::chrono::milliseconds each_way) {
      return 1000 / rate({.each_way = each_way, .callers = 1, .has_memory = has_memory});
    };
    fmt::print("{} memory\n", has_memory ? "With" : "Without");
    fmt::print("  round trips in series: {:.1f}\n",
               (turn_ms(20ms) - turn_ms(5ms)) / (2 * (20 - 5)));
    fmt::print("  1 ms each way, 64 users: {:.0f} turns a second\n",
               rate({.each_way = 1ms, .has_memory = has_memory}));
    fmt::print("  1 ms each way, one user: {:.0f}\n",
               rate({.each_way = 1ms, .is_one_user = true, .has_memory = has_memory}));
    for (const int replicas : {1, 2})
      fmt::print("  10 ms each way, 128 users, {} of the replicas: {:.0f}\n", replicas,
                 rate({10ms, replicas, 128, false, has_memory}));
  }
}

}  // namespace
}  // namespace tine::bench

int main() {
  return tine::bench::in_scratch_folder(tine::bench::report);
}
