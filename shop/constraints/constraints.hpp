#pragma once

#include "shop/catalog/pricing.hpp"
#include "shop/constraints/traits.hpp"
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

}  // namespace tine::shop
