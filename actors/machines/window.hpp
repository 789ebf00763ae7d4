#pragma once

#include <optional>
#include <variant>

#include "actors/machines/rulebook.hpp"
#include "prompts/layout.hpp"
#include "protocols/effects.hpp"

namespace tine {

/// Keeps one agent's requests within the model's window.
///
///     evict ─▶ ask for a brief of the older turns ─▶ cut the longest messages ─▶ send, or fail
///
/// Each stage runs only if those before freed too little. Every rewrite costs the cache, so room is
/// made at the start of a turn and in large steps; later in a turn, only to fit at all.
class Window {
 public:
  /// An executor's can only cut: any turns before its own are shared with its siblings.
  enum class Owner { main_agent, executor };

  Window(const Rulebook& rulebook, Owner owner, std::optional<int> token_scale = {});

  bool fits(const History& history) const;
  /// The tokens that are left for results once earlier turns have made way; none with no window.
  std::optional<std::int64_t> room_after(const History& history, std::size_t turn_start) const;

  /// The call to make next: with `history`, with a rewrite of it, or for a brief.
  std::variant<CallModel, Error> next_call(const History& history);

  /// True if the outcome is the window's own affair, and `next_call` is due again.
  bool take(const ModelOutcome& outcome);
  /// The same for the merge's call with `history`, which failed or did not fit.
  bool take_failure(const History& history, const Error& error);

  std::optional<int> token_scale() const { return token_scale_; }
  void set_token_scale(std::optional<int> scale) { token_scale_ = scale; }

 private:
  /// In estimated tokens of history, with the prefix and the provider's counts allowed for.
  struct Marks {
    std::int64_t ceiling;
    std::int64_t trigger;
    std::int64_t target;
    std::int64_t worthwhile;  ///< A smaller gain is not worth the cache.
  };

  struct Shortening {
    prompts::Conversation conversation;
    Rewrite rewrite;
    std::size_t turns_in_brief = 0;  ///< Not 0 while one is asked for.
    int briefs = 0;
    int refusals = 0;  ///< Of requests for a brief, as too long.
    std::int64_t asked_tokens = 0;
    bool has_new_turns = false;
    std::string brief_failure;  ///< Empty unless one has failed.
  };

  Marks marks() const;
  std::size_t kept_turns() const;
  void begin_shortening(const History& history);
  std::optional<CallModel> ask_for_brief();
  void take_brief(const ModelOutcome& outcome);
  std::variant<CallModel, Error> end_shortening();
  CallModel send(const History& history);

  const Rulebook& rulebook_;
  Owner owner_;
  std::optional<int> token_scale_;
  History sent_;
  std::optional<Error> overflow_;  ///< The provider's refusal, of a request of `refused_tokens_`.
  std::int64_t refused_tokens_ = 0;
  bool is_recovering_ = false;
  std::unique_ptr<Shortening> shortening_;
};

}  // namespace tine
