#pragma once

#include "shop/catalog/comparison.hpp"
#include "shop/catalog/scorer.hpp"

namespace tine::shop {

/// Offers of one product, cheapest first.
using Group = std::vector<Item>;

/// The log of the odds that two offers are one product. `inputs` gets the model's, from each side,
/// unless a rule decides.
float likeness(const Entry& a, const Entry& b, const Index& index, const Weights& weights,
               std::vector<std::vector<float>>* inputs = nullptr);

/// In order of first appearance. Offers that have one number in `found_as` were sure finds for one
/// name, and are kept apart only by what speaks clearly against them.
std::vector<Group> group_offers(std::vector<Item> offers, const Index& index,
                                const std::map<std::string, int>& found_as = {},
                                const Weights& weights = Weights::fitted());

/// Cheapest first by `compared_price`; then offers that could not be converted, each currency's
/// together; then those with no price.
template <class Element, class ItemOf = std::identity>
void sort_by_price(std::vector<Element>& list, const ItemOf& item_of = {}) {
  Texts currencies;
  for (const Element& element : list) {
    const auto price = std::invoke(item_of, element).compared_price();
    if (price && !contains(currencies, price->currency)) currencies.push_back(price->currency);
  }
  stable_sort(list, {}, [&](const Element& element) {
    const Item& item = std::invoke(item_of, element);
    const Price price = item.compared_price().value_or(Price());
    return std::tuple(!item.price, !item.note.empty(),
                      std::ranges::find(currencies, price.currency), price.amount);
  });
}

}  // namespace tine::shop
