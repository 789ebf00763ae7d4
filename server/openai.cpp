// Chat Completions.

#include <boost/describe/enum_from_string.hpp>

#include "actors/live/archive.hpp"
#include "protocols/json.hpp"
#include "protocols/names.hpp"
#include "server/chat.hpp"
#include "server/chat_links.hpp"
#include "server/routes.hpp"

namespace tine::server {
namespace {

constexpr std::string_view model_name = "tine";

Json model() {
  return {{"id", model_name}, {"object", "model"}, {"created", 0}, {"owned_by", "tine"}};
}

Json usage_of(const Json& result) {
  const Json& usage = result.at("usage");
  const std::int64_t input = usage.at("input_tokens");
  const std::int64_t output = usage.at("output_tokens");
  return {{"prompt_tokens", input},
          {"completion_tokens", output},
          {"total_tokens", input + output},
          {"prompt_tokens_details", {{"cached_tokens", usage.at("cached_tokens")}}}};
}

Json envelope(const EventLog& log, std::string_view object) {
  return {{"id", "chatcmpl-" + log.turn()},
          {"object", object},
          {"created", std::time(nullptr)},
          {"model", model_name}};
}

Renderer chunks(const Json& base, bool gives_usage, const Cards& cards) {
  return [base, gives_usage, content = Content(cards)](const TurnEvent& event) mutable {
    std::vector<std::string> frames;
    const auto add = [&](const Json& fields) {
      Json chunk = base;
      chunk.update(fields);
      frames.push_back("data: " + dump_json(chunk));
    };
    const auto choice = [](const Json& delta, const Json& reason = nullptr) {
      return Json::array({{{"index", 0}, {"delta", delta}, {"finish_reason", reason}}});
    };
    if (event.type == started_event)
      add({{"choices", choice({{"role", "assistant"}, {"content", ""}})}});
    if (const std::string piece = content.piece_for(event); !piece.empty())
      add({{"choices", choice({{"content", piece}})}});
    if (event.type != final_event) return frames;
    const Json result = Json::parse(event.data);
    if (result.contains("error")) {
      frames.push_back("data: " + dump_json({{"error", result["error"]}}));
      return frames;
    }
    add({{"choices", choice(Json::object(), "stop")}, {"tine", result}});
    if (gives_usage) add({{"choices", Json::array()}, {"usage", usage_of(result)}});
    frames.emplace_back("data: [DONE]");
    return frames;
  };
}

Response completion(const EventLog& log, const Json& result, bool has_key, const Cards& cards) {
  if (const Json& error = member(result, "error"); !error.is_null()) {
    const bool goes_on = text_member(error, "code") == restarting_code;
    ErrorCode code = ErrorCode::internal;
    boost::describe::enum_from_string(text_member(error, "code").c_str(), code);
    Response response = (goes_on ? Refusal(503, restarting_code, text_member(error, "message"), 1)
                                 : Refusal({code, text_member(error, "message")}))
                            .response();
    // The runtime has retried already, and tools may have run. Only a key takes the turn up again.
    const bool is_open = goes_on || code == ErrorCode::storage;
    response.headers.emplace_back("X-Should-Retry", is_open && has_key ? "true" : "false");
    return response;
  }
  Json json = envelope(log, "chat.completion");
  const Json message{
      {"role", "assistant"}, {"content", whole_content(result, cards)}, {"refusal", nullptr}};
  json["choices"] = Json::array({{{"index", 0}, {"message", message}, {"finish_reason", "stop"}}});
  json["usage"] = usage_of(result);
  json["tine"] = result;
  return json_response(json);
}

}  // namespace

Response list_models(Turns& /*turns*/, const Request& /*request*/) {
  return json_response({{"object", "list"}, {"data", Json::array({model()})}});
}

Response show_model(Turns& /*turns*/, const Request& request) {
  if (request.path[2] != model_name) throw Refusal(404, "not_found", "the only model is tine");
  return json_response(model());
}

Response complete_chat(Turns& turns, const Request& request) {
  const Json body = request.json();
  if (const Json& count = member(body, "n"); !count.is_null() && count != 1)
    throw Refusal(400, "bad_input", "n must be 1");
  const bool is_streamed = member(body, "stream") == true;
  std::vector<Message> earlier = dialogue_in(member(body, "messages"));
  const Chat chat{is_streamed ? ChatForm::streamed : ChatForm::whole, request.user,
                  hash_of(request.user, earlier)};
  TurnRequest turn{.text = take_request(earlier),
                   .user = request.user,
                   .key = request.header("idempotency-key"),
                   .fingerprint = chat.hash};
  const auto known =
      earlier.empty() ? std::nullopt
                      : session_of_chat(*turns.storage().database, hash_of(request.user, earlier));
  turn.session = known.value_or(live::new_session_id());
  turn.files = files_of_request(member(body, "messages"), !known);
  turn.earlier = std::move(earlier);
  const bool has_key = !turn.key.empty();
  const bool gives_usage = member(member(body, "stream_options"), "include_usage") == true;
  const auto respond = [=, cards = turns.presenter().cards,
                        head = Request{.headers = request.headers}](
                           const std::shared_ptr<EventLog>& log, std::shared_ptr<void> held) {
    if (!is_streamed) {
      return response_at_end(
          log,
          [log, has_key, cards](const Json& result) {
            return completion(*log, result, has_key, cards);
          },
          std::move(held));
    }
    // These chunks have no way to say that the text starts again.
    if (const std::string last = head.header("last-event-id");
        !last.empty() && !last.starts_with(log->stamp() + '-'))
      throw Refusal(409, "bad_input",
                    "those events are gone; repeat the request without Last-Event-ID");
    return stream_of(log, head, chunks(envelope(*log, "chat.completion.chunk"), gives_usage, cards),
                     std::move(held));
  };
  // Hanging up is how chat clients stop an answer, but one that has sent a key may come back.
  turn.traceparent = request.header("traceparent");
  return turns.start(std::move(turn), chat, !has_key, respond);
}

}  // namespace tine::server
