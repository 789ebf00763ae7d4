#pragma once

// What can be worked out from prices. Few things are, so that a false figure seldom meets one.

#include <algorithm>
#include <span>

#include "shop/answer/ledger.hpp"

namespace tine::shop {

using Quantities = std::vector<Quantity>;

/// Any of this many prices may be added up.
inline constexpr std::size_t max_freely_added = 10;

/// The prices of those offers.
Quantities prices_of(const OfferSet& offers, const Ledger& ledger);

/// The totals of one offer of each product among `offers`.
Quantities baskets_of(const OfferSet& offers, const Ledger& ledger);

/// The totals of one offer from each set.
Quantities baskets_of(const std::vector<OfferSet>& products, const Ledger& ledger);

/// The sums of two to `most` of the prices, each of another offer.
Quantities sums_of(std::span<const Quantity> prices, std::size_t most);

Quantities multiples_of(std::span<const Quantity> amounts, std::span<const double> counts);

/// For one, a hundred and a thousand of each size.
Quantities unit_prices(std::span<const Quantity> amounts, std::span<const double> sizes);

inline bool share_a_currency(const Quantity& a, const Quantity& b) {
  return a.currency.empty() || b.currency.empty() || a.currency == b.currency;
}

inline std::span<const Quantity> first(const Quantities& quantities, std::size_t most) {
  return std::span(quantities).first(std::min(quantities.size(), most));
}

inline void append(Quantities& list, const Quantities& more) {
  list.insert(list.end(), more.begin(), more.end());
}

struct Filled {
  std::string text;
  /// The totals that were worked out, also on the way, and the unit prices, which have no `parts`.
  /// Differences and percentages are left to be judged by their words.
  std::vector<Quantity> figures;
};

/// Works out each formula in double braces: {{alto:1}}, {{2 * alto:1 + brio:6}},
/// {{budget - alto:1}}, {{(brio:2 - alto:1) / brio:2 %}}. Throws `rejected`, with the reason, for
/// one that cannot be read or that brings in an amount of its own.
Filled fill_formulas(std::string_view text, const Ledger& ledger);

}  // namespace tine::shop
