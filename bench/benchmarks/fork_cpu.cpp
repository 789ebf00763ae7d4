// CPU per executor for the standard 5-way fork turn with tracing on, beside the same model calls
// made bare. The mock runs in another process, so its CPU does not count.
//
//     build/bench/fork_cpu [TURNS]

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <ctime>

#include <fmt/format.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "bench/mock/server.hpp"
#include "bench/mock/standard_turn.hpp"
#include "llm/request.hpp"
#include "net/http_client.hpp"
#include "tine/runtime.hpp"

namespace tine::bench {
namespace {

constexpr int forks = 5;
constexpr int calls_per_turn = (2 * forks) + 2;
constexpr int rounds = 5;

/// Returns its base URL. It ends with this process.
std::string start_mock_process() {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw std::runtime_error("cannot make a pipe");
  if (fork() == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const MockServer mock({.script = [](const MockRequest& request) {
      return MockReply{standard_reply(request.history, request.tools)};
    }});
    const std::string url = mock.base_url();
    if (write(ends[1], url.data(), url.size()) > 0) pause();
    _exit(1);
  }
  close(ends[1]);
  std::string url(64, '\0');
  url.resize(std::max<ssize_t>(read(ends[0], url.data(), url.size()), 0));
  return url;
}

/// User and system time of all threads.
template <class Work>
double cpu_ms_per_executor(int turns, Work work) {
  const std::clock_t before = std::clock();
  work(turns);
  return 1000.0 * static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC / turns / forks;
}

double measure_turns(const std::string& url, Application application, int turns,
                     const std::filesystem::path& folder) {
  Runtime runtime(
      std::move(application),
      {.provider = http_provider({.base_url = url, .model = "mock"}), .data_dir = folder});
  const auto run = [&](int count) {
    for (int i = 0; i < count; ++i) {
      const TurnResult result = runtime.run({.text = fmt::format("Fork {} ways.", forks)});
      if (result.answer.status != TurnStatus::answered ||
          result.usage.model_calls != calls_per_turn) {
        throw std::runtime_error("a turn did not run as planned");
      }
    }
  };
  run(10);  // Opens the connections.
  return cpu_ms_per_executor(turns, run);
}

/// Sends one request again and again, and throws the replies away unread.
class BareCalls final : net::HttpReceiver {
 public:
  explicit BareCalls(const net::Url& url) : client_(loop_, url, {}) {
    const Application application = standard_application(false);
    Prefix prefix{application.prompt};
    for (const Tool& tool : application.tools) {
      prefix.tools.push_back({tool.name, tool.description, tool.parameters});
    }
    request_ = std::make_shared<const net::HttpRequest>(net::HttpRequest{
        client_.make_head(url.path + "/chat/completions", {}),
        std::make_shared<const std::string>(llm::request_prefix({.model = "mock"}, prefix)),
        llm::request_rest({}, History().with({.role = Role::user, .content = "Hello."}))});
  }

  void run(int turns) {
    left_ = turns * calls_per_turn;
    on_end(std::nullopt);
    loop_.run();
    if (error_) throw Exception(error_->code, error_->message);
  }

 private:
  void on_head(net::HttpHead /*head*/) override {}
  bool on_body(std::string_view /*bytes*/) override { return true; }
  void on_end(std::optional<Error> error) override {
    error_ = std::move(error);
    if (error_ || left_-- == 0) return loop_.stop();
    exchange_ = client_.send(request_, *this);
  }

  net::Loop loop_;
  net::HttpClient client_;
  std::shared_ptr<const net::HttpRequest> request_;
  std::unique_ptr<Pending> exchange_;
  std::optional<Error> error_;
  int left_ = 0;
};

void report(int turns) {
  const std::string url = start_mock_process();
  constexpr std::array names{"bare HTTP calls, one at a time", "Tine, search on the event loop",
                             "Tine, search on the blocking pool",
                             "the same, with sessions in SQLite"};
  std::array<std::array<double, rounds>, names.size()> samples{};
  // It is erased only at the end: ext4 is slow to make a file just after many were deleted.
  const auto folder =
      std::filesystem::temp_directory_path() / fmt::format("tine-bench-{}", getpid());
  int runs = 0;
  const auto measure = [&](const Application& application) {
    return measure_turns(url, application, turns, folder / std::to_string(++runs));
  };
  for (int round = 0; round < rounds; ++round) {
    BareCalls bare(net::Url::parse(url));
    samples[0][round] = cpu_ms_per_executor(turns, [&](int count) { bare.run(count); });
    samples[1][round] = measure(standard_application(false));
    Application application = standard_application(true);
    samples[2][round] = measure(application);
    application.memory.emplace();
    samples[3][round] = measure(application);
  }
  std::filesystem::remove_all(folder);
  for (auto& row : samples) std::ranges::sort(row);
  fmt::print("CPU per executor, {} forks, median of {} rounds of {} turns\n", forks, rounds, turns);
  for (std::size_t i = 0; i < names.size(); ++i) {
    const double median = samples[i][rounds / 2];
    fmt::print("{:<36}{:.3f} ms  ({:.3f} to {:.3f})  {:.1f}x\n", names[i], median,
               samples[i].front(), samples[i].back(), median / samples[0][rounds / 2]);
  }
}

}  // namespace
}  // namespace tine::bench

int main(int argc, char** argv) {
  try {
    tine::bench::report(argc > 1 ? std::max(std::stoi(argv[1]), 1) : 400);
    return 0;
  } catch (const std::exception& cause) {
    fmt::print(stderr, "fork_cpu: {}\n", cause.what());
    return 1;
  }
}
