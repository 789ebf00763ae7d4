#pragma once

// The life of a session: opened by its first turn, ended on request or by being idle.

#include <string>
#include <vector>

#include "memory/context.hpp"
#include "tine/turn.hpp"

namespace tine::memory {

struct Visit {
  SessionRow session;

  bool made_others_due = false;
};

/// Whose lock guards a session's rows. Anonymous sessions do not wait for each other.
std::string owner_of(const std::string& user, const std::string& session);

/// The session's row, new if its last one has ended, and not yet stored. If that last one is
/// `waiting` for the user and has only expired, it goes on.
SessionRow current_session(const Context& context, const TurnRequest& request,
                           std::optional<std::int64_t> waiting = {});

/// Opens the session or keeps it alive. With `remembers`, the user's words are kept for the
/// curator, and a new session makes the user's other ones due.
Visit begin_turn(const Context& context, const TurnRequest& request, bool remembers,
                 std::optional<std::int64_t> waiting = {});

/// Keeps it open for so long, also if it has expired. One that was ended stays so.
void keep_open(const Context& context, SessionRow session, double seconds);

/// Adds what the forks looked for to the user's search history.
void record_searches(const Context& context, const SessionRow& session,
                     const std::vector<Fork>& forks);

/// How many of the user's sessions the curator has yet to read.
std::int64_t count_queued(const Context& context, const std::string& user);

/// Stores the end, its event and the curator's job in one row. Ending it again only hurries a
/// retry. Throws `bad_input` if there is no such session.
void end_session(const Context& context, const std::string& name);

/// Lets that user's session go on after its end, with its history and state. False if it is open.
bool reopen_session(const Context& context, const std::string& name, const std::string& user);

/// Ends it if its time has passed.
void expire_session(const Context& context, std::int64_t session);

void mark_announced(const Context& context, std::int64_t session);

Json session_json(const SessionRow& session, UnixMs now);

}  // namespace tine::memory
