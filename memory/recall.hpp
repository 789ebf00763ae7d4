#pragma once

#include <string>

#include "memory/context.hpp"
#include "prompts/layout.hpp"
#include "protocols/events.hpp"

namespace tine::memory {

/// Raised whenever the same rows would be recalled differently.
inline constexpr int recall_version = 1;

struct Recall {
  std::int64_t revision = 0;
  std::string message;  ///< For the model, within the token budget; "" if nothing is remembered.
  Json entries;         ///< For the application's code: all of them, whatever the budget.
};

/// Leaves out the messages of `session`, which its history holds.
Recall recall(const Context& context, const std::string& user, std::int64_t session);

/// The session with a fresh recall in front of its history, in place of what was recalled before.
/// What has been forgotten since is also taken out of the state and the earlier messages.
SessionState start_epoch(const Context& context, const std::string& user, SessionState session);

/// Erases the messages and searches from before `time` that no recall would show any more.
void erase_old_messages(const Context& context, UnixMs time);

/// All that is stored of a user; with `in_full`, their raw messages and searches too.
Json describe_user(const Context& context, const std::string& user, bool in_full);

}  // namespace tine::memory
