#include "protocols/dialogue.hpp"

#include "protocols/blueprint.hpp"
#include "protocols/files.hpp"
#include "protocols/json.hpp"
#include "protocols/parts.hpp"

namespace tine {
namespace {

std::string question_in(const ToolCall& call) {
  return text_member(parse_json(call.arguments).value_or(nullptr), "question");
}

}  // namespace

std::optional<Message> as_dialogue(const Message& message) {
  if (message.is_error) return std::nullopt;
  if (message.role == Role::user) return Message{Role::user, user_words(message)};
  if (message.role == Role::tool) {
    if (message.tool != ask_tool) return std::nullopt;
    return Message{Role::user, text_member(*data_of(message), "answer")};
  }
  if (message.calls.empty()) return Message{.content = message.content};
  if (message.calls.size() > 1 || message.calls[0].name != ask_tool) return std::nullopt;
  return Message{.content = question_in(message.calls[0])};
}

const ToolCall* open_question(const History& history) {
  return history.empty() || history.back().calls.empty() ? nullptr : &history.back().calls.back();
}

Message answer_to(const ToolCall& question, const std::string& text, bool is_pinned,
                  const Value& files) {
  Json result{{"answer", text}};
  if (is_pinned) result["pinned"] = true;
  if (!files->is_null()) result[files_tag] = *files;
  return tool_message(question.id, question.name, dump_json(result));
}

std::size_t last_request_at(const History& history) {
  History rest = history;
  while (!rest.empty() && !is_request(rest.back())) rest = rest.without_last();
  return rest.empty() ? 0 : rest.size() - 1;
}

bool extends(History later, const History& earlier) {
  while (later.size() > earlier.size()) later = later.without_last();
  return later.digest() == earlier.digest();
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
