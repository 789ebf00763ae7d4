#pragma once

// What the user and the agent said to each other. A question is a call of ask_user, and the user's
// answer is that call's result.

#include <string>

#include "tine/parts.hpp"

namespace tine {

/// The call at the end of a session's history that waits for the user's answer, or null.
const ToolCall* open_question(const History& history);

Message answer_to(const ToolCall& question, const std::string& text, bool is_pinned = false,
                  const Value& files = {});

/// Whether `later` starts with all of `earlier`.
bool extends(History later, const History& earlier);

/// `text`, after the request and the earlier answers if it answers an open question.
std::string whole_request(const History& history, const std::string& text);

}  // namespace tine
