#pragma once

#include <cstddef>
#include <filesystem>
#include <istream>
#include <optional>
#include <string>
#include <vector>

#include "tine/turn.hpp"

namespace tine {

struct Replay {
  std::vector<TurnResult> turns;  ///< Those that ended, as the agents decided them again.
  std::size_t steps = 0;
  int unfinished_turns = 0;
  /// The first step that did not do what the trace says. Empty if the replay is exact.
  std::optional<std::string> divergence;
  /// Recorded by older machines. They are in `turns` as recorded, and not decided again.
  int older_turns = 0;
};

/// Runs a trace again with no model, tool or hook, and checks each step. Throws if it cannot be
/// read, is damaged, or was recorded by a later release.
Replay replay_trace(const std::filesystem::path& file);
Replay replay_trace(std::istream& trace);

}  // namespace tine
