#pragma once

#include "shop/constraints/traits.hpp"
#include "shop/market.hpp"
#include "tine/application.hpp"

namespace tine::shop {

inline constexpr std::string_view constraints_tag = "session_constraints";

inline constexpr std::size_t max_value_bytes = 80;

struct Constraint {
  std::string id;
  Trait trait;
  Polarity polarity = Polarity::wanted;
  bool hard = false;
};

/// What the user wants for this purchase: the session's state.
struct Constraints {
  std::string category;
  std::optional<Money> budget;
  std::string currency;                   ///< Of the budget.
  std::optional<Price> converted_budget;  ///< In the currency of comparisons, if that is another.
  std::string budget_for;  ///< "each" thing, "all" together, or "" if that was not said.
  std::string destination;
  std::vector<Constraint> list;
  int next_id = 1;

  /// Of one that is set.
  Price compared_budget() const { return converted_budget.value_or(Price{*budget, currency}); }

  /// Null reads as none.
  static Constraints from_json(const Json& state);
  Json to_json() const;
};

/// Removes the constraints on what the user had forgotten.
void drop_constraints(Json& state, const Texts& keywords);

/// Of a constraint as JSON.
Texts keywords_in(const Json& json);
Trait trait_in(const Json& json);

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
  /// Whether it had planned the user's words before that, so that a change has another source.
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

/// In the planner's result: what rests on the model's reading, {"id", "keywords"?} or {"dropped"}.
inline constexpr std::string_view assumed_key = "assumed";

/// The planner tool: applies the changes that the user's words may mean. Given "phrases", as the
/// offline rules do, it only says which of them the catalogue knows as "names".
Json plan(const Market& market, const Json& arguments, Json& state, const ToolContext& context);

}  // namespace tine::shop
