#pragma once

#include <deque>
#include <optional>

#include "tine/journal.hpp"
#include "tine/turn.hpp"

namespace tine::server {

struct RecordedTurn {
  std::string id;
  std::string text;
  std::int64_t serial = 0;  ///< Of its session.
  Usage usage;
  std::optional<TurnResult> result;  ///< Empty if it has not ended.
};

/// The last `most` of a trace, or only the one with that id.
std::deque<RecordedTurn> recorded_turns(const Journal& journal, std::size_t most,
                                        const std::string& id = "");

}  // namespace tine::server
