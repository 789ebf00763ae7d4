#pragma once

#include <span>

#include "shop/answer/wording.hpp"
#include "shop/tools.hpp"

namespace tine::shop {

/// Something that the user must hear of: what was not found, not checked or left out for a memory.
struct Shortfall {
  enum class Kind { not_found, not_checked, other };

  /// Whether an answer says so in its own words. With `is_all`, nothing else was looked for.
  bool is_told_in(const std::string& text, bool is_all, const Lexicon& lexicon) const;

  std::string line;
  Kind kind = Kind::other;
  std::string subject;  ///< What a text must speak of.
  std::vector<std::string> platforms;
  std::vector<Item> nearest;
};

std::vector<Shortfall> shortfalls(std::span<const Fork> forks, Language language);

/// What a fork looked for, in words that a user may read. Its task is the model's note to itself.
std::string subject_of(const Fork& fork, Language language);

/// The searches that an answer accounts for: the turn's forks, and one that stands for the main
/// agent's own searches if it made no fork. After several rounds, a miss counts only if the user
/// named the thing and no round found it.
std::vector<Fork> searches_of(const TurnView& turn, const Lexicon& lexicon);

/// Of an answer that has cards, or that has none.
TurnStatus status_of_answer(const TurnView& turn, const std::vector<Fork>& searches,
                            bool has_cards);

}  // namespace tine::shop
