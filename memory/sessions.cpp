#include "memory/sessions.hpp"

#include <algorithm>
#include <set>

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

/// A user who opens another session has most likely left the others.
bool make_due(const Context& context, const std::string& user) {
  std::vector<SessionRow> queued = context.rows.queued_sessions(user);
  for (SessionRow& other : queued) {
    const bool comes_sooner = other.failures == 0 && *other.due_ms > context.now;
    if (!comes_sooner && other.needs_model == context.has_model) continue;
    if (comes_sooner) other.due_ms = context.now;
    other.needs_model = context.has_model;
    context.rows.put(other);
  }
  return !queued.empty();
}

}  // namespace

Visit begin_turn(const Context& context, const TurnRequest& request, bool remembers) {
  std::optional<SessionRow> last = context.rows.latest_session(request.session);
  if (last && !last->ended_ms && last->expires_ms <= context.now) end(context, *last);

  Visit visit;
  SessionRow& session = visit.session;
  if (last && !last->ended_ms) {
    session = *last;
  } else {
    session = {.name = request.session,
               .user = request.user,
               .opened_ms = context.now,
               .reuses_name = last.has_value()};
    visit.made_others_due = remembers && make_due(context, request.user);
  }
  if (session.user != request.user) {
    throw Exception(ErrorCode::bad_input, "session " + session.name + " belongs to another user");
  }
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

void record_searches(const Context& context, std::int64_t session, const std::vector<Fork>& forks) {
  constexpr std::size_t most_per_turn = 5;
  const std::optional<SessionRow> row = context.rows.session(session);
  if (!row) return;  // The user was forgotten during the turn.
  std::set<std::string> seen{""};
  for (const Fork& fork : forks) {
    MessageRow search{.user = row->user,
                      .session = session,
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
  end(context, *session);
}

void expire_sessions(const Context& context, int most) {
  for (SessionRow& session : context.rows.sessions_past_expiry(context.now, most)) {
    end(context, session);
  }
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
