#pragma once

#include <map>
#include <string>
#include <vector>

#include "shop/constraints/screen.hpp"

namespace tine::shop {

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
