#pragma once

#include <bitset>

#include "shop/answer/figures.hpp"
#include "shop/evidence.hpp"

namespace tine::shop {

/// An answer is judged against this many offers: first its cards and those whose price it gives.
inline constexpr std::size_t ledger_size = 128;

/// Positions in a ledger.
using OfferSet = std::bitset<ledger_size>;

/// An amount of money, and the offers that it is of.
struct Quantity {
  double value = 0;
  std::string currency;  ///< Empty for any.
  OfferSet offers;
  std::size_t parts = 1;  ///< How many prices were added up.
  bool is_gap = false;
};

using Quantities = std::vector<Quantity>;

/// What the tools and the user have said in this session.
struct Ledger {
  Ledger(const TurnView& turn, const ItemList& known, const Items& shown, std::string_view text,
         const Lexicon& words);

  /// Every offer of the products that these are offers of.
  OfferSet with_siblings(const OfferSet& some) const;
  /// One set for each product among them.
  std::vector<OfferSet> by_product(const OfferSet& some) const;
  Quantities prices_of(const OfferSet& some) const;
  /// The totals of one offer from each set, or of each product among `some`.
  Quantities baskets_of(const std::vector<OfferSet>& sets) const;
  Quantities baskets_of(const OfferSet& some) const {
    return baskets_of(by_product(some & priced));
  }
  /// The offers that have a price which the figure stands for.
  OfferSet owners_of(const Figure& figure) const;

  const Lexicon& lexicon;
  Items offers;  ///< A product or a shop with no offer has one here, with no price.
  std::vector<Profile> profiles;
  std::vector<OfferSet> products;
  OfferSet cards;    ///< The answer's; with none, what this turn found or the last cards.
  OfferSet shown;    ///< The cards of this and of earlier turns.
  OfferSet in_view;  ///< Those, and what this turn found.
  OfferSet priced;

  Quantities prices;            ///< As listed, as converted and as landed.
  Quantities fees;              ///< Shipping and duty.
  Quantities bands;             ///< Of insights.
  Quantities said;              ///< By the user, the budget included.
  std::optional<Price> budget;  ///< In the currency of comparisons, if it can be.
  std::string descriptions;     ///< The shops' words: titles, ratings and details.
  std::string users_words;
  std::string users_counts;  ///< The same, without amounts and models.
};

// What can be worked out from prices. Few things are, so that a false figure seldom meets one.

/// Any of this many prices may be added up.
inline constexpr std::size_t max_freely_added = 10;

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

struct Filled {
  std::string text;
  /// The totals that were worked out, also on the way, and the unit prices, which have no `parts`.
  /// Differences and percentages are left to be judged by their words.
  Quantities figures;
};

/// Works out each formula in double braces: {{alto:1}}, {{2 * alto:1 + brio:6}},
/// {{budget - alto:1}}, {{(brio:2 - alto:1) / brio:2 %}}. Throws `rejected`, with the reason, for
/// one that cannot be read or that brings in an amount of its own.
Filled fill_formulas(std::string_view text, const Ledger& ledger);

}  // namespace tine::shop
