#pragma once

#include "shop/constraints/constraints.hpp"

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
  explicit Backer(const ToolContext& context);

  /// `held` is the budget so far, and `is_new_goal` says that earlier cards are beside the point.
  Backing of_budget(Money amount, std::optional<Money> held, bool is_new_goal) const;
  /// `keywords` are what the model gives as the user's own words for it.
  Backing of_trait(const Trait& trait, const std::vector<std::string>& keywords) const;

  /// For taking back a constraint that has these words.
  Backing of_removal(const std::vector<std::string>& words) const;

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

  std::string request_;
  std::string all_requests_;
  std::string last_question_;
  std::string shops_text_;
  std::string earlier_plans_;
  std::vector<double> shown_prices_;
  bool follows_results_ = false;
  bool has_planned_ = false;
};

}  // namespace tine::shop
