#pragma once

#include <optional>
#include <string>

#include "shop/catalog/money.hpp"

namespace tine::shop::rules {

struct PriceBounds {
  std::optional<Money> min_price;
  std::optional<Money> max_price;
  std::string currency;
};

/// Takes "under $50", "between 20 and 40 euros", "预算300" and "300元以内" out of the text. False
/// if it holds several budgets.
bool take_price_bounds(std::string& text, PriceBounds& bounds);

}  // namespace tine::shop::rules
