#include "memory/sessions.hpp"

#include <algorithm>
#include <set>

#include "memory/ledger.hpp"
#include "memory/sql_rows.hpp"
#include "protocols/json.hpp"
#include "protocols/text.hpp"

namespace tine::memory {
namespace {

bool is_set_aside(const SessionRow& session) {
  return !session.due_ms && session.failures > 0;
}

void end(const Context& context, SessionRow& session) {
  if (!session.ended_ms) {
    session.expired = session.expires_ms <= context.now;
    session.ended_ms = std::min(session.expires_ms, context.now);
    session.unannounced = true;
  }
  if (session.due_ms) session.due_ms = context.now;
  context.rows.put(session);
}

void revive(SessionRow& session) {
  session.ended_ms.reset();
  session.expired = session.unannounced = false;
}

/// A user who opens another session has most likely left the others.
void make_due(const Context& context, const std::string& user) {
  // The indexes lead to the rows that change, however long the user's backlog is.
  if (Sql* sql = sql_of(context.rows)) {
    const std::int64_t has_model = context.has_model ? 1 : 0;
    sql->send(
        R"(UPDATE sessions SET due_ms = ? WHERE "user" = ? AND "user" != '' AND due_ms > ? AND failures = 0)",
        {context.now, user, context.now});
    return sql->send(
        R"(UPDATE sessions SET needs_model = ? WHERE "user" = ? AND needs_model = ? AND due_ms IS NOT NULL)",
        {has_model, user, 1 - has_model});
  }
  for (SessionRow& other : context.rows.queued_sessions(user)) {
    if (other.failures == 0) other.due_ms = std::min(*other.due_ms, context.now);
    other.needs_model = context.has_model;
    context.rows.put(other);
  }
}

}  // namespace

std::string owner_of(const std::string& user, const std::string& session) {
  // No user's id holds a line break.
  return user.empty() ? '\n' + session : user;
}

SessionRow current_session(const Context& context, const TurnRequest& request,
                           std::optional<std::int64_t> waiting) {
  std::optional<SessionRow> last = context.rows.latest_session(request.session);
  const bool is_over = last && (last->ended_ms || last->expires_ms <= context.now);
  const bool was_ended = last && last->ended_ms && !last->expired;
  if (last && (!is_over || (last->id == waiting && !was_ended))) {
    if (last->user != request.user)
      throw Exception(ErrorCode::bad_input, "session " + last->name + " belongs to another user");
    revive(*last);
    return *last;
  }
  if (last && !last->ended_ms && last->user == request.user) end(context, *last);
  return {.name = request.session,
          .user = request.user,
          .opened_ms = context.now,
          .reuses_name = last.has_value(),
          .active_ms = context.now,
          .expires_ms = context.now + to_ms(context.options.session_ttl_s)};
}

Visit begin_turn(const Context& context, const TurnRequest& request, bool remembers,
                 std::optional<std::int64_t> waiting) {
  Visit visit{current_session(context, request, waiting)};
  SessionRow& session = visit.session;
  visit.made_others_due = remembers && session.turns == 0;
  if (visit.made_others_due) make_due(context, request.user);
  ++session.turns;
  session.needs_model = context.has_model;
  session.active_ms = context.now;
  session.expires_ms = context.now + to_ms(context.options.session_ttl_s);
  if (remembers) session.due_ms = context.now + to_ms(context.options.idle_s);
  context.rows.put(session);
  if (remembers) {
    MessageRow words{
        .user = request.user, .session = session.id, .at_ms = context.now, .text = request.text};
    context.rows.put(words);
  }
  return visit;
}

void keep_open(const Context& context, SessionRow session, double seconds) {
  if (session.ended_ms && !session.expired) return;
  revive(session);
  session.expires_ms = context.now + to_ms(std::max(seconds, context.options.session_ttl_s));
  context.rows.put(session);
}

std::int64_t count_queued(const Context& context, const std::string& user) {
  Sql* sql = sql_of(context.rows);
  if (sql == nullptr) return std::ssize(context.rows.queued_sessions(user));
  return sql->number(R"(SELECT count(*) FROM sessions WHERE "user" = ? AND due_ms IS NOT NULL)",
                     {user});
}

void record_searches(const Context& context, const SessionRow& session,
                     const std::vector<Fork>& forks) {
  constexpr std::size_t most_per_turn = 5;
  std::set<std::string> seen{""};
  for (const Fork& fork : forks) {
    MessageRow search{.user = session.user,
                      .session = session.id,
                      .at_ms = context.now,
                      .is_search = true,
                      .text = one_line(text_member(*fork.demand, "task"))};
    if (seen.size() <= most_per_turn && seen.insert(search.text).second) context.rows.put(search);
  }
}

void end_session(const Context& context, const std::string& name) {
  std::optional<SessionRow> session = context.rows.latest_session(name);
  if (!session) throw Exception(ErrorCode::bad_input, "there is no session " + one_line(name));
  session->needs_model = context.has_model;
  if (is_set_aside(*session)) session->due_ms = context.now;
  Ledger(context).close_waiting(name);
  end(context, *session);
}

bool reopen_session(const Context& context, const std::string& name, const std::string& user) {
  std::optional<SessionRow> row = context.rows.latest_session(name);
  if (!row || row->user != user || (!row->ended_ms && row->expires_ms > context.now)) return false;
  revive(*row);
  keep_open(context, *row, 0);
  return true;
}

void expire_session(const Context& context, std::int64_t session) {
  std::optional<SessionRow> row = context.rows.session(session);
  if (row && !row->ended_ms && row->expires_ms <= context.now) end(context, *row);
}

void mark_announced(const Context& context, std::int64_t session) {
  std::optional<SessionRow> row = context.rows.session(session);
  if (!row) return;
  row->unannounced = false;
  context.rows.put(*row);
}

Json session_json(const SessionRow& session, UnixMs now) {
  const bool expired = session.ended_ms ? session.expired : session.expires_ms <= now;
  const std::string_view state = session.ended_ms ? "ended" : "open";
  Json json{{"id", session.name},
            {"user", session.user},
            {"status", expired ? "expired" : state},
            {"turns", session.turns},
            {"opened", iso_time(session.opened_ms)},
            {"last_active", iso_time(session.active_ms)},
            {"to_curate", session.due_ms.has_value()}};
  if (is_set_aside(session)) json["set_aside"] = true;
  return json;
}

}  // namespace tine::memory
