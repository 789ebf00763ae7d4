#include "server/chat.hpp"

#include <fmt/format.h>

#include "protocols/files.hpp"
#include "protocols/json.hpp"
#include "protocols/result_json.hpp"
#include "protocols/text.hpp"

namespace tine::server {
namespace {

/// In OpenAI's forms, or in AG-UI's.
File file_in(const Json& part) {
  const std::string type = text_member(part, "type");
  const Json& inner = member(part, type);
  if (type == "image_url")
    return file_from_base64(
        "", inner.is_string() ? inner.get<std::string>() : text_member(inner, "url"));
  if (type == "file" && inner.contains("file_data"))
    return file_from_base64(text_member(inner, "filename"), text_member(inner, "file_data"));
  if (type == "image" || type == "document")
    return file_from_base64("", text_member(member(part, "source"), "value"));
  if (type == "binary" && part.contains("data"))
    return file_from_base64(text_member(part, "filename"), text_member(part, "data"));
  throw Refusal(400, "bad_input", "a message's content must be text, or pictures and PDFs as data");
}

bool is_text_part(const Json& part) {
  return text_member(part, "type") == "text";
}

/// Chats that differ only in a file must not find the same session.
Message message_in(Role role, const Json& content) {
  if (content.is_string()) return {role, content};
  Message message{role};
  for (const Json& part : content) {
    if (is_text_part(part)) {
      message.content.append(message.content.empty() ? "" : "\n") += text_member(part, "text");
    } else {
      message.opaque += sha256({file_in(part).bytes});
    }
  }
  return message;
}

/// Front ends show Markdown, and a card's words must not become a link or a picture there.
std::string as_plain_markdown(std::string_view text) {
  std::string out;
  for (const char c : one_line(text)) {
    if (std::string_view("\\`*_[]<>|~").find(c) != std::string_view::npos) out += '\\';
    out += c;
  }
  return out;
}

/// The cards and the sources, for a client that shows nothing but the content.
std::string appendix_of(const Json& result, const Cards& cards) {
  std::string text;
  for (int position = 1; const Json& item : member(result, "items")) {
    text += fmt::format("\n{}. {}", position++, as_plain_markdown(cards.in_chat(item)));
  }
  for (const Json& source : member(result, "sources"))
    text += "\n- " + as_plain_markdown(describe_source(source));
  for (const Json& call : member(result, "pending")) {
    text += fmt::format(
        "\n- Waiting for approval ({}): {}", text_member(call, "id"),
        as_plain_markdown(text_member(call, "tool") + ' ' + dump_json(call.at("arguments"))));
  }
  return text.empty() ? "" : '\n' + text;
}

}  // namespace

std::vector<Message> dialogue_in(const Json& messages) {
  std::vector<Message> dialogue;
  for (const Json& message : messages.is_array() ? messages : Json::array()) {
    const std::string role = text_member(message, "role");
    if (role != "user" && role != "assistant") continue;
    dialogue.push_back(
        message_in(role == "user" ? Role::user : Role::assistant, member(message, "content")));
  }
  return dialogue;
}

std::string take_request(std::vector<Message>& dialogue) {
  if (dialogue.empty() || dialogue.back().role != Role::user)
    throw Refusal(400, "bad_input", "messages must be a list that ends with the user's");
  std::string text = std::move(dialogue.back().content);
  dialogue.pop_back();
  return text;
}

std::vector<File> files_of_request(const Json& messages, bool is_new_session) {
  std::vector<File> files;
  for (const Json& message : messages) {
    if (text_member(message, "role") != "user") continue;
    if (!is_new_session) files.clear();
    for (const Json& part : member(message, "content")) {
      if (part.is_object() && !is_text_part(part)) files.push_back(file_in(part));
    }
  }
  return files;
}

std::string hash_of(const std::string& user, std::span<const Message> chat) {
  std::string hash = sha256({user});
  for (const Message& message : chat)
    hash = sha256({hash, std::string(trim(message.content)) + message.opaque});
  return hash;
}

std::string Content::piece_for(const TurnEvent& event) {
  if (event.type == final_event) return appendix_of(Json::parse(event.data), cards_);
  const bool follows_work = !std::exchange(was_text_, event.type == text_event);
  if (event.type != text_event) return "";
  return (std::exchange(has_text_, true) && follows_work ? "\n\n" : "") +
         text_member(Json::parse(event.data), "text");
}

std::string whole_content(const Json& result, const Cards& cards) {
  return text_member(result, "text") + appendix_of(result, cards);
}

std::string chat_after(ChatForm form, const std::string& before, const EventLog& log,
                       const Json& result, const Cards& cards) {
  if (form == ChatForm::thread) return before;
  if (form == ChatForm::none || result.contains("error")) return "";
  std::string streamed;
  Content content(cards);
  std::size_t position = 0;
  for (std::vector<TurnEvent> batch;
       form == ChatForm::streamed && !(batch = log.read(position)).empty();
       position += batch.size()) {
    for (const TurnEvent& event : batch)
      streamed += event.type == final_event ? "" : content.piece_for(event);
  }
  const std::string text =
      streamed.empty() ? whole_content(result, cards) : streamed + appendix_of(result, cards);
  return sha256({before, std::string(trim(text))});
}

}  // namespace tine::server
