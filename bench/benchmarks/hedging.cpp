// A 100-way fork in which 2% of the calls take ten times as long, with hedging and without.
//
//     build/bench/hedging

#include <algorithm>
#include <array>
#include <random>

#include <fmt/format.h>

#include "bench/mock/server.hpp"
#include "bench/mock/standard_turn.hpp"
#include "tine/runtime.hpp"

namespace tine::bench {
namespace {

using namespace std::chrono_literals;

constexpr int forks = 100;
constexpr int rounds = 25;
constexpr auto usual_delay = 200ms;

struct Series {
  double median() {
    std::ranges::sort(seconds);
    return seconds[seconds.size() / 2];
  }

  std::vector<double> seconds;
  double calls = 0;
};

void report() {
  std::seed_seq seed{1};
  std::mt19937 random(seed);
  const MockServer server({.script = [&](const MockRequest& request) {
    const bool is_slow = std::bernoulli_distribution(0.02)(random);
    return MockReply{.message = standard_reply(request.history, request.tools),
                     .pace = MockReply::Pace{is_slow ? 10 * usual_delay : usual_delay}};
  }});
  Runtime runtime(standard_application(false),
                  {.provider = http_provider({.base_url = server.base_url()}),
                   .limits = {.fork_width = forks, .demands = forks}});
  ForkRequest fork{.summarise = false};
  for (int part = 0; part < forks; ++part) fork.demands.emplace_back(fmt::format("part {}", part));
  runtime.run({.fork = fork});  // Fills the prefix cache, and opens the connections.

  std::array<Series, 2> series;
  for (int round = 0; round < 2 * rounds; ++round) {
    fork.hedge = round % 2 == 1;
    const auto before = server.stats().requests;
    const auto start = std::chrono::steady_clock::now();
    if (const TurnResult result = runtime.run({.fork = fork});
        result.answer.status != TurnStatus::answered)
      throw std::runtime_error("a turn was not answered");
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    series.at(round % 2).seconds.push_back(elapsed.count());
    series.at(round % 2).calls += static_cast<double>(server.stats().requests - before);
  }
  auto& [plain, hedged] = series;
  fmt::print("Without hedging: p50 {:.2f} s, {:.1f} calls a fork\n", plain.median(),
             plain.calls / rounds);
  fmt::print("With hedging:    p50 {:.2f} s ({:.0f}% less), {:.1f} calls a fork ({:.1f}% more)\n",
             hedged.median(), 100 * (1 - (hedged.median() / plain.median())), hedged.calls / rounds,
             100 * ((hedged.calls / plain.calls) - 1));
}

}  // namespace
}  // namespace tine::bench

int main() try { tine::bench::report(); } catch (const std::exception& cause) {
  std::ignore = std::fputs(cause.what(), stderr);
  return 1;
}
