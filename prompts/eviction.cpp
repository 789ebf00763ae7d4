#include "prompts/eviction.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "prompts/small_talk.hpp"
#include "protocols/dialogue.hpp"
#include "protocols/digest.hpp"
#include "protocols/json.hpp"
#include "protocols/parts.hpp"
#include "protocols/tags.hpp"
#include "protocols/tokens.hpp"

namespace tine::prompts {
namespace {

/// A message this short costs little more than its stub.
constexpr std::int64_t least_tokens = 32;

bool is_pinned(const Message& message, const Policy& policy) {
  if (message.tool == ask_tool) return member(*data_of(message), pinned_tag) == true;
  if (message.role == Role::tool)
    return !message.is_error && std::ranges::count(policy.context->pinned_tools, message.tool) > 0;
  return *fact_in(message, pinned_tag) == true;
}

Evictable kind_of(const Message& result, const Policy& policy) {
  if (result.tool == documents_tool) return Evictable::passages;
  const auto tool = std::ranges::find(policy.tools, result.tool, &ToolPolicy::name);
  return tool != policy.tools.end() && tool->read_only && !result.is_error
             ? Evictable::refetchable
             : Evictable::finished_work;
}

template <class Predicate>
void drop_facts(Message& request, Predicate drops) {
  const auto goes = [&](const Part& part) {
    return part.kind == Part::Kind::fact && drops(part.name);
  };
  if (std::erase_if(request.parts, goes) > 0) render(request);
}

void replace_result(Message& result, std::string json) {
  result.parts = {result_part(std::move(json))};
  render(result);
}

void evict_from(Conversation::Turn& turn, Evictable kind, const Policy& policy) {
  drop_facts(turn.front(), [kind](std::string_view name) {
    if (name == passage_tag) return kind == Evictable::passages;
    // Later words may point at the cards.
    return kind == Evictable::finished_work && name != shown_items_tag && name != pinned_tag;
  });
  if (is_pinned(turn.front(), policy) && kind != Evictable::passages) return;
  for (Message& message : turn) {
    if (message.role == Role::tool && message.tool != ask_tool && !is_pinned(message, policy) &&
        kind_of(message, policy) == kind && guess_tokens(message) > least_tokens)
      replace_result(message, dump_json({{evicted_key, original_id(message.content)}}));
  }
}

/// JSON, since a server refuses a call whose arguments are none.
std::string stub_for(const std::string& json, std::int64_t tokens) {
  const std::string id = original_id(json);
  // Quotes within it take more room once it is a string.
  for (std::int64_t kept = tokens;; kept = kept * 7 / 8) {
    std::string stub = dump_json({{evicted_key, id}, {"start", clip_to_tokens(json, kept)}});
    if (kept == 0 || guess_tokens(stub) <= tokens) return stub;
  }
}

void shorten(Message& message, std::int64_t tokens) {
  if (message.role == Role::tool) return replace_result(message, stub_for(message.content, tokens));
  const std::string id = original_id(message.content);
  drop_facts(message, [](std::string_view) { return true; });
  message.content = fmt::format("{}… (evicted: {})", clip_to_tokens(message.content, tokens), id);
  message.parts = parts_in(message);
}

}  // namespace

std::string original_id(const std::string& text) {
  return fmt::format("{:010x}", digest(text) >> 24);
}

bool is_pinned(const Conversation::Turn& turn, const Policy& policy) {
  return std::ranges::any_of(turn,
                             [&](const Message& message) { return is_pinned(message, policy); });
}

bool has_evicted(const History& history) {
  return std::ranges::any_of(history.messages(), [](const Message* message) {
    return message->content.find(evicted_key) != std::string::npos ||
           !fact_in(*message, brief_tag)->is_null();
  });
}

History unpinned(const History& history) {
  Conversation conversation(history);
  for (Message& message : conversation.turns.back()) {
    drop_facts(message, [](std::string_view name) { return name == pinned_tag; });
    if (message.tool == ask_tool && !message.is_error)
      message = answer_to({message.call_id, message.tool}, as_dialogue(message)->content);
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
      std::vector<Part> parts;
      if (member(*data_of(message), pinned_tag) == true)
        parts.push_back(fact_part(pinned_tag, Value(true)));
      parts.push_back(text_part(as_dialogue(message)->content));
      conversation.turns.push_back({user_message(std::move(parts))});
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
    return turn.size() == 2 && !is_pinned(turn, policy) && is_small_talk(user_words(turn.front()));
  };
  turns.erase(std::remove_if(turns.begin(), older_end, is_chat), older_end);
}

void cut_to_fit(Conversation& conversation, std::int64_t tokens, const Policy& policy,
                std::int64_t spared_tokens) {
  struct Piece {
    std::int64_t tokens;
    Message* message;
    ToolCall* call;  ///< If it is that call's arguments.
  };
  std::vector<Piece> pieces;
  for (Conversation::Turn& turn : conversation.turns) {
    for (Message& message : turn) {
      // The reason why an executor's reply was sent back holds its demand too.
      const bool is_due = &turn == &conversation.turns.back() && message.role == Role::user;
      if (is_due || is_pinned(message, policy) || is_pinned(turn.front(), policy)) continue;
      std::int64_t own_tokens = guess_tokens(message.content);
      for (const FileRef& file : files_in(message)) own_tokens += file.tokens;
      pieces.push_back({own_tokens, &message, nullptr});
      for (ToolCall& call : message.calls)
        pieces.push_back({guess_tokens(call.arguments), &message, &call});
    }
  }
  constexpr std::int64_t mark_tokens = 8;
  const std::int64_t excess = conversation.tokens() - tokens;
  const auto saved_at = [&](std::int64_t cap) {
    std::int64_t saved = 0;
    for (const Piece& piece : pieces) saved += std::max<std::int64_t>(piece.tokens - cap, 0);
    return saved;
  };
  std::int64_t cap = std::max(tokens, least_tokens);
  while (cap > least_tokens && saved_at(cap) < excess) cap = std::max(cap * 9 / 10, least_tokens);
  cap = std::max(cap, spared_tokens);
  for (const auto& [size, message, call] : pieces) {
    if (size <= cap) continue;
    if (call == nullptr) shorten(*message, cap - mark_tokens);
    if (call != nullptr) call->arguments = stub_for(call->arguments, cap - mark_tokens);
  }
}

}  // namespace tine::prompts
