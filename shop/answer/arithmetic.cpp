#include "shop/answer/ledger.hpp"

namespace tine::shop {
namespace {

constexpr std::size_t max_baskets = 512;

/// A larger number in a title is a model or a rating, and no amount of goods.
constexpr double largest_scaled = 2000;

/// `sums` and each of them with `price` added, unless it has that offer already.
void add_to_each(const Quantities& sums, const Quantity& price, Quantities& result) {
  for (const Quantity& sum : sums) {
    if (share_a_currency(sum, price) && (sum.offers & price.offers).none())
      result.push_back({sum.value + price.value, price.currency, sum.offers | price.offers,
                        sum.parts + price.parts});
  }
}

}  // namespace

Quantities Ledger::prices_of(const OfferSet& some) const {
  return filtered(prices, [&](const Quantity& price) { return (price.offers & some).any(); });
}

Quantities Ledger::baskets_of(const std::vector<OfferSet>& sets) const {
  if (sets.size() < 2) return {};
  Quantities baskets{{.parts = 0}};
  for (const OfferSet& product : sets) {
    Quantities larger;
    for (const Quantity& price : prices_of(product)) add_to_each(baskets, price, larger);
    if (larger.size() > max_baskets) {
      // The cheapest and the dearest are the ones that get named.
      std::ranges::sort(larger, {}, &Quantity::value);
      larger.erase(larger.begin() + max_baskets / 2, larger.end() - max_baskets / 2);
    }
    baskets = std::move(larger);
  }
  return baskets;
}

Quantities sums_of(std::span<const Quantity> prices, std::size_t most) {
  Quantities sums;
  Quantities open;
  for (const Quantity& price : prices) {
    Quantities more;
    add_to_each(open, price, more);
    append(sums, more);
    append(open, filtered(more, [&](const Quantity& sum) { return sum.offers.count() < most; }));
    open.push_back(price);
  }
  return sums;
}

Quantities multiples_of(std::span<const Quantity> amounts, std::span<const double> counts) {
  Quantities multiples;
  for (const double count : counts) {
    for (const Quantity& amount : amounts)
      multiples.push_back({amount.value * count, amount.currency, amount.offers, amount.parts + 1});
  }
  return multiples;
}

Quantities unit_prices(std::span<const Quantity> amounts, std::span<const double> sizes) {
  Quantities units;
  for (const double size : sizes) {
    for (const Quantity& amount : amounts) {
      for (const double scale : {1, 100, 1000}) {
        const bool is_usual = scale == 1 || (size * 10 >= scale && size <= largest_scaled);
        if (size > 0 && size != scale && is_usual)
          units.push_back({amount.value / size * scale, amount.currency, amount.offers});
      }
    }
  }
  return units;
}

}  // namespace tine::shop
