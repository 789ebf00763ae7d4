#pragma once

// Answers written by code, from the data alone, in English or Chinese.

#include "shop/answer/voice.hpp"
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
  std::string why;      ///< It was not checked.
  Texts platforms;
  std::vector<Item> nearest;
};

std::vector<Shortfall> shortfalls(std::span<const Fork> forks, Voice say);

/// What a fork looked for, in words that a user may read. Its task is the model's note to itself.
std::string subject_of(const Fork& fork, Voice say);

/// The searches that an answer accounts for: the turn's forks, and one that stands for the main
/// agent's own searches if it made no fork. After several rounds, a miss counts only if the user
/// named the thing and no round found it.
std::vector<Fork> searches_of(const TurnView& turn, const Lexicon& lexicon);

/// Of an answer that has cards, or that has none.
TurnStatus status_of_answer(const TurnView& turn, const std::vector<Fork>& searches,
                            bool has_cards);

/// How well items meet the user's wishes, by id.
using Scores = std::map<std::string, int>;

inline int score_of(const Scores& scores, const Item& item) {
  return scores.contains(item.id) ? scores.at(item.id) : 0;
}

struct Summary {
  std::string text;
  std::vector<Item> items;  ///< In the order in which the text names them.
};

/// For each thing asked for, its sure offers and then the doubtful ones; then `shortfalls`.
Summary plain_summary(std::span<const Fork> forks, std::vector<Group> groups, const Scores& scores,
                      Voice say);

/// "$399.99 at amazon"
std::string describe_offer(const Item& offer, Voice say);

/// One line from a result of category_insight.
std::string describe_insight(const Json& insight, Voice say);

}  // namespace tine::shop
