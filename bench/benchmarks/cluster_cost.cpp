// What the PostgreSQL store and a remote executor cost, beside the local ones. The mock and the
// worker each have a process.
//
//     scripts/with-postgres build/bench/cluster_cost

#include <fstream>
#include <future>
#include <semaphore>

#include <fmt/format.h>

#include "bench/benchmarks/child.hpp"
#include "bench/benchmarks/measure.hpp"
#include "bench/load/process.hpp"
#include "bench/mock/server.hpp"
#include "bench/mock/standard_turn.hpp"
#include "net/file_limit.hpp"
#include "net/proxy.hpp"
#include "postgres/database.hpp"
#include "tine/worker.hpp"

namespace tine::bench {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr int forks = 5;
constexpr int rounds = 3;
constexpr int workers_port = 18421;

struct Setting {
  std::string_view name;
  bool uses_postgres;
  bool uses_worker;
};

constexpr auto settings = std::to_array<Setting>({{"SQLite and files", false, false},
                                                  {"PostgreSQL", true, false},
                                                  {"A worker", false, true},
                                                  {"Both", true, true}});

/// Of all the server's processes that are alive.
double postgres_cpu_seconds(const std::string& folder) {
  pid_t server = 0;
  std::ifstream(folder + "/data/postmaster.pid") >> server;
  std::ifstream children(fmt::format("/proc/{0}/task/{0}/children", server));
  double total = 0;
  for (pid_t child = 0; children >> child;) total += cpu_seconds_of(child);
  return total;
}

/// Each is a new named session, as on a server.
void run_turns(Runtime& runtime, int turns, int at_once, int width = forks) {
  std::counting_semaphore<> places(at_once);
  std::atomic<bool> has_failed = false;
  for (int turn = 0; turn < turns; ++turn) {
    places.acquire();
    runtime.start({fmt::format("Fork {} ways.", width), std::to_string(postgres::random_token())})
        .then([&](const TurnResult& result) {
          if (result.answer.status != TurnStatus::answered) has_failed = true;
          places.release();
        });
  }
  for (int place = 0; place < at_once; ++place) places.acquire();
  if (has_failed) throw std::runtime_error("a turn did not run as planned");
}

Child start_mock(std::chrono::milliseconds delay) {
  return Child([delay](const Child::Announce& announce) {
    const auto script = [](const MockRequest& request) {
      return MockReply{standard_reply(request.history, request.tools)};
    };
    announce(MockServer({.script = script, .delay = delay}).base_url());
  });
}

/// The worker is forked before the runtime has threads, and so before a free port could be picked.
struct Bench {
  Bench(const Setting& setting, const std::filesystem::path& folder, const std::string& mock)
      : options{
            .provider = http_provider({.base_url = mock, .admission = {.concurrency = 100'000}}),
            .limits = {.fork_width = 100},
            .data_dir = folder} {
    if (setting.uses_worker) {
      options.cluster = {.listen = fmt::format("127.0.0.1:{}", workers_port), .silence_s = 2};
      worker.emplace([&](const Child::Announce& announce) {
        const Worker hosting(standard_application(true), options,
                             {.join = {options.cluster.listen}, .executors = 100'000});
        announce("started");
      });
    }
    if (setting.uses_postgres) options.store = "postgresql://tine@/postgres?host=" + server;
    runtime.emplace(standard_application(true), options);
    while (worker && runtime->workers() == 0) std::this_thread::sleep_for(10ms);
  }

  std::array<double, 3> cpu_seconds() const {
    return {load::cpu_seconds(), worker ? worker->cpu_seconds() : 0,
            options.store.empty() ? 0 : postgres_cpu_seconds(server)};
  }

  const std::string server = net::environment_variable("TINE_TEST_POSTGRES");
  RuntimeOptions options;
  std::optional<Child> worker;
  std::optional<Runtime> runtime;
};

/// CPU ms per executor in the owner, the worker and the database, and the ms that a turn takes up.
std::array<double, 4> measure(Bench& bench, int turns, int at_once) {
  run_turns(*bench.runtime, 2 * std::max(at_once, 10), at_once);
  const auto before = bench.cpu_seconds();
  const Clock::time_point began = Clock::now();
  run_turns(*bench.runtime, turns, at_once);
  const std::chrono::duration<double, std::milli> time = Clock::now() - began;
  const auto after = bench.cpu_seconds();
  const auto used = [&](int part) { return 1000 * (after[part] - before[part]) / turns / forks; };
  return {used(0), used(1), used(2), time.count() / turns};
}

void report_time(const std::filesystem::path& folder, int turns, int at_once) {
  const Child mock = start_mock(0ms);
  std::array<std::array<std::array<double, rounds>, 4>, settings.size()> samples{};
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t row = 0; row < settings.size(); ++row) {
      Bench bench(settings[row], folder, mock.url);
      for (std::size_t column = 0; const double figure : measure(bench, turns, at_once))
        samples[row][column++][round] = figure;
    }
  }
  fmt::print("{} turns at once: CPU ms per executor in the owner, worker and database; ms a turn\n",
             at_once);
  for (std::size_t row = 0; row < settings.size(); ++row) {
    fmt::print("{:<18}", settings[row].name);
    for (auto& figures : samples[row]) {
      std::ranges::sort(figures);
      fmt::print("{:8.3f}", figures[rounds / 2]);
    }
    fmt::print("\n");
  }
}

/// With 10,000 executors in flight, of which each has made a call and a search.
bool report_memory(const std::filesystem::path& folder, const Setting& setting) {
  constexpr int turns = 100;
  constexpr int width = 100;
  const Child mock = start_mock(3s);
  Bench bench(setting, folder, mock.url);
  const auto megabytes = [&] {
    return std::pair(load::resident_megabytes(), bench.worker ? bench.worker->megabytes() : 0);
  };
  const auto idle = megabytes();
  auto peak = idle;
  auto running = std::async([&] { run_turns(*bench.runtime, turns, turns, width); });
  while (running.wait_for(100ms) != std::future_status::ready)
    peak = {std::max(peak.first, megabytes().first), std::max(peak.second, megabytes().second)};
  running.get();
  fmt::print("{:<18}{:8.1f}{:8.1f}\n", setting.name,
             1024 * (peak.first - idle.first) / turns / width,
             1024 * (peak.second - idle.second) / turns / width);
  return true;
}

void report(const std::filesystem::path& folder) {
  if (net::environment_variable("TINE_TEST_POSTGRES").empty())
    throw std::runtime_error("run it under scripts/with-postgres");
  net::raise_file_limit();
  fmt::print("KB per executor in the owner and the worker\n");
  for (const Setting& setting : settings) in_child([&] { return report_memory(folder, setting); });
  report_time(folder, 300, 1);
  report_time(folder, 1500, 32);
}

}  // namespace
}  // namespace tine::bench

int main() {
  return tine::bench::in_scratch_folder(tine::bench::report);
}
