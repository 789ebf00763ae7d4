// Tine's own routes: sessions, turns, traces and memory.

#include <fmt/format.h>

#include "actors/live/archive.hpp"
#include "protocols/dialogue.hpp"
#include "protocols/json.hpp"
#include "protocols/result_json.hpp"
#include "server/recorded_turns.hpp"
#include "server/routes.hpp"
#include "server/viewer.hpp"
#include "trace/checkpoint.hpp"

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

SessionRow session_in(const Turns& turns, const Request& request) {
  if (auto row = turns.own_session(request.user, name_in(turns, request))) return std::move(*row);
  throw Refusal(404, "not_found", "there is no such session");
}

std::unique_ptr<const Journal> trace_in(const Turns& turns, const Request& request) {
  if (auto journal = turns.storage().traces->peek(session_in(turns, request).name)) return journal;
  throw Refusal(404, "not_found", "the session's trace has been erased");
}

std::vector<std::string> as_it_is(const TurnEvent& event) {
  return {fmt::format("event: {}\ndata: {}", event.type, event.data)};
}

Response result_at_end(const std::shared_ptr<EventLog>& log) {
  return response_at_end(log, [](const Json& result) { return json_response(result); });
}

Response run_turn(Turns& turns, const Request& request, const std::function<void()>& check) {
  const Json body = request.json();
  if (!member(body, "text").is_string()) throw Refusal(400, "bad_input", "it needs a text");
  const std::string text = body["text"];
  const auto session = [&] {
    check();
    return name_in(turns, request);
  };
  const auto log = turns.start({.user = request.user,
                                .text = text,
                                .key = request.header("idempotency-key"),
                                .fingerprint = sha256({request.path[2], text}),
                                .session = session,
                                .pinned = member(body, "pinned") == true});
  return member(body, "stream") == true ? stream_of(log, request, as_it_is) : result_at_end(log);
}

}  // namespace

Response list_sessions(Turns& turns, const Request& request) {
  return json_response(turns.runtime().sessions(request.user));
}

Response name_session(Turns& /*turns*/, const Request& request) {
  return json_response({{"id", live::new_session_id() + request.session_suffix}}, 201);
}

Response show_session(Turns& turns, const Request& request) {
  const SessionRow row = session_in(turns, request);
  const std::string running = turns.running_in(row.name);
  Json json = turns.runtime().session(row.name);
  json.erase("trace");
  json.erase("messages");
  json["running_turn"] = running.empty() ? Json() : Json(running);
  json["last_turns"] = Json::array();
  const auto journal = turns.storage().traces->peek(row.name);
  for (const RecordedTurn& turn :
       journal ? recorded_turns(*journal, turns_shown) : std::deque<RecordedTurn>()) {
    if (turn.serial != row.id) continue;
    Json result = turn.result ? result_json(*turn.result) : Json();
    if (turn.result) {
      result.erase("trace");
      result["turn"] = turn.id;
    }
    json["last_turns"].push_back({{"id", turn.id}, {"text", turn.text}, {"result", result}});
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
  return run_turn(turns, request, [] {});
}

Response answer_question(Turns& turns, const Request& request) {
  return run_turn(turns, request, [&] {
    const SessionState state = trace::read_checkpoints(*trace_in(turns, request)).state;
    if (open_question(state.history) == nullptr || session_in(turns, request).ended_ms)
      throw Refusal(409, "bad_input", "the session has asked no question");
  });
}

Response cancel_turn(Turns& turns, const Request& request) {
  return json_response({{"cancelled", turns.cancel_in(session_in(turns, request).name)}});
}

Response show_turn(Turns& turns, const Request& request) {
  return result_at_end(turns.find(request.user, request.path[2]));
}

Response stream_turn(Turns& turns, const Request& request) {
  return stream_of(turns.find(request.user, request.path[2]), request, as_it_is);
}

Response download_trace(Turns& turns, const Request& request) {
  const auto journal = trace_in(turns, request);
  return {200, "application/jsonl", journal->read(0, journal->size())};
}

Response show_timeline(Turns& turns, const Request& request) {
  const auto journal = trace_in(turns, request);
  return json_response(viewer_data(journal->read(0, journal->size())));
}

Response show_memory(Turns& turns, const Request& request) {
  return json_response(turns.runtime().memory(request.user));
}

Response forget_entry(Turns& turns, const Request& request) {
  const std::vector<std::string> keys = turns.runtime().forget(request.user, request.path[2]);
  if (keys.empty()) throw Refusal(404, "not_found", "no entry matches");
  return json_response({{"forgotten", keys}});
}

Response forget_user(Turns& turns, const Request& request) {
  turns.forget_user(request.user);
  return {204};
}

}  // namespace tine::server
