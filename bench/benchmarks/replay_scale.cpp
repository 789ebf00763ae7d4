// The time and memory to replay the standard turn with 1,000 executors and with 10,000.
//
//     build/bench/replay_scale

#include <fstream>

#include <fmt/format.h>

#include "actors/replay/replay.hpp"
#include "bench/benchmarks/measure.hpp"
#include "bench/mock/standard_turn.hpp"
#include "tine/runtime.hpp"

namespace tine::bench {
namespace {

namespace fs = std::filesystem;

bool record(const fs::path& folder, int forks) {
  const auto script = [](const History& history) {
    return standard_reply(history, {"parallel_dispatch", "search"});
  };
  Application application = standard_application(false);
  // Equal results would be stored once, which flatters the reader.
  application.tools[0].run = [search = application.tools[0].run](const Json& arguments,
                                                                 const ToolContext& context) {
    return Json{arguments, search(arguments, context)};
  };
  Runtime runtime(application,
                  {scripted_provider(script), {.fork_width = forks, .demands = forks}, folder});
  return std::ssize(
             runtime.run({fmt::format("Fork {} ways.", forks), std::to_string(forks)}).forks) ==
         forks;
}

void report(const fs::path& folder) {
  std::optional<Cost> first;
  for (const int forks : {1000, 10'000}) {
    const fs::path file = folder / "traces" / fmt::format("{}.jsonl", forks);
    in_child([&] { return record(folder, forks); });
    const Cost cost = in_child([&] {
      std::ifstream trace(file);
      const replay::Outcome outcome = replay::run(trace);
      return !outcome.divergence && outcome.turns.size() == 1;
    });
    first = first.value_or(cost);
    fmt::print("{:>6} executors, {} MB of trace: {:.2f} s ({:.1f}x), {:.0f} MB ({:.1f}x)\n", forks,
               fs::file_size(file) >> 20, cost.seconds, cost.seconds / first->seconds,
               cost.megabytes, cost.megabytes / first->megabytes);
  }
}

}  // namespace
}  // namespace tine::bench

int main() {
  return tine::bench::in_scratch_folder(tine::bench::report);
}
