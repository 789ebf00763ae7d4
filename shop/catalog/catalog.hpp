#pragma once

#include "shop/catalog/grouping.hpp"
#include "shop/catalog/pricing.hpp"

namespace tine::shop {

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
  std::vector<Item> candidates;  ///< The sure ones first.
  std::vector<Item> nearest;  ///< With none: a few that fail only a filter, or else other models.
  std::size_t total_recall = 0;                 ///< Items examined, rejected ones included.
  std::map<std::string, std::size_t> rejected;  ///< How many for each reason.
  std::map<std::string, Texts> removed;         ///< Their ids, best matches first.
};

/// Why the item's price is not within `bound`, or "". It compares them as they are if they share a
/// currency, and otherwise as converted.
std::string_view check_bound(const Item& item, const Price& bound, const Price& converted_bound,
                             bool is_upper);

/// Indexed items of one or more shops. Immutable, so any thread may search it; copies are cheap.
class Catalog {
 public:
  Catalog(Image image, SharedLexicon lexicon)
      : index_(std::make_shared<const Index>(std::move(image), std::move(lexicon))) {}

  /// The items' ids must differ.
  Catalog(const std::vector<Item>& items, const SharedLexicon& lexicon);

  /// The items of `fresh`, which has the same lexicon, are ranked with these, and take the place of
  /// any with their ids.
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
