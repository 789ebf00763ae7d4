#pragma once

// What a hook or a tool reads in a history.

#include <cstddef>
#include <optional>
#include <string_view>

#include "tine/error.hpp"
#include "tine/message.hpp"

namespace tine {

// The runtime's own tools.
inline constexpr std::string_view dispatch_tool = "parallel_dispatch";
inline constexpr std::string_view forget_tool = "forget_preference";
inline constexpr std::string_view ask_tool = "ask_user";

// The runtime's own facts: an executor's demand, the cards of the last answer, and what is
// recalled.
inline constexpr std::string_view demand_tag = "demand";
inline constexpr std::string_view shown_items_tag = "shown_items";
inline constexpr std::string_view memory_tag = "memory";

/// In a planning tool's result: the changes that it did not make.
inline constexpr std::string_view refused_member = "refused";

/// These two give null if the message has no such part. They give hidden members too.
const Value& fact_in(const Message& message, std::string_view name);
const Value& data_of(const Message& result);

/// Of {"error": {"code", "message"}}, as a failed call or fork has it. What is no such object is a
/// `tool_failed`.
Error error_in(const Json& json);

/// The bytes that a result counts for against `ToolContext::max_result_bytes`.
std::size_t result_size(const Json& result);

/// A user's request or an executor's demand, and not the reason why a reply was sent back.
inline bool is_request(const Message& message) {
  return message.role == Role::user && !message.is_error;
}

/// The position of the last request or demand; 0 if there is none.
std::size_t last_request_at(const History& history);

/// The message as plain words of the user or the assistant, a question and its answer included.
/// Empty if it is other tool work.
std::optional<Message> as_dialogue(const Message& message);

}  // namespace tine
