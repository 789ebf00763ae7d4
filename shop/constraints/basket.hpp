#pragma once

#include "shop/constraints/constraints.hpp"

namespace tine::shop {

/// The things that a turn looked for under one budget, each at its cheapest.
struct Basket {
  struct Line {
    std::vector<Item> offers;  ///< Cheapest first.
    int quantity = 1;
    bool is_named = false;  ///< As a part of its own, whatever its kind.
  };

  /// Empty without a budget, with one for each thing, or with only one thing.
  static std::optional<Basket> of(const TurnView& turn, const Lexicon& lexicon);

  /// False if with this offer and the cheapest of all else the total is over the budget.
  bool affords(const Item& offer) const;

  Json to_json() const;

  std::vector<Line> lines;
  Price total;
  Price budget;
  int missing = 0;  ///< Things with no offer whose price can be added.
};

}  // namespace tine::shop
