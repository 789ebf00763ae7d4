#pragma once

// A user's own edits. Each raises their revision, which stops a curator that is at work from
// committing, and makes their open sessions recall afresh.

#include <string>
#include <vector>

#include "memory/context.hpp"

namespace tine::memory {

/// Returns the entry's key. Throws `bad_input` if the key is malformed or there is no room.
std::string remember(const Context& context, const std::string& user, const Statement& statement);

/// Erases the entries that `what` names, by key or by a word, with all that was derived from them
/// and every clause of a stored message that mentions them. Returns their keys; or the word, if it
/// had no entry; or nothing, and then nothing has changed.
std::vector<std::string> forget(const Context& context, const std::string& user,
                                const std::string& what);

/// These erase one thing, and the themes and scores that rest on it. False if the user has none
/// such.
bool forget_note(const Context& context, const std::string& user, std::int64_t id);
bool forget_message(const Context& context, const std::string& user, std::int64_t id);
bool forget_score(const Context& context, const std::string& user, const std::string& dimension);

/// All of the user's long-term memory. Their sessions and traces stay.
void forget_all(const Context& context, const std::string& user);

/// The words for what was forgotten after that "message" or "revision".
std::vector<std::string> forgotten_words(const Context& context, const UserRow& user,
                                         const std::string& clock, std::int64_t after);

}  // namespace tine::memory
