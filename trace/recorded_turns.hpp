#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <stop_token>

#include "protocols/events.hpp"
#include "tine/journal.hpp"

namespace tine::trace {

/// What a turn's steps say of it, read without its machines.
struct RecordedTurn {
  std::string id;
  std::string text;
  std::int64_t serial = 0;  ///< Of its session.
  AgentId main_agent;
  Usage usage;
  std::optional<TurnResult> result;          ///< Empty if it has neither ended nor is suspended.
  std::vector<Progress> events;              ///< Only from `recorded_turn`. Text is not traced.
  std::map<std::string, Decided> decisions;  ///< By the pending call's id.
};

std::deque<RecordedTurn> last_turns(const Journal& journal, std::size_t most,
                                    const std::stop_token& stop = {});

/// Hands `take` the user's words in each turn of the session with that serial, and reads no further
/// once that returns false.
void read_requests(const Journal& journal, std::int64_t serial,
                   const std::function<bool(const std::string& text)>& take);

/// The last one with that id.
std::optional<RecordedTurn> recorded_turn(const Journal& journal, const std::string& id);

}  // namespace tine::trace
