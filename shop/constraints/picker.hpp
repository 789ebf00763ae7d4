#pragma once

#include "shop/constraints/screen.hpp"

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

inline constexpr std::string_view picker_step = "item_picker";

/// The items that the constraints allow, in the order given, each with its reason.
struct Picks {
  std::vector<Item> items;
  Scores scores;  ///< Of the items that a constraint or a memory bears on.
  std::map<std::string, std::string> reasons;
  std::map<std::string, std::string> removed;  ///< Why, by id.

  /// Cards for some of the items.
  Json cards(const std::vector<Item>& shown) const;
};

Picks pick(const TurnView& turn, const std::vector<Item>& items, const Lexicon& lexicon);

/// The merge step: {"picks"?, "removed"?, "basket"?}, best first. After price_compare it names only
/// the items that it has a reason for.
Json item_picker(const Lexicon& lexicon, const TurnView& turn);

}  // namespace tine::shop
