#include "prompts/layout.hpp"

#include <algorithm>
#include <ranges>

#include "protocols/dialogue.hpp"
#include "protocols/json.hpp"
#include "protocols/parts.hpp"
#include "protocols/tags.hpp"
#include "protocols/tokens.hpp"

namespace tine::prompts {
namespace {

Json opening_value_in(const History& history, std::string_view tag) {
  for (const Message* message : history.messages()) {
    if (!is_opening(*message)) break;
    if (is_opening(*message, tag)) return *fact_in(*message, tag);
  }
  return nullptr;
}

}  // namespace

bool is_opening(const Message& message, std::string_view tag) {
  return message.parts.size() == 1 && is_fact(message.parts.front(), tag);
}

bool is_opening(const Message& message) {
  return std::ranges::any_of(opening_tags,
                             [&](std::string_view tag) { return is_opening(message, tag); });
}

Value sections_in_force(const History& history) {
  Json sections = opening_value_in(history, user_sections_tag);
  const Message& request = *history.messages(last_request_at(history)).front();
  if (const Value& own = fact_in(request, turn_sections_tag); own->is_object())
    sections.update(*own);
  return Value(std::move(sections));
}

Message request_message(const TurnView& turn, const TurnContext& context,
                        const std::string& state_name, bool is_pinned, const Value& files) {
  std::vector<Part> parts;
  const auto add = [&](std::string_view tag, const Json& value) {
    parts.push_back(fact_part(tag, Value(value)));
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
  if (!files->is_null())
    add(files_tag,
        {{"attached", *files},
         {"note", "Write a file's exact name in a demand, or its executor will not see it."}});
  if (is_pinned) add(pinned_tag, true);
  if (passages.size() > 1) add(passage_tag, passages[1]);
  // Code keeps the state up to date, which makes it better than the brief's constraints.
  if (!turn.state->is_null()) {
    add(state_name, *turn.state);
  } else if (const Json brief = opening_value_in(turn.history, brief_tag);
             !member(brief, "constraints").empty()) {
    add(constraints_tag, {{"unless_the_user_has_changed_them", brief["constraints"]}});
  }
  parts.push_back(text_part(turn.request));
  return user_message(std::move(parts));
}

Conversation::Conversation(const History& history) {
  for (const Message* message : history.messages()) {
    if (turns.empty() && is_opening(*message)) {
      opening.push_back(*message);
      continue;
    }
    if (turns.empty() || is_request(*message)) turns.emplace_back();
    turns.back().push_back(*message);
  }
}

Json Conversation::opening_value(std::string_view tag) const {
  return opening_value_in(history(0), tag);
}

void Conversation::set_opening(std::string_view tag, const std::string& json) {
  std::erase_if(opening, [&](const Message& message) { return is_opening(message, tag); });
  if (json != "null") opening.push_back(user_message({fact_part(tag, unparsed_value(json))}));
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
