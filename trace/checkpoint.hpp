#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>

#include "protocols/events.hpp"
#include "tine/journal.hpp"

namespace tine::trace {

/// Where each stored message, value and history begins in the journal, by id.
using Positions = std::unordered_map<std::uint64_t, std::uint64_t>;

/// Where a session's trace left off.
struct Resumption {
  std::string user;
  int turns = 0;               ///< Also counts one that a crash cut short.
  bool has_open_turn = false;  ///< The last turn has no checkpoint, and ran with the ids below.
  std::string open_turn_id;
  std::vector<PendingCall> pending;  ///< Set if the open turn is suspended.
  SessionState state;
  Positions positions;  ///< Of the lines that `state` was read from.
  std::optional<std::uint64_t> checkpoint;
  std::uint64_t prefix_id = 0;  ///< Of the prefix in force; 0 if there is none.
  std::uint64_t settings_id = 0;
  std::uint64_t last_sum = 0;
  std::uint64_t torn_bytes = 0;  ///< At the end, after the last whole line.
};

/// Reads the start record, the checkpoints and the lines that they point to, and none of the
/// executors' work. Throws `storage` if one of those is damaged or the version is newer.
Resumption read_checkpoints(const Journal& journal);

}  // namespace tine::trace
