// The server under 1,000 streaming sessions of 5-way forks, and then under ten times what it
// admits. The mock, the server and the clients each have a process.
//
//     build/bench/serve_load

#include <list>

#include <fmt/format.h>

#include "bench/benchmarks/child.hpp"
#include "bench/benchmarks/measure.hpp"
#include "bench/mock/server.hpp"
#include "bench/mock/standard_turn.hpp"
#include "net/file_limit.hpp"
#include "net/http_client.hpp"
#include "server/server.hpp"

namespace tine::bench {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr int sessions = 1000;
constexpr int calls_in_series = 4;

struct Outcomes {
  static double percentile(std::vector<double> times_s, double share) {
    std::ranges::sort(times_s);
    return times_s.empty()
               ? 0
               : times_s[static_cast<std::size_t>(share * static_cast<double>(times_s.size() - 1))];
  }

  std::vector<double> answered_s, refused_s;
  int lost = 0;
};

/// One streamed turn. Anything but one complete answer or a 429 with Retry-After counts as lost.
class Visit final : public net::HttpReceiver {
 public:
  Visit(net::HttpClient& client, int session, Outcomes& outcomes, net::Task done)
      : outcomes_(outcomes), done_(std::move(done)) {
    const net::HttpRequest request{client.make_head(fmt::format("/v1/sessions/{}/turns", session),
                                                    {{"Content-Type", "application/json"}}),
                                   std::make_shared<const std::string>(),
                                   R"({"text": "Fork 5 ways.", "stream": true})"};
    exchange_ = client.send(std::make_shared<const net::HttpRequest>(request), *this);
  }

 private:
  void on_head(net::HttpHead head) override { head_ = std::move(head); }
  bool on_body(std::string_view bytes) override {
    body_ += bytes;
    return true;
  }
  void on_end(std::optional<Error> error) override {
    const double seconds = std::chrono::duration<double>(Clock::now() - began_).count();
    const std::size_t last = body_.find("event: finished");
    if (!error && head_.status == 429 && !head_.header("retry-after").empty()) {
      outcomes_.refused_s.push_back(seconds);
    } else if (!error && last == body_.rfind("event: ") &&
               body_.find(R"("status":"answered")", last) != std::string::npos) {
      outcomes_.answered_s.push_back(seconds);
    } else {
      ++outcomes_.lost;
    }
    done_();
  }

  Outcomes& outcomes_;
  net::Task done_;
  Clock::time_point began_ = Clock::now();
  net::HttpHead head_;
  std::string body_;
  std::unique_ptr<Pending> exchange_;
};

/// Starts `count` turns, evenly over `span`, and waits for them all.
Outcomes offer(const std::string& url, int first_session, int count,
               std::chrono::milliseconds span) {
  net::Loop loop;
  net::HttpClient client(loop, net::Url::parse(url), {});
  Outcomes outcomes;
  std::list<Visit> visits;
  int left = count;
  const Clock::time_point began = Clock::now();
  std::unique_ptr<Pending> timer;
  const net::Task start_due = [&] {
    while (std::ssize(visits) < count &&
           began + span * std::ssize(visits) / count <= Clock::now()) {
      visits.emplace_back(client, first_session + std::ssize(visits), outcomes, [&] {
        if (--left == 0) loop.stop();
      });
    }
    if (std::ssize(visits) < count) timer = loop.after(2ms, start_due);
  };
  loop.post(start_due);
  loop.run();
  return outcomes;
}

void measure(const std::filesystem::path& folder, std::chrono::milliseconds delay, bool overloads) {
  const Child mock([&](const Child::Announce& announce) {
    const auto script = [](const MockRequest& request) {
      return MockReply{standard_reply(request.history, request.tools)};
    };
    announce(MockServer({.script = script, .delay = delay}).base_url());
  });
  const Child child([&](const Child::Announce& announce) {
    const RuntimeOptions options{
        .provider =
            http_provider({.base_url = mock.url, .admission = {.concurrency = 5 * sessions}}),
        .data_dir = folder / std::to_string(delay.count())};
    const server::Settings settings{.port = 0,
                                    .limits = {.turns = sessions, .requests_per_minute = 0}};
    announce(server::Server(standard_application(false), options, settings).url());
  });
  const auto ideal = calls_in_series * delay;
  const double ideal_s = std::chrono::duration<double>(ideal).count();
  int next_session = 0;
  const auto report = [&](std::string_view what, int count, std::chrono::milliseconds span) {
    const Outcomes outcomes =
        offer(child.url, std::exchange(next_session, next_session + count), count, span);
    const double p99_s = Outcomes::percentile(outcomes.answered_s, 0.99);
    fmt::print(
        "{} ms a call, {}: {} answered, p99 {:.2f} s ({:.2f} times the mock's delay); {} refused, "
        "p99 {:.0f} ms; {} lost; {:.0f} MB\n",
        delay.count(), what, outcomes.answered_s.size(), p99_s, p99_s / ideal_s,
        outcomes.refused_s.size(), 1000 * Outcomes::percentile(outcomes.refused_s, 0.99),
        outcomes.lost, child.megabytes());
    std::ignore = std::fflush(stdout);
  };
  offer(child.url, -1, 1, 0ms);  // Writes the prefix to the cache.
  report("all at once", sessions, 0ms);
  report("over half a turn's time", sessions, ideal / 2);
  for (int round = 0; overloads && round < 4; ++round)
    report("ten times the load", 10 * sessions, ideal);
}

void report(const std::filesystem::path& folder) {
  net::raise_file_limit();
  measure(folder, 2000ms, true);
  measure(folder, 1000ms, false);
}

}  // namespace
}  // namespace tine::bench

int main() {
  return tine::bench::in_scratch_folder(tine::bench::report);
}
