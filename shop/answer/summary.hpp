#pragma once

// Answers written by code, from the data alone, in English or Chinese.

#include "shop/constraints/traits.hpp"
#include "shop/tools.hpp"

namespace tine::shop {

/// Writes for the user in the language of their request: English, or Chinese from chinese.yaml.
struct Voice {
  explicit Voice(std::string_view request) : is_chinese(tine::is_chinese(request)) {}

  std::string operator()(std::string english, const auto&... parts) const {
    if (is_chinese) english = translations().value(english, english);
    return fmt::format(fmt::runtime(english), parts...);
  }

  std::string listed(const Texts& texts) const { return joined(texts, (*this)(", ")); }

  /// Of a material or a colour.
  std::string name_of(const std::string& value) const {
    const Trait* trait = is_chinese ? known_trait(value) : nullptr;
    const auto* name = trait == nullptr ? nullptr : first_that(trait->words, tine::is_chinese);
    return name == nullptr ? value : *name;
  }

  static const Json& translations() {
    static const Json file = yaml_to_json(embedded::answer_chinese);
    return file;
  }

  bool is_chinese;
};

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
  Items nearest;
};

std::vector<Shortfall> shortfalls(std::span<const Fork> forks, Voice say);

/// What a fork looked for, in words that a user may read. Its task is the model's note to itself.
std::string subject_of(const Fork& fork, Voice say);

/// The searches that an answer accounts for: the turn's forks, and one that stands for the main
/// agent's own searches if it made no fork. After several rounds, a miss counts only if the user
/// named the thing and no round found it.
std::vector<Fork> searches_of(const TurnView& turn, const Lexicon& lexicon);

/// Of an answer that has cards, or that has none.
TurnStatus status_of_answer(const TurnView& turn, std::span<const Fork> searches, bool has_cards);

/// How well items meet the user's wishes, by id.
using Scores = std::map<std::string, int>;

inline int score_of(const Scores& scores, const Item& item) {
  return scores.contains(item.id) ? scores.at(item.id) : 0;
}

struct Summary {
  std::string text;
  Items items;  ///< In the order in which the text names them.
};

/// For each thing asked for, its sure offers and then the doubtful ones; then `shortfalls`.
Summary plain_summary(std::span<const Fork> forks, Groups groups, const Scores& scores, Voice say);

/// "$399.99 at amazon"
std::string describe_offer(const Item& offer, Voice say);

/// One line from a result of category_insight.
std::string describe_insight(const Json& insight, Voice say);

/// Fills the draft's cards and formulas from tool results, and adds what it leaves out. Throws
/// `rejected`, with a reason for the model, for an item or a figure that they do not bear out.
Answer check_answer(const Lexicon& lexicon, const TurnView& turn);

/// Sums up the draft's cards, or else this turn's finds. Empty with neither a search nor a reply.
std::optional<Answer> fallback_answer(const Lexicon& lexicon, const TurnView& turn);

/// Adds what the answer leaves out: a basket's total, landed costs, evaluations, the date of the
/// rates, what came from the web, and what the planner assumed. Each card gets its landed cost.
Answer with_footnotes(Answer answer, const TurnView& turn, const Lexicon& lexicon);

}  // namespace tine::shop
