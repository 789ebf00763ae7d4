// AG-UI. A thread is a session, a run is a turn, and an executor is a step.

#include <set>

#include <fmt/format.h>

#include "actors/live/archive.hpp"
#include "protocols/json.hpp"
#include "server/chat.hpp"
#include "server/chat_links.hpp"
#include "server/routes.hpp"

namespace tine::server {
namespace {

Json interrupt_for(const Json& call) {
  static const Json answer =
      Json::parse(R"({"type": "object", "required": ["approved"], "properties": {
      "approved": {"type": "boolean"}, "editedArgs": {"type": "object"}, "reason": {"type": "string"}}})");
  return {{"id", call.at("id")},
          {"reason", "confirmation"},
          {"message", fmt::format("Allow {} with {}?", text_member(call, "tool"),
                                  dump_json(call.at("arguments")))},
          {"responseSchema", answer},
          {"metadata", {{"tool", call.at("tool")}, {"arguments", call.at("arguments")}}}};
}

Decision decision_for(const Json& entry) {
  const Json& payload = member(entry, "payload");
  allow_only(payload, {"approved", "editedArgs", "reason"});
  const Json& approved = payload.is_boolean() ? payload : member(payload, "approved");
  const std::string status = text_member(entry, "status");
  if (status != "cancelled" && (status != "resolved" || !approved.is_boolean()))
    throw Refusal(400, "bad_input",
                  "each entry of resume is cancelled, or resolved with approved in its payload");
  const bool approves = status == "resolved" && approved == true;
  return {text_member(entry, "interruptId"), approves,
          Value(approves ? member(payload, "editedArgs") : Json()), text_member(payload, "reason")};
}

class Translator {
 public:
  Translator(Json ids, std::string turn) : ids_(std::move(ids)), turn_(std::move(turn)) {}

  std::vector<std::string> operator()(const TurnEvent& event) {
    const Json data = Json::parse(event.data);
    const std::string step = "executor " + text_member(data, "agent");
    if (event.type != text_event) end_message();
    if (event.type == started_event) {
      Json start = ids_;
      start["protocolVersion"] = "1.0";
      add("RUN_STARTED", start);
    } else if (event.type == text_event) {
      add_text(text_member(data, "text"));
    } else if (event.type == "fork_started" && steps_.insert(step).second) {
      add("STEP_STARTED", {{"stepName", step}});
    } else if (event.type == "fork_finished" && steps_.erase(step) > 0) {
      add("STEP_FINISHED", {{"stepName", step}});
    }
    if (event.type == final_event) {
      finish(data);
    } else if (event.type != text_event) {
      add("CUSTOM", {{"name", fmt::format("tine.{}", event.type)}, {"value", data}});
    }
    return std::exchange(frames_, {});
  }

 private:
  void add(std::string_view type, Json fields) {
    fields["type"] = type;
    frames_.push_back("data: " + dump_json(fields));
  }

  void add_text(const std::string& text) {
    if (message_.empty()) {
      message_ = fmt::format("{}-{}", turn_, ++messages_);
      add("TEXT_MESSAGE_START", {{"messageId", message_}, {"role", "assistant"}});
    }
    if (!text.empty()) add("TEXT_MESSAGE_CONTENT", {{"messageId", message_}, {"delta", text}});
  }

  void end_message() {
    if (!message_.empty()) add("TEXT_MESSAGE_END", {{"messageId", std::exchange(message_, "")}});
  }

  void finish(const Json& result) {
    for (const std::string& step : steps_) add("STEP_FINISHED", {{"stepName", step}});
    if (result.contains("error")) return add("RUN_ERROR", result["error"]);
    add("STATE_SNAPSHOT", {{"snapshot", result}});
    Json ending = ids_;
    for (const Json& call : member(result, "pending")) {
      ending["outcome"]["type"] = "interrupt";
      ending["outcome"]["interrupts"].push_back(interrupt_for(call));
    }
    add("RUN_FINISHED", ending);
  }

  Json ids_;
  std::string turn_;
  std::vector<std::string> frames_;
  std::set<std::string> steps_;
  std::string message_;
  int messages_ = 0;
};

}  // namespace

Response run_agui(Turns& turns, const Request& request) {
  const Json body = request.json();
  const std::string thread = text_member(body, "threadId");
  const std::string run = text_member(body, "runId");
  if (thread.empty() || run.empty())
    throw Refusal(400, "bad_input", "it needs a threadId and a runId");
  std::vector<Message> earlier = dialogue_in(member(body, "messages"));
  // The answers are left out of the hash, since a client may hold one as several messages.
  std::vector<Message> asked;
  std::ranges::copy_if(earlier, std::back_inserter(asked),
                       [](const Message& message) { return message.role == Role::user; });
  const std::string owner = sha256({request.user, thread});
  const Chat chat{ChatForm::thread, request.user, hash_of(owner, asked)};
  const Json ids{{"threadId", thread}, {"runId", run}};
  Store& store = *turns.storage().database;

  if (const Json& answers = member(body, "resume"); !answers.empty()) {
    std::vector<Decision> decisions;
    std::ranges::transform(answers, std::back_inserter(decisions), decision_for);
    const std::optional<std::string> session = session_of_chat(store, chat.hash);
    if (!session)
      throw Refusal(409, "bad_input", "this thread, with these messages, has no interrupt");
    // It is the same turn, so its messages need other ids.
    return stream_of(turns.decide(*session, std::move(decisions), chat), request,
                     Translator(ids, turn_id(owner, run)));
  }

  TurnRequest turn{.text = take_request(earlier),
                   .user = request.user,
                   .key = sha256({"agui", thread, run}),
                   .fingerprint = chat.hash};
  asked.pop_back();
  const auto known = asked.empty() ? std::nullopt : session_of_chat(store, hash_of(owner, asked));
  turn.session = known.value_or(live::new_session_id());
  turn.files = files_of_request(member(body, "messages"), !known);
  turn.earlier = std::move(earlier);
  turn.traceparent = request.header("traceparent");
  return turns.start(std::move(turn), chat, request.header("idempotency-key").empty(),
                     [ids, head = Request{.headers = request.headers}](
                         const std::shared_ptr<EventLog>& log, std::shared_ptr<void> held) {
                       return stream_of(log, head, Translator(ids, log->turn()), std::move(held));
                     });
}

}  // namespace tine::server
