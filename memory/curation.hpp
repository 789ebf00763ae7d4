#pragma once

// The curator's work on one session, as a series of tasks. Each task is read in one transaction
// and committed in another, with the model call in between. A commit takes effect only if the
// task would still be the same, and it also marks the task as done: so exactly once.

#include "memory/context.hpp"
#include "protocols/blueprint.hpp"

namespace tine::memory {

/// The curator's system prompt and tools.
Prefix curator_prefix();

/// {"tag", "input", …}; or null.
Json task_of(const Context& context, std::int64_t session);
/// The same, but null also takes the session off the queue.
Json next_task(const Context& context, std::int64_t session);

/// Returns what was decided, or {"stale": true}. Throws `bad_reply` if the proposal answers
/// another task or none.
Json commit(const Context& context, std::int64_t session, const Json& task, const Json& proposal);

/// The first failure leaves the session due for the next run; later ones wait longer and longer.
/// After the last try it leaves the queue, and keeps its messages.
void postpone(const Context& context, std::int64_t session, bool was_last_try);

/// Whether a run that ends in `error` is the session's last. A fault that would stop any session,
/// such as a server that is down, is waited out.
bool is_last_try(const SessionRow& session, ErrorCode error);

}  // namespace tine::memory
