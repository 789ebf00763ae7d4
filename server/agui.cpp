// AG-UI. A thread is a session, a run is a turn, and an executor is a step.

#include <fmt/format.h>

#include "protocols/json.hpp"
#include "server/chat.hpp"
#include "server/routes.hpp"

namespace tine::server {
namespace {

class Translator {
 public:
  Translator(Json ids, std::string turn) : ids_(std::move(ids)), turn_(std::move(turn)) {}

  std::vector<std::string> operator()(const TurnEvent& event) {
    const Json data = Json::parse(event.data);
    const std::string step = "executor " + text_member(data, "agent");
    if (event.type != text_event) end_message();
    if (event.type == started_event) {
      add("RUN_STARTED", ids_);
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
    add("RUN_FINISHED", ids_);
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
  std::vector<Message> chat = dialogue_in(member(body, "messages"));
  // The answers are left out of the hash, since a client may hold one as several messages.
  std::vector<Message> asked;
  std::ranges::copy_if(chat, std::back_inserter(asked),
                       [](const Message& message) { return message.role == Role::user; });
  const std::string owner = sha256({request.user, thread});
  TurnOrder order{request.user, chat.back().content, sha256({"agui", thread, run}),
                  hash_of(owner, asked)};
  asked.pop_back();
  chat.pop_back();
  order.session = [&] { return turns.session_for_chat(request.user, hash_of(owner, asked)); };
  order.earlier = std::move(chat);
  order.form = ChatForm::thread;
  const auto log = turns.start(order);
  return stream_of(log, request, Translator({{"threadId", thread}, {"runId", run}}, log->turn()),
                   turns.cancel_on_hang_up(request, *log));
}

}  // namespace tine::server
