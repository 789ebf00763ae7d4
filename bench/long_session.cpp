// One session of many turns in a 32,000-token window: the largest request, the share that the
// mock's cache served, and whether a turn's CPU grows with the turns before it.
//
//     build/bench/long_session

#include <fmt/format.h>

#include "bench/long_turns.hpp"
#include "bench/measure.hpp"
#include "protocols/findings.hpp"

namespace tine::bench {
namespace {

double thread_cpu_ms(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return (1e3 * static_cast<double>(time.tv_sec)) + (static_cast<double>(time.tv_nsec) / 1e6);
}

void report(const std::filesystem::path& folder) {
  constexpr int block = 200;
  std::atomic<std::size_t> largest_bytes = 0;
  std::atomic<double> mock_ms = 0;
  std::atomic<int> briefs = 0;
  const MockServer mock({.script = [&](const MockRequest& request) {
    largest_bytes = std::max(largest_bytes.load(), request.body.size());
    briefs += prompts::asks_for_brief(request.history) ? 1 : 0;
    mock_ms = thread_cpu_ms(CLOCK_THREAD_CPUTIME_ID);
    return MockReply{long_session_reply(request.history)};
  }});
  Runtime runtime(long_session_application(),
                  {.provider = http_provider({.base_url = mock.base_url()}),
                   .data_dir = folder,
                   .context = {.window_tokens = 32'000}});
  const auto own_cpu_ms = [&] { return thread_cpu_ms(CLOCK_PROCESS_CPUTIME_ID) - mock_ms; };
  double first_ms = 0;
  for (int start = 0; start < 10 * block; start += block) {
    Usage usage;
    const double before_ms = own_cpu_ms();
    for (int turn = start; turn < start + block; ++turn) {
      const TurnResult result = runtime.run({long_session_request(turn), "long"});
      if (result.error) throw std::runtime_error(result.error->message);
      usage += result.usage;
    }
    const double turn_ms = (own_cpu_ms() - before_ms) / block;
    if (start == 0) first_ms = turn_ms;
    fmt::print(
        "turns {:>4} to {:>4}: {:.1f}% cached, {} briefs, largest request {} KB, {:.2f} ms of "
        "CPU a turn ({:.2f}x)\n",
        start + 1, start + block,
        100 * static_cast<double>(usage.cached_tokens) / static_cast<double>(usage.input_tokens),
        briefs.exchange(0), largest_bytes.exchange(0) / 1000, turn_ms, turn_ms / first_ms);
  }
}

}  // namespace
}  // namespace tine::bench

int main() {
  return tine::bench::in_scratch_folder(tine::bench::report);
}
