// A 300-way fork against a mock that limits its rate: how much of that rate is used, and how many
// calls are refused, with the limit set, told in headers, and hidden.
//
//     build/bench/rate_limit

#include <fmt/format.h>

#include "bench/mock/server.hpp"
#include "bench/mock/standard_turn.hpp"
#include "tine/runtime.hpp"

namespace tine::bench {
namespace {

using namespace std::chrono_literals;

constexpr int forks = 300;

void measure(std::string_view name, const MockLimits& limits, const AdmissionSettings& admission) {
  const MockServer server({.script =
                               [](const MockRequest& request) {
                                 return MockReply{standard_reply(request.history, request.tools)};
                               },
                           .delay = 20ms,
                           .limits = limits});
  Runtime runtime(
      standard_application(false),
      {.provider = http_provider({.base_url = server.base_url(), .admission = admission}),
       .limits = {.fork_width = forks, .demands = forks}});
  const auto start = std::chrono::steady_clock::now();
  const TurnResult result = runtime.run({fmt::format("Fork {} ways.", forks)});
  const std::chrono::duration<double, std::ratio<60>> minutes =
      std::chrono::steady_clock::now() - start;
  const MockStats stats = server.stats();
  const bool by_tokens = limits.tokens_per_minute > 0;
  const auto served =
      static_cast<double>(by_tokens ? stats.input_tokens : stats.requests - stats.refused);
  fmt::print("{:<42}{:>4.0f}% of the limit, {} of {} calls refused, {}\n", name,
             100 * served / minutes.count() /
                 (by_tokens ? limits.tokens_per_minute : limits.requests_per_minute),
             stats.refused, stats.requests, to_string(result.answer.status));
}

}  // namespace
}  // namespace tine::bench

int main() {
  using tine::bench::measure;
  measure("3,000 requests a minute, set", {.requests_per_minute = 3000},
          {.requests_per_minute = 3000});
  measure("20 million tokens a minute, set", {.tokens_per_minute = 2e7},
          {.tokens_per_minute = 2e7});
  for (const bool are_told : {true, false}) {
    const char* how = are_told ? "in headers" : "hidden";
    measure(fmt::format("3,000 requests a minute, {}", how),
            {.requests_per_minute = 3000, .are_told = are_told}, {});
    measure(fmt::format("20 million tokens a minute, {}", how),
            {.tokens_per_minute = 2e7, .are_told = are_told}, {});
  }
}
