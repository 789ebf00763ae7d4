#include "actors/machines/window.hpp"

#include <algorithm>
#include <ranges>

#include <boost/describe/enum_to_string.hpp>
#include <fmt/format.h>

#include "prompts/brief.hpp"
#include "prompts/budget.hpp"
#include "prompts/eviction.hpp"
#include "protocols/tokens.hpp"

namespace tine {
namespace {

/// More than one is needed only after a change to a smaller window.
constexpr int most_briefs = 8;
constexpr int most_refusals = 3;

/// Some servers leave cached tokens out of their count, so a low one is believed only so far.
constexpr int least_scale = 750;
constexpr int most_scale = 4000;

bool has_window(const Policy& policy) {
  return policy.context && policy.context->options.window_tokens > 0;
}

std::int64_t longest_call(const prompts::Conversation& conversation) {
  std::int64_t longest = 0;
  for (const Message& message : std::views::join(conversation.turns)) {
    if (message.role == Role::assistant) longest = std::max(longest, guess_tokens(message));
  }
  return longest;
}

}  // namespace

Window::Window(const Rulebook& rulebook, Owner owner, std::optional<int> token_scale)
    : rulebook_(rulebook), owner_(owner), token_scale_(token_scale) {}

Window::Marks Window::marks() const {
  const prompts::Budget budget(rulebook_.policy().context->options);
  const auto for_history = [this](std::int64_t tokens) {
    return (tokens * 1000 / token_scale_.value_or(1000)) - rulebook_.prefix_tokens();
  };
  if (is_recovering_) {
    // The real window is unknown, and a quarter less is the guess.
    const std::int64_t ceiling =
        ((refused_tokens_ + rulebook_.prefix_tokens()) * 3 / 4) - rulebook_.prefix_tokens();
    return {std::max(ceiling, refused_tokens_ / 2), std::max(ceiling, refused_tokens_ / 2), 0, 0};
  }
  const std::int64_t trigger = for_history(budget.trigger());
  return {for_history(budget.ceiling()), trigger, trigger / 2, trigger / 5};
}

std::size_t Window::kept_turns() const {
  return owner_ == Owner::executor ? shortening_->conversation.turns.size()
                                   : rulebook_.policy().context->options.keep_turns + 1U;
}

bool Window::fits(const History& history) const {
  return !has_window(rulebook_.policy()) || guess_tokens(history) <= marks().ceiling;
}

std::optional<std::int64_t> Window::room_after(const History& history,
                                               std::size_t turn_start) const {
  if (!has_window(rulebook_.policy())) return std::nullopt;
  // A tenth is for what stays of those turns.
  std::int64_t room = marks().ceiling * 9 / 10;
  for (const Message* message : history.messages(turn_start)) room -= guess_tokens(*message);
  return room;
}

std::variant<CallModel, Error> Window::next_call(const History& history) {
  if (!shortening_) {
    const bool is_due = is_recovering_ || (has_window(rulebook_.policy()) &&
                                           guess_tokens(history) >
                                               (sent_.empty() ? marks().trigger : marks().ceiling));
    if (!is_due) return send(history);
    begin_shortening(history);
  }
  if (std::optional<CallModel> call = ask_for_brief()) return std::move(*call);
  return end_shortening();
}

void Window::begin_shortening(const History& history) {
  shortening_ = std::make_unique<Shortening>(prompts::Conversation(history), Rewrite{history});
  prompts::Conversation& conversation = shortening_->conversation;
  const std::size_t turns = conversation.turns.size();
  if (owner_ == Owner::main_agent) prompts::split_interviews(conversation, kept_turns());
  shortening_->has_new_turns = conversation.turns.size() > turns;
  for (const Evictable kind : rulebook_.policy().context->options.evict_order) {
    const std::int64_t before = conversation.tokens();
    if (before <= marks().target) return;
    prompts::evict(kind, conversation, kept_turns(), rulebook_.policy());
    if (const std::int64_t gain = before - conversation.tokens(); gain > 0)
      shortening_->rewrite.removed[boost::describe::enum_to_string(kind, "")] += gain;
  }
}

std::optional<CallModel> Window::ask_for_brief() {
  Shortening& work = *shortening_;
  const Marks limits = marks();
  const std::int64_t tokens = work.conversation.tokens();
  const bool must = tokens > limits.ceiling;
  if (!work.brief_failure.empty() ||
      work.briefs >= (is_recovering_ && work.refusals == 0 ? 1 : most_briefs) ||
      tokens <= (work.briefs == 0 ? limits.target : limits.ceiling))
    return std::nullopt;

  const ContextPolicy& policy = *rulebook_.policy().context;
  const Message request = prompts::brief_request(policy.compaction_prompt,
                                                 prompts::Budget(policy.options).brief_tokens());
  const std::int64_t room = limits.ceiling - guess_tokens(request);
  prompts::Conversation older = work.conversation;
  older.turns.resize(older.turns.size() - std::min(kept_turns(), older.turns.size()));
  const std::size_t all_older = older.turns.size();
  while (older.turns.size() > 1 && older.tokens() > room) older.turns.pop_back();
  std::int64_t gain = 0;
  for (const prompts::Conversation::Turn& turn : older.turns) {
    if (prompts::is_pinned(turn, rulebook_.policy())) continue;
    for (const Message& message : turn) gain += guess_tokens(message);
  }
  if (gain == 0 || (!must && gain < limits.worthwhile)) return std::nullopt;

  // The turns as they were sent are in the cache, and say more.
  const prompts::Conversation original(work.rewrite.before);
  History history =
      original.history(original.turns.size() - std::min(kept_turns(), original.turns.size()));
  if (work.briefs > 0 || work.has_new_turns || older.turns.size() < all_older ||
      guess_tokens(history) > room) {
    older.drop_reasoning(0);
    older.turns.push_back({request});
    if (older.tokens() > limits.ceiling)
      prompts::cut_to_fit(older, limits.ceiling, rulebook_.policy());
    if (older.tokens() > limits.ceiling) return std::nullopt;
    older.turns.pop_back();
    history = older.history();
  }
  work.turns_in_brief = older.turns.size();
  work.asked_tokens = guess_tokens(history);
  return CallModel{.history = history.with(request),
                   .turns_to_compact = static_cast<int>(work.turns_in_brief),
                   .shape = prompts::brief_shape()};
}

void Window::take_brief(const ModelOutcome& outcome) {
  Shortening& work = *shortening_;
  prompts::Conversation& conversation = work.conversation;
  const auto end = conversation.turns.begin() +
                   static_cast<std::ptrdiff_t>(std::exchange(work.turns_in_brief, 0));
  if (outcome.error && outcome.error->code == ErrorCode::context_too_long &&
      work.refusals++ < most_refusals) {
    // The real window is smaller still, so the older turns go in slices.
    overflow_ = outcome.error;
    is_recovering_ = true;
    refused_tokens_ = work.asked_tokens * 2 / 3;
    return;
  }
  const std::optional<std::string> brief = prompts::read_brief(
      outcome.reply.value_or(Message()), conversation.opening_value(prompts::brief_tag),
      prompts::Budget(rulebook_.policy().context->options).brief_tokens());
  if (!brief) {
    work.brief_failure = "the model wrote no brief of it that could be used" +
                         (outcome.error ? ": " + outcome.error->message : "");
    return;
  }
  ++work.briefs;
  const std::int64_t before = conversation.tokens();
  const auto goes = [this](const auto& turn) {
    return !prompts::is_pinned(turn, rulebook_.policy());
  };
  conversation.turns.erase(std::remove_if(conversation.turns.begin(), end, goes), end);
  conversation.set_opening(prompts::brief_tag, *brief);
  work.rewrite.removed["compacted"] += before - conversation.tokens();
}

std::variant<CallModel, Error> Window::end_shortening() {
  const Marks limits = marks();
  const bool was_recovering = std::exchange(is_recovering_, false);
  const std::unique_ptr<Shortening> work = std::move(shortening_);
  prompts::Conversation& conversation = work->conversation;
  const History original = work->rewrite.before;
  const bool brief_failed = !work->brief_failure.empty();
  const std::int64_t tokens = guess_tokens(original);
  const bool gains =
      work->briefs > 0 || (!brief_failed && tokens - conversation.tokens() >= limits.worthwhile);
  if (tokens <= limits.ceiling && (!gains || work->rewrite.removed.empty()) && !was_recovering)
    return send(original);

  conversation.drop_reasoning(1);
  if (const std::int64_t before = conversation.tokens(); before > limits.ceiling) {
    if (was_recovering && longest_call(conversation) > refused_tokens_ / 2) {
      // It is the likely cause, and may be many times the window.
      prompts::cut_to_fit(conversation, 0, rulebook_.policy(), refused_tokens_ / 16);
    }
    // A brief may work next time, so without one only what is outsize goes.
    if (conversation.tokens() > limits.ceiling) {
      prompts::cut_to_fit(conversation, limits.trigger, rulebook_.policy(),
                          brief_failed ? limits.ceiling / 4 : 0);
    }
    if (conversation.tokens() < before)
      work->rewrite.removed["cut"] = before - conversation.tokens();
  }
  const std::int64_t left = conversation.tokens();
  if (was_recovering && (brief_failed ? left > limits.ceiling : left >= tokens)) return *overflow_;
  // A brief's request may have been the one refused, so the set window is yet to be met.
  if (was_recovering && !fits(conversation.history())) return *overflow_;
  if (!was_recovering && left > limits.ceiling) {
    return Error{ErrorCode::context_too_long,
                 fmt::format("the conversation is about {} tokens too long for "
                             "context.window_tokens, and {}",
                             left - limits.ceiling,
                             brief_failed ? work->brief_failure
                                          : "the rest is pinned or the request itself")};
  }
  CallModel call = send(conversation.history());
  call.rewrite = std::move(work->rewrite);
  return call;
}

CallModel Window::send(const History& history) {
  sent_ = history;
  return {.history = history};
}

bool Window::take(const ModelOutcome& outcome) {
  if (shortening_) {
    take_brief(outcome);
    return true;
  }
  if (outcome.error) return take_failure(sent_, *outcome.error);
  // The counts of several attempts are added up.
  if (has_window(rulebook_.policy()) && outcome.attempts == 1 && outcome.usage.input_tokens > 0) {
    const double scale = 1000 * static_cast<double>(outcome.usage.input_tokens) /
                         static_cast<double>(rulebook_.prefix_tokens() + guess_tokens(sent_));
    token_scale_ = static_cast<int>(std::clamp<double>(scale, least_scale, most_scale));
  }
  return false;
}

bool Window::take_failure(const History& history, const Error& error) {
  if (!rulebook_.policy().context || error.code != ErrorCode::context_too_long) return false;
  if (!fits(history)) return true;
  if (overflow_) return false;
  overflow_ = error;
  refused_tokens_ = guess_tokens(history);
  is_recovering_ = true;
  return true;
}

}  // namespace tine
