#include "shop/answer/arithmetic.hpp"

#include <algorithm>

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

Quantities prices_of(const OfferSet& offers, const Ledger& ledger) {
  Quantities prices;
  std::ranges::copy_if(ledger.prices, std::back_inserter(prices),
                       [&](const Quantity& price) { return (price.offers & offers).any(); });
  return prices;
}

Quantities baskets_of(const OfferSet& offers, const Ledger& ledger) {
  return baskets_of(ledger.by_product(offers & ledger.priced), ledger);
}

Quantities baskets_of(const std::vector<OfferSet>& products, const Ledger& ledger) {
  if (products.size() < 2) return {};
  Quantities baskets{{.parts = 0}};
  for (const OfferSet& product : products) {
    Quantities larger;
    for (const Quantity& price : prices_of(product, ledger)) add_to_each(baskets, price, larger);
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
    const std::size_t known = sums.size();
    add_to_each(open, price, sums);
    std::copy_if(sums.begin() + static_cast<std::ptrdiff_t>(known), sums.end(),
                 std::back_inserter(open),
                 [&](const Quantity& sum) { return sum.offers.count() < most; });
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
        if (size > 0 && size != scale &&
            (scale == 1 || (size * 10 >= scale && size <= largest_scaled)))
          units.push_back({amount.value / size * scale, amount.currency, amount.offers});
      }
    }
  }
  return units;
}

}  // namespace tine::shop
