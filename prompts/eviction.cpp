#include "prompts/eviction.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "prompts/small_talk.hpp"
#include "protocols/dialogue.hpp"
#include "protocols/digest.hpp"
#include "protocols/json.hpp"
#include "protocols/tags.hpp"
#include "protocols/text.hpp"
#include "protocols/tokens.hpp"

namespace tine::prompts {
namespace {

/// A message this short costs little more than its stub.
constexpr std::int64_t least_tokens = 32;

constexpr std::string_view pinned_answer_end = R"(,"pinned":true})";

bool is_pinned(const Message& message, const Policy& policy) {
  if (message.tool == ask_tool) return message.content.ends_with(pinned_answer_end);
  if (message.role == Role::tool)
    return !message.is_error && std::ranges::count(policy.context->pinned_tools, message.tool) > 0;
  return std::ranges::any_of(tag_lines(message),
                             [](std::string_view line) { return is_tag(line, pinned_tag); });
}

Evictable kind_of(const Message& result, const Policy& policy) {
  if (result.tool == documents_tool) return Evictable::passages;
  const auto tool = std::ranges::find(policy.tools, result.tool, &ToolPolicy::name);
  return tool != policy.tools.end() && tool->read_only && !result.is_error
             ? Evictable::refetchable
             : Evictable::finished_work;
}

template <class Predicate>
void drop_tags(Message& request, Predicate drops) {
  std::string kept;
  std::size_t words_at = 0;
  for (const std::string_view line : tag_lines(request)) {
    words_at += line.size();
    if (!drops(line)) kept += line;
  }
  request.content.replace(0, words_at, kept);
}

void evict_from(Conversation::Turn& turn, Evictable kind, const Policy& policy) {
  drop_tags(turn.front(), [kind](std::string_view line) {
    if (is_tag(line, passage_tag)) return kind == Evictable::passages;
    // Later words may point at the cards.
    return kind == Evictable::finished_work && !is_tag(line, shown_items_tag) &&
           !is_tag(line, pinned_tag);
  });
  if (is_pinned(turn.front(), policy) && kind != Evictable::passages) return;
  for (Message& message : turn) {
    if (message.role == Role::tool && message.tool != ask_tool && !is_pinned(message, policy) &&
        kind_of(message, policy) == kind && guess_tokens(message) > least_tokens)
      message.content = dump_json({{"evicted", original_id(message)}});
  }
}

std::string shortened(Message message, std::int64_t tokens) {
  const std::string id = original_id(message);
  if (message.role != Role::tool) {
    drop_tags(message, [](std::string_view) { return true; });
    return fmt::format("{}… (evicted: {})", clip_to_tokens(message.content, tokens), id);
  }
  // Quotes within it take more room once it is a string.
  for (std::int64_t kept = tokens;; kept = kept * 7 / 8) {
    std::string stub =
        dump_json({{"evicted", id}, {"start", clip_to_tokens(message.content, kept)}});
    if (kept == 0 || guess_tokens(stub) <= tokens) return stub;
  }
}

}  // namespace

std::string original_id(const Message& message) {
  return fmt::format("{:010x}", digest(message.content) >> 24);
}

bool is_pinned(const Conversation::Turn& turn, const Policy& policy) {
  return std::ranges::any_of(turn,
                             [&](const Message& message) { return is_pinned(message, policy); });
}

History unpinned(const History& history) {
  Conversation conversation(history);
  for (Message& message : conversation.turns.back()) {
    drop_tags(message, [](std::string_view line) { return is_tag(line, pinned_tag); });
    if (message.tool == ask_tool)
      message.content = replace_all(message.content, pinned_answer_end, "}");
  }
  return conversation.history();
}

void split_interviews(Conversation& conversation, std::size_t kept) {
  for (Conversation::Turn& whole : std::exchange(conversation.turns, {})) {
    conversation.turns.emplace_back();
    const auto is_answer = [](const Message& message) {
      return message.tool == ask_tool && !message.is_error;
    };
    auto answers = static_cast<std::size_t>(std::ranges::count_if(whole, is_answer));
    for (Message& message : whole) {
      Conversation::Turn& turn = conversation.turns.back();
      const bool splits = is_answer(message) && answers-- > kept && turn.back().calls.size() == 1;
      const std::optional<Message> question = splits ? as_dialogue(turn.back()) : std::nullopt;
      if (!question) {
        turn.push_back(std::move(message));
        continue;
      }
      turn.back() = *question;
      const std::string pin =
          message.content.ends_with(pinned_answer_end) ? tagged(pinned_tag, "true") + '\n' : "";
      conversation.turns.push_back(
          {{Role::user, pin + escape_tags_in_text(as_dialogue(message)->content)}});
    }
  }
}

void evict(Evictable kind, Conversation& conversation, std::size_t kept, const Policy& policy) {
  std::vector<Conversation::Turn>& turns = conversation.turns;
  const auto older_end = turns.end() - static_cast<std::ptrdiff_t>(std::min(kept, turns.size()));
  if (kind != Evictable::small_talk) {
    for (auto turn = turns.begin(); turn != older_end; ++turn) evict_from(*turn, kind, policy);
    return;
  }
  const auto is_chat = [&](const Conversation::Turn& turn) {
    return turn.size() == 2 && !is_pinned(turn, policy) &&
           is_small_talk(words_after_tags(turn.front().content));
  };
  turns.erase(std::remove_if(turns.begin(), older_end, is_chat), older_end);
}

void cut_to_fit(Conversation& conversation, std::int64_t tokens, const Policy& policy) {
  std::vector<std::pair<std::int64_t, Message*>> by_size;
  for (Conversation::Turn& turn : conversation.turns) {
    for (Message& message : turn) {
      if (&message != &conversation.turns.back().front() && !is_pinned(message, policy) &&
          !is_pinned(turn.front(), policy))
        by_size.emplace_back(guess_tokens(message.content), &message);
    }
  }
  constexpr std::int64_t mark_tokens = 8;
  const std::int64_t excess = conversation.tokens() - tokens;
  const auto saved_at = [&](std::int64_t cap) {
    std::int64_t saved = 0;
    for (const auto& entry : by_size) saved += std::max<std::int64_t>(entry.first - cap, 0);
    return saved;
  };
  std::int64_t cap = std::max(tokens, least_tokens);
  while (cap > least_tokens && saved_at(cap) < excess) cap = std::max(cap * 9 / 10, least_tokens);
  for (const auto& [size, message] : by_size) {
    if (size > cap) message->content = shortened(*message, cap - mark_tokens);
  }
}

}  // namespace tine::prompts
