#include <fstream>

#include <fmt/format.h>

#include "actors/replay/replay.hpp"
#include "tine/replay.hpp"

namespace tine {

Replay replay_trace(std::istream& trace) {
  replay::Outcome outcome = replay::run(trace);
  Replay result{std::move(outcome.turns), outcome.steps, outcome.unfinished_turns};
  result.older_turns = outcome.older_turns;
  if (const auto& at = outcome.divergence) {
    result.divergence =
        fmt::format("line {}: agent {} diverges in step {}: {} became {}", at->line,
                    at->agent.text(), at->step, at->difference.first, at->difference.second);
  }
  return result;
}

Replay replay_trace(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  if (std::error_code ignored; !stream || std::filesystem::is_directory(file, ignored))
    throw Exception(ErrorCode::bad_input, "cannot read " + file.string());
  Replay result = replay_trace(stream);
  for (TurnResult& turn : result.turns) turn.trace = std::filesystem::absolute(file);
  return result;
}

}  // namespace tine
