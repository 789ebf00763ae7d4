// Chat Completions. A client sends its whole chat each time, and the hash of that finds the
// session.

#include <boost/describe/enum_from_string.hpp>
#include <fmt/format.h>

#include "actors/live/archive.hpp"
#include "protocols/json.hpp"
#include "protocols/names.hpp"
#include "protocols/result_json.hpp"
#include "protocols/text.hpp"
#include "server/routes.hpp"

namespace tine::server {
namespace {

constexpr std::string_view model_name = "tine";

Json model() {
  return {{"id", model_name}, {"object", "model"}, {"created", 0}, {"owned_by", "tine"}};
}

std::string text_in(const Json& content) {
  if (content.is_string()) return content;
  std::string text;
  for (const Json& part : content) {
    if (text_member(part, "type") != "text")
      throw Refusal(400, "bad_input", "a message's content must be text");
    text.append(text.empty() ? "" : "\n") += text_member(part, "text");
  }
  return text;
}

std::string hash_of(const std::string& user, std::span<const Message> chat) {
  std::string hash = sha256({user});
  for (const Message& message : chat) hash = sha256({hash, std::string(trim(message.content))});
  return hash;
}

/// Front ends show Markdown, and a shop's title must not become a link or a picture there.
std::string as_plain_markdown(std::string_view text) {
  std::string out;
  for (const char c : one_line(text)) {
    if (std::string_view("\\`*_[]<>|~").find(c) != std::string_view::npos) out += '\\';
    out += c;
  }
  return out;
}

/// The cards and the sources, for a client that shows nothing but the content.
std::string appendix_of(const Json& result) {
  std::string text;
  for (int position = 1; const Json& item : member(result, "items")) {
    const Json& price = member(item, "price");
    const std::string offer = price.is_number() ? fmt::format(": {:.2f} {}", price.get<double>(),
                                                              text_member(item, "currency"))
                                                : "";
    text += fmt::format("\n{}. {}", position++,
                        as_plain_markdown(fmt::format("{}{} ({})", text_member(item, "title"),
                                                      offer, text_member(item, "platform"))));
  }
  for (const Json& source : member(result, "sources"))
    text += "\n- " + as_plain_markdown(describe_source(source));
  return text.empty() ? "" : '\n' + text;
}

/// What was streamed cannot be taken back, so text that follows other work starts a paragraph.
class Content {
 public:
  std::string piece_for(const TurnEvent& event) {
    if (event.type == final_event) return appendix_of(Json::parse(event.data));
    const bool follows_work = !std::exchange(was_text_, event.type == text_event);
    if (event.type != text_event) return "";
    return (std::exchange(has_text_, true) && follows_work ? "\n\n" : "") +
           text_member(Json::parse(event.data), "text");
  }

 private:
  bool has_text_ = false;
  bool was_text_ = false;
};

std::string content_of(const EventLog& log, const Json& result, bool is_streamed) {
  if (!is_streamed) return text_member(result, "text") + appendix_of(result);
  std::string text;
  Content content;
  std::size_t position = 0;
  for (std::vector<TurnEvent> batch; !(batch = log.read(position)).empty();
       position += batch.size()) {
    for (const TurnEvent& event : batch) text += content.piece_for(event);
  }
  return text + appendix_of(result);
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

Renderer chunks(const Json& base, bool gives_usage) {
  return [base, gives_usage, content = Content()](const TurnEvent& event) mutable {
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

Response completion(const EventLog& log, const Json& result) {
  if (const Json& error = member(result, "error"); !error.is_null()) {
    ErrorCode code = ErrorCode::internal;
    boost::describe::enum_from_string(text_member(error, "code").c_str(), code);
    Response response = Refusal({code, text_member(error, "message")}).response();
    // The runtime has retried already, and tools may have run.
    response.headers.emplace_back("X-Should-Retry", "false");
    return response;
  }
  Json json = envelope(log, "chat.completion");
  const Json message{
      {"role", "assistant"}, {"content", content_of(log, result, false)}, {"refusal", nullptr}};
  json["choices"] = Json::array({{{"index", 0}, {"message", message}, {"finish_reason", "stop"}}});
  json["usage"] = usage_of(result);
  json["tine"] = result;
  return json_response(json);
}

}  // namespace

std::vector<Message> dialogue_in(const Json& messages) {
  std::vector<Message> dialogue;
  for (const Json& message : messages.is_array() ? messages : Json::array()) {
    const std::string role = text_member(message, "role");
    if (role != "user" && role != "assistant") continue;
    dialogue.push_back(
        {role == "user" ? Role::user : Role::assistant, text_in(member(message, "content"))});
  }
  if (dialogue.empty() || dialogue.back().role != Role::user)
    throw Refusal(400, "bad_input", "messages must be a list that ends with the user's");
  return dialogue;
}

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
  std::vector<Message> chat = dialogue_in(member(body, "messages"));
  TurnOrder order{request.user, chat.back().content, request.header("idempotency-key"),
                  hash_of(request.user, chat)};
  chat.pop_back();
  order.session = [&] {
    // A chat that was edited or regenerated, or whose session has ended, is imported into a new
    // one.
    const std::string known = chat.empty() ? "" : turns.take_session(hash_of(request.user, chat));
    const auto row = known.empty() ? std::nullopt : turns.own_session(request.user, known);
    return row && !row->ended_ms && row->expires_ms / 1000 > std::time(nullptr)
               ? known
               : live::new_session_id();
  };
  order.earlier = chat;
  order.next_chat = [so_far = order.fingerprint, is_streamed](const EventLog& log,
                                                              const Json& result) {
    return sha256({so_far, std::string(trim(content_of(log, result, is_streamed)))});
  };
  const std::shared_ptr<EventLog> log = turns.start(order);
  // Hanging up is how these clients stop an answer. One that gave a key may come back.
  const std::shared_ptr<void> held =
      order.key.empty() ? turns.cancel_with(log->session()) : nullptr;
  if (!is_streamed)
    return response_at_end(
        log, [log](const Json& result) { return completion(*log, result); }, held);
  const bool gives_usage = member(member(body, "stream_options"), "include_usage") == true;
  return stream_of(log, request, chunks(envelope(*log, "chat.completion.chunk"), gives_usage),
                   held);
}

}  // namespace tine::server
