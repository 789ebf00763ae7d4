// Tine's own routes: sessions and turns.

#include "memory/sessions.hpp"

#include <fmt/format.h>

#include "actors/live/archive.hpp"
#include "memory/forgetting.hpp"
#include "memory/recall.hpp"
#include "protocols/dialogue.hpp"
#include "protocols/files.hpp"
#include "protocols/json.hpp"
#include "server/routes.hpp"
#include "tine/phrases.hpp"
#include "trace/checkpoint.hpp"
#include "trace/recorded_turns.hpp"

namespace tine::server {
namespace {

constexpr std::size_t turns_shown = 100;

/// A name that is not yet the user's gets their suffix, so that nobody can take or probe another's.
std::string name_in(const Turns& turns, const Request& request) {
  const std::string& name = request.path[2];
  if (name.ends_with(request.session_suffix)) return name;
  std::optional<SessionRow> row;
  turns.storage().database->read([&](Transaction& rows) { row = rows.latest_session(name); });
  return row && row->user == request.user ? name : name + request.session_suffix;
}

std::vector<std::string> as_it_is(const TurnEvent& event) {
  return {fmt::format("event: {}\ndata: {}", event.type, event.data)};
}

Response result_at_end(const std::shared_ptr<EventLog>& log) {
  return response_at_end(log, [](const Json& result) { return json_response(result); });
}

void reopen(Turns& turns, const std::string& user, const std::string& name) {
  const std::optional<SessionRow> row = turns.own_session(user, name);
  if (!row || (!row->ended_ms && row->expires_ms > turns.keeper().now())) return;
  // Its end may have cut a turn short, which must not come back with it.
  if (turns.keeper().write(user, memory::reopen_session, name, user)) turns.cancel_in(name);
}

/// As the session's next turn will find them, so without what the user has since had forgotten.
void add_constraints(const Turns& turns, const SessionRow& row, const Journal* journal,
                     Json& json) {
  const SessionState stored = live::state_for(
      row, journal != nullptr ? trace::read_checkpoints(*journal).state : SessionState());
  SessionState next = stored;
  std::vector<std::string> forgotten;
  turns.keeper().read([&](const memory::Context& context) {
    const UserRow user = context.rows.user(row.user);
    if (!turns.has_memory() || stored.memory_revision == user.revision) return;
    next = memory::start_epoch(context, row.user, stored);
    forgotten = memory::forgotten_words(context, user, "revision",
                                        stored.memory_revision.value_or(user.revision));
  });
  if (json["status"] == "open") json["state"] = *next.state;
  json["recalled"] = json["constraints"] = Json::array();
  for (const Json& entry : *next.memory) json["recalled"].push_back(member(entry, "key"));
  if (!turns.presenter().constraints) return;
  // The stored history, since forgetting drops all calls from it, whatever they were about.
  for (const auto& [label, value] : turns.presenter().constraints(*next.state, stored.history)) {
    if (!mentions(value, forgotten))
      json["constraints"].push_back({{"label", label}, {"value", value}});
  }
}

Response run_turn(Turns& turns, const Request& request) {
  const Json body = request.json();
  if (!member(body, "text").is_string()) throw Refusal(400, "bad_input", "it needs a text");
  const std::string text = body["text"];
  TurnRequest turn{.text = text,
                   .session = name_in(turns, request),
                   .user = request.user,
                   .pinned = member(body, "pinned") == true,
                   .key = request.header("idempotency-key"),
                   .fingerprint = sha256({request.path[2], text})};
  for (const Json& file : member(body, "files")) {
    if (!member(file, "data").is_string())
      throw Refusal(400, "bad_input", "each of the files needs its data, in base64");
    turn.files.push_back(file_from_base64(text_member(file, "name"), text_member(file, "data")));
    turn.fingerprint = sha256({turn.fingerprint, turn.files.back().bytes});
  }
  turn.traceparent = request.header("traceparent");
  if (member(body, "reopen") == true) reopen(turns, request.user, turn.session);
  return turns.start(
      std::move(turn), {}, false,
      [head = Request{.headers = request.headers}, streams = member(body, "stream") == true](
          const auto& log, const auto& /*held*/) {
        return streams ? stream_of(log, head, as_it_is) : result_at_end(log);
      });
}

Decision decision_in(const Json& json) {
  allow_only(json, {"call", "approved", "arguments", "reason"});
  const Json& reason = member(json, "reason");
  if (!member(json, "call").is_string() || !member(json, "approved").is_boolean() ||
      (!reason.is_null() && !reason.is_string()))
    throw Refusal(400, "bad_input", "a decision needs a call and approved, and its reason is text");
  return {json["call"], json["approved"], Value(member(json, "arguments")),
          text_member(json, "reason")};
}

}  // namespace

SessionRow session_in(const Turns& turns, const Request& request) {
  if (auto row = turns.own_session(request.user, name_in(turns, request))) return std::move(*row);
  throw Refusal(404, "not_found", "there is no such session");
}

Response list_sessions(Turns& turns, const Request& request) {
  return json_response(turns.runtime().sessions(request.user));
}

Response name_session(Turns& /*turns*/, const Request& request) {
  return json_response({{"id", live::new_session_id() + request.session_suffix}}, 201);
}

Response show_session(Turns& turns, const Request& request) {
  const SessionRow row = session_in(turns, request);
  Json json = turns.runtime().session(row.name);
  json.erase("trace");
  json.erase("messages");
  const Json open = json["open_turn"];
  json["running_turn"] = open.contains("pending") ? Json() : member(open, "id");
  json["last_turns"] = Json::array();
  const auto journal = turns.storage().traces->peek(row.name);
  add_constraints(turns, row, journal.get(), json);
  if (!journal) return json_response(json);
  for (const trace::RecordedTurn& turn :
       trace::last_turns(*journal, turns_shown, request.hang_up)) {
    if (turn.serial != row.id) continue;
    const bool has_result =
        turn.result && (turn.result->pending.empty() || open.contains("pending"));
    json["last_turns"].push_back(
        {{"id", turn.id},
         {"text", turn.text},
         {"result", has_result ? served_result(turn.id, *turn.result) : Json()}});
  }
  return json_response(json);
}

Response end_session(Turns& turns, const Request& request) {
  const std::string name = session_in(turns, request).name;
  turns.cancel_in(name);
  turns.runtime().end_session(name);
  return {204};
}

Response start_turn(Turns& turns, const Request& request) {
  return run_turn(turns, request);
}

Response answer_question(Turns& turns, const Request& request) {
  const std::string key = request.header("idempotency-key");
  if (key.empty() || !turns.runtime().find_turn(turn_id(request.user, key))) {
    const SessionRow session = session_in(turns, request);
    const SessionState state = trace::read_checkpoints(*trace_of(turns, session.name)).state;
    if (open_question(state.history) == nullptr || (session.ended_ms && !session.expired))
      throw Refusal(409, "bad_input", "the session has asked no question");
  }
  return run_turn(turns, request);
}

Response decide_calls(Turns& turns, const Request& request) {
  const Json body = request.json();
  if (!member(body, "decisions").is_array())
    throw Refusal(400, "bad_input", "it needs a list of decisions");
  std::vector<Decision> decisions;
  std::ranges::transform(body["decisions"], std::back_inserter(decisions), decision_in);
  const auto log = turns.decide(session_in(turns, request).name, std::move(decisions));
  return member(body, "stream") == true ? stream_of(log, request, as_it_is) : result_at_end(log);
}

Response list_turns(Turns& turns, const Request& request) {
  return json_response(turns.runtime().open_turns(request.user));
}

Response cancel_turn(Turns& turns, const Request& request) {
  return json_response({{"cancelled", turns.cancel_in(session_in(turns, request).name)}});
}

Response cancel_request(Turns& turns, const Request& request) {
  const std::optional<std::string> turn = turns.cancel_request(request.user, request.path[2]);
  return json_response({{"turn", turn ? Json(*turn) : Json()}});
}

Response show_turn(Turns& turns, const Request& request) {
  return result_at_end(turns.find(request.user, request.path[2]));
}

Response stream_turn(Turns& turns, const Request& request) {
  return stream_of(turns.find(request.user, request.path[2]), request, as_it_is);
}

}  // namespace tine::server
