#pragma once

#include <bitset>

#include "shop/catalog/profile.hpp"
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

/// What the tools and the user have said in this session.
struct Ledger {
  Ledger(const TurnView& turn, const ItemList& known, const std::vector<Item>& shown,
         std::string_view text, const Lexicon& words);

  /// Every offer of the products that these are offers of.
  OfferSet with_siblings(const OfferSet& some) const;
  /// One set for each product among them.
  std::vector<OfferSet> by_product(const OfferSet& some) const;

  const Lexicon& lexicon;
  std::vector<Item> offers;  ///< A product or a shop with no offer has one here, with no price.
  std::vector<Profile> profiles;
  std::vector<OfferSet> products;
  OfferSet cards;    ///< The answer's; with none, what this turn found or the last cards.
  OfferSet shown;    ///< The cards of this and of earlier turns.
  OfferSet in_view;  ///< Those, and what this turn found.
  OfferSet priced;

  std::vector<Quantity> prices;  ///< As listed, as converted and as landed.
  std::vector<Quantity> fees;    ///< Shipping and duty.
  std::vector<Quantity> bands;   ///< Of insights.
  std::vector<Quantity> said;    ///< By the user, the budget included.
  std::optional<Price> budget;   ///< In the currency of comparisons, if it can be.
  std::string descriptions;      ///< The shops' words: titles, ratings and details.
  std::string users_words;
  std::string users_counts;  ///< The same, without amounts and models.
};

}  // namespace tine::shop
