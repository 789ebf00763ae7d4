// One session of many turns in a 32,000-token window: the largest request, the share that the
// mock's cache served, and whether a turn's CPU grows with the turns before it.
//
//     build/bench/long_session

#include <fmt/format.h>

#include "bench/benchmarks/measure.hpp"
#include "bench/mock/long_turns.hpp"
#include "protocols/findings.hpp"
#include "protocols/tokens.hpp"

namespace tine::bench {
namespace {

double clock_ms(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return (1e3 * static_cast<double>(time.tv_sec)) + (static_cast<double>(time.tv_nsec) / 1e6);
}

void report(const std::filesystem::path& folder) {
  constexpr int block = 200;
  std::atomic<std::int64_t> largest_tokens = 0;
  std::atomic<double> mock_ms = 0;
  std::atomic<int> briefs = 0;
  const MockServer mock({.script = [&](const MockRequest& request) {
    largest_tokens = std::max(largest_tokens.load(),
                              guess_tokens(request.prefix) + guess_tokens(request.history));
    briefs += prompts::asks_for_brief(request.history) ? 1 : 0;
    mock_ms = clock_ms(CLOCK_THREAD_CPUTIME_ID);
    return MockReply{long_session_reply(request.history)};
  }});
  Runtime runtime(long_session_application(),
                  {.provider = http_provider({.base_url = mock.base_url()}),
                   .data_dir = folder,
                   .context = {.window_tokens = 32'000}});
  const auto own_cpu_ms = [&] { return clock_ms(CLOCK_PROCESS_CPUTIME_ID) - mock_ms; };
  const auto run = [&](int turn, const std::string& session, double& cpu_ms) {
    cpu_ms -= own_cpu_ms();
    const TurnResult result = runtime.run({long_session_request(turn), session});
    cpu_ms += own_cpu_ms();
    if (result.error) throw std::runtime_error(result.error->message);
    return result.usage;
  };
  for (int start = 0; start < 10 * block; start += block) {
    Usage usage;
    double long_ms = 0;
    double new_ms = 0;
    int own_briefs = 0;
    // Turn about with a new session, since the machine's own speed drifts.
    for (int turn = 0; turn < block; ++turn) {
      briefs = 0;
      usage += run(start + turn, "long", long_ms);
      own_briefs += briefs;
      run(turn, std::to_string(start), new_ms);
    }
    fmt::print(
        "turns {:>4} to {:>4}: {:.1f}% cached, {} briefs, largest request {} tokens, {:.2f} ms "
        "of CPU a turn, {:.2f} times a new session's\n",
        start + 1, start + block,
        100 * static_cast<double>(usage.cached_tokens) / static_cast<double>(usage.input_tokens),
        own_briefs, largest_tokens.exchange(0), long_ms / block, long_ms / new_ms);
  }
}

}  // namespace
}  // namespace tine::bench

int main() {
  return tine::bench::in_scratch_folder(tine::bench::report);
}
