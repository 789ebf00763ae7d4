#pragma once

// What stands in for compacted turns: goal, constraints, facts, decisions and open work.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "protocols/blueprint.hpp"

namespace tine::prompts {

Message brief_request(const std::string& prompt, std::int64_t tokens);
ReplyShape brief_shape();

/// The brief in a reply as JSON text, with the `earlier` one's constraints that it does not lift.
/// Empty if the reply holds none, or one whose goal and constraints alone take twice `tokens`.
std::optional<std::string> read_brief(const Message& reply, const Json& earlier,
                                      std::int64_t tokens);

/// Each text of a brief's message, passed through `change`. One that becomes empty is dropped.
Message with_changed_texts(const Message& brief,
                           const std::function<std::string(const std::string&)>& change);

/// Whether it ends with a `brief_request`.
bool asks_for_brief(const History& history);

}  // namespace tine::prompts
