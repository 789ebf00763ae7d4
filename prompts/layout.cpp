#include "prompts/layout.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include "protocols/json.hpp"
#include "protocols/tags.hpp"
#include "protocols/tokens.hpp"

namespace tine::prompts {
namespace {

constexpr std::array opening_tags{memory_tag, brief_tag, user_sections_tag};

Json opening_value_in(const History& history, std::string_view tag) {
  for (const Message* message : history.messages()) {
    if (!is_opening(*message)) break;
    if (is_opening(*message, tag)) return read_tag(message->content, tag).value_or(nullptr);
  }
  return nullptr;
}

}  // namespace

bool is_tag(std::string_view line, std::string_view name) {
  return line.starts_with('<') && line.substr(1).starts_with(name) &&
         line.substr(1 + name.size()).starts_with('>');
}

bool is_opening(const Message& message, std::string_view tag) {
  return message.role == Role::user && is_tag(message.content, tag) &&
         message.content.find('\n') == std::string::npos;
}

bool is_opening(const Message& message) {
  return std::ranges::any_of(opening_tags,
                             [&](std::string_view tag) { return is_opening(message, tag); });
}

std::vector<std::string_view> tag_lines(const Message& message) {
  std::vector<std::string_view> lines;
  for (std::string_view rest = message.content; message.role == Role::user;) {
    const std::size_t end = starts_with_tag(rest) ? rest.find('\n') : std::string_view::npos;
    if (end == std::string_view::npos) break;
    lines.push_back(rest.substr(0, end + 1));
    rest.remove_prefix(end + 1);
  }
  return lines;
}

Message request_message(const TurnView& turn, const ContextReady& context,
                        const std::string& state_name, bool is_pinned) {
  std::string content;
  const auto add = [&](std::string_view tag, const Json& value) {
    content.append(tagged(tag, dump_json(value))) += '\n';
  };
  std::vector<Json> passages(context.passages->begin(), context.passages->end());
  if (passages.size() > 2) {
    std::ranges::sort(passages | std::views::drop(2), {},
                      [](const Json& passage) { return passage.value("n", 0); });
  }
  if (!passages.empty()) add(passage_tag, passages[0]);
  for (const auto& tag : context.tags->items()) add(tag.key(), tag.value());
  if (!context.turn_sections->empty()) add(turn_sections_tag, *context.turn_sections);
  for (const Json& passage : passages | std::views::drop(2)) add(passage_tag, passage);
  if (!turn.shown_items->empty()) add(shown_items_tag, *turn.shown_items);
  if (is_pinned) add(pinned_tag, true);
  if (passages.size() > 1) add(passage_tag, passages[1]);
  // Code keeps the state up to date, which makes it better than the brief's constraints.
  if (!turn.state->is_null()) {
    add(state_name, *turn.state);
  } else if (const Json brief = opening_value_in(turn.history, brief_tag);
             !member(brief, "constraints").empty()) {
    add(constraints_tag, {{"unless_the_user_has_changed_them", brief["constraints"]}});
  }
  return {.role = Role::user, .content = content + escape_tags_in_text(turn.request)};
}

Conversation::Conversation(const History& history) {
  for (const Message* message : history.messages()) {
    if (turns.empty() && is_opening(*message)) {
      opening.push_back(*message);
      continue;
    }
    if (turns.empty() || message->role == Role::user) turns.emplace_back();
    turns.back().push_back(*message);
  }
}

Json Conversation::opening_value(std::string_view tag) const {
  return opening_value_in(history(0), tag);
}

void Conversation::set_opening(std::string_view tag, const std::string& json) {
  std::erase_if(opening, [&](const Message& message) { return is_opening(message, tag); });
  if (json != "null") opening.push_back({.role = Role::user, .content = tagged(tag, json)});
  std::ranges::sort(opening, {}, [](const Message& message) {
    return std::ranges::find_if(opening_tags,
                                [&](std::string_view name) { return is_opening(message, name); });
  });
}

std::int64_t Conversation::tokens() const {
  std::int64_t tokens = 0;
  for (const Message& message : opening) tokens += guess_tokens(message);
  for (const Message& message : std::views::join(turns)) tokens += guess_tokens(message);
  return tokens;
}

History Conversation::history(std::size_t count) const {
  History history;
  for (const Message& message : opening) history = history.with(message);
  for (const Message& message : std::views::join(std::span(turns).first(count)))
    history = history.with(message);
  return history;
}

void Conversation::drop_reasoning(std::size_t spared) {
  for (std::size_t at = 0; at + spared < turns.size(); ++at) {
    for (Message& message : turns[at]) {
      message.opaque.clear();
      for (ToolCall& call : message.calls) call.opaque.clear();
    }
  }
}

History with_user_sections(const History& history, const Value& sections) {
  if (opening_value_in(history, user_sections_tag) == *sections) return history;
  Conversation conversation(history);
  conversation.set_opening(user_sections_tag, sections.text());
  conversation.drop_reasoning(0);
  return conversation.history();
}

}  // namespace tine::prompts
