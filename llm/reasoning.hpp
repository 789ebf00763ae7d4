#pragma once

// A provider may bind a reply's reasoning to all that came before it, and refuse it after any
// change there. So a reply is stamped with what it followed, and its reasoning goes back only while
// that still holds, whoever rewrote the history or the prefix and why.

#include "llm/request.hpp"

namespace tine::llm {

bool has_reasoning(const History& history);

/// `history` is that of the request which it answers.
void stamp_reasoning(Message& reply, const Wire& wire, const History& history,
                     const Extras& extras);

/// Files that the model refused are noted in the same way, and are not sent to it again.
void stamp_refused_files(Message& reply, const Wire& wire, const std::vector<std::string>& ids);
std::vector<std::string> refused_files(const Wire& wire, const History& history);

/// As it is sent: without the stamps, and without the reasoning that must not go back.
History with_valid_reasoning(const Wire& wire, const History& history, const Extras& extras);

}  // namespace tine::llm
