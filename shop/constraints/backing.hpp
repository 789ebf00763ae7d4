#pragma once

#include "shop/constraints/constraints.hpp"
#include "shop/market.hpp"

namespace tine::shop {

/// How far the user's words bear a change out.
enum class Backing {
  none,     ///< Something shows that it is not the user's.
  assumed,  ///< It is the model's reading, and the user is told.
  stated,
};

/// Who has said what in a session, as the planner needs it.
class Backer {
 public:
  Backer(const ToolContext& context, const Lexicon& lexicon);

  /// `held` is the budget so far, and `is_new_goal` says that earlier cards are beside the point.
  Backing of_budget(Money amount, std::optional<Money> held, bool is_new_goal) const;
  /// `keywords` are what the model gives as the user's own words for it.
  Backing of_trait(const Trait& trait, const Texts& keywords) const;

  /// For taking back a constraint that has these words.
  Backing of_removal(const Texts& words) const;

  /// Whether the model has read a shop's text since the user last spoke.
  bool follows_results() const { return follows_results_; }
  /// Whether it had planned what the user said before that, so that a change now has another
  /// source.
  bool is_afterthought() const { return follows_results_ && has_planned_; }
  /// Whether the user says yes to a question.
  bool agrees() const;

 private:
  bool is_worked_out(double amount, std::optional<Money> held) const;
  bool leaves_room() const;

  const Lexicon& lexicon_;
  std::string request_;
  std::string all_requests_;
  std::string last_question_;
  std::string shops_text_;
  std::string earlier_plans_;
  std::vector<double> shown_prices_;
  bool follows_results_ = false;
  bool has_planned_ = false;
};

/// In the planner's result: the changes that rest on the model's reading, as {"id", "keywords"?} or
/// {"dropped"}.
inline constexpr std::string_view assumed_key = "assumed";

/// The planner tool: applies the changes that the user's words may mean. Given "phrases", as the
/// offline rules do, it only says which of them the catalogue knows as "names".
Json plan(const Market& market, const Json& arguments, Json& state, const ToolContext& context);

}  // namespace tine::shop
