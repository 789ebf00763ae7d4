#include "protocols/dialogue.hpp"

#include "protocols/blueprint.hpp"
#include "protocols/json.hpp"
#include "protocols/tags.hpp"

namespace tine {
namespace {

std::string text_in(const std::string& json, std::string_view key) {
  return text_member(parse_json(json).value_or(nullptr), key);
}

}  // namespace

std::optional<Message> as_dialogue(const Message& message) {
  if (message.role == Role::user) return Message{Role::user, words_after_tags(message.content)};
  if (message.role == Role::tool) {
    if (message.tool != ask_tool || message.is_error) return std::nullopt;
    return Message{Role::user, text_in(message.content, "answer")};
  }
  if (message.calls.empty()) return Message{.content = message.content};
  if (message.calls.size() > 1 || message.calls[0].name != ask_tool) return std::nullopt;
  return Message{.content = text_in(message.calls[0].arguments, "question")};
}

const ToolCall* open_question(const History& history) {
  return history.empty() || history.back().calls.empty() ? nullptr : &history.back().calls.back();
}

Message answer_to(const ToolCall& question, const std::string& text, bool is_pinned) {
  Json result{{"answer", text}};
  if (is_pinned) result["pinned"] = true;
  return {.role = Role::tool,
          .content = escape_tags_in_json(dump_json(result)),
          .call_id = question.id,
          .tool = question.name};
}

std::size_t last_request_at(const History& history) {
  History rest = history;
  while (!rest.empty() && rest.back().role != Role::user) rest = rest.without_last();
  return rest.empty() ? 0 : rest.size() - 1;
}

std::string whole_request(const History& history, const std::string& text) {
  if (open_question(history) == nullptr) return text;
  std::string request;
  for (const Message* message : history.messages(last_request_at(history))) {
    const std::optional<Message> said = as_dialogue(*message);
    if (said && said->role == Role::user) request.append(said->content) += '\n';
  }
  return request + text;
}

}  // namespace tine
