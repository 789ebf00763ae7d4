#pragma once

#include "shop/catalog/comparison.hpp"

namespace tine::shop {

/// Offers of one product, cheapest first.
using Group = Items;
using Groups = std::vector<Group>;

/// The log of the odds that two offers are one product. Unless a rule decides, it gives `inputs`.
float likeness(const Entry& a, const Entry& b, const Index& index, const Weights& weights,
               std::vector<std::vector<float>>* inputs = nullptr);

/// In order of first appearance. Offers that have one number in `found_as` were sure finds for one
/// name, and are kept apart only by what speaks clearly against them.
Groups group_offers(Items offers, const Index& index,
                    const std::map<std::string, int>& found_as = {},
                    const Weights& weights = Weights::fitted());

/// Cheapest first; then offers that could not be converted, by currency; then those with no price.
template <class Element, class ItemOf = std::identity>
void sort_by_price(std::vector<Element>& list, const ItemOf& item_of = {}) {
  Texts currencies;
  for (const Element& element : list) {
    const auto price = std::invoke(item_of, element).compared_price();
    if (price) add_once(currencies, price->currency);
  }
  stable_sort(list, {}, [&](const Element& element) {
    const Item& item = std::invoke(item_of, element);
    const Price price = item.compared_price().value_or(Price());
    return std::tuple(!item.price, !item.note.empty(),
                      std::ranges::find(currencies, price.currency), price.amount);
  });
}

/// A caller's verdict on an item that matches the query.
struct Screening {
  std::string rejected_because;  ///< If not empty, the item is removed and counted under this.
  int preference = 0;            ///< Higher comes first, ahead of relevance and price.
};

struct SearchQuery {
  std::string query;
  std::string platform;
  std::string target_name;        ///< One product. Its offers come back cheapest first.
  std::string expected_category;  ///< Of a named product, only tells it from its accessories.
  std::string brand;
  std::optional<Price> min_price;
  std::optional<Price> max_price;
  std::optional<double> min_rating;
  bool in_stock = false;             ///< Rejects items that say they are not.
  const Pricing* pricing = nullptr;  ///< Converts the items and the bounds.
  bool cheapest_first = false;
  std::size_t limit = 10;
  std::size_t named_removals = 0;  ///< How many of the items removed for each reason are named.
  std::function<Screening(const Item&)> screen;
};

struct SearchResult {
  Items candidates;  ///< The sure ones first.
  Items nearest;     ///< With none: a few that fail only a filter, or else other models.
  std::size_t total_recall = 0;                 ///< Items examined, rejected ones included.
  std::map<std::string, std::size_t> rejected;  ///< How many for each reason.
  std::map<std::string, Texts> removed;         ///< Their ids, best matches first.
};

/// Why the price is not within `bound`, or "". They are converted only if their currencies differ.
std::string_view check_bound(const Item& item, const Price& bound, const Price& converted_bound,
                             bool is_upper);

/// Indexed items of one or more shops. Immutable, so any thread may search it; copies are cheap.
class Catalog {
 public:
  Catalog(Image image, SharedLexicon lexicon)
      : index_(std::make_shared<const Index>(std::move(image), std::move(lexicon))) {}

  /// The items' ids must differ.
  Catalog(const Items& items, const SharedLexicon& lexicon);

  /// The items of `fresh`, which has the same lexicon, join these and displace any with their ids.
  SearchResult search(const SearchQuery& query, const Catalog* fresh = nullptr) const;

  std::optional<Item> find(std::string_view id) const;

  /// The items of that kind of product, in `platform` if one is named; of very many, `most` spread
  /// evenly. `total_recall` is then an estimate of their number.
  SearchResult sample(std::string_view category, std::string_view platform, std::size_t most) const;

  /// Whether the phrase is a product's whole title, or names one maker's product in full.
  bool knows_as_name(std::string_view phrase) const;

  /// Sorted.
  const Texts& platforms() const { return index_->platforms(); }
  std::size_t size() const { return index_->size(); }
  const Index& index() const { return *index_; }
  const Lexicon& lexicon() const { return *index_->shared_lexicon(); }

 private:
  std::shared_ptr<const Index> index_;
};

}  // namespace tine::shop
