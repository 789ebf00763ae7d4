#include "shop/catalog/kinds.hpp"
#include "shop/catalog/profile.hpp"
#include "shop/constraints/screen.hpp"
#include "shop/rules/grammar.hpp"
#include "shop/tools.hpp"
#include "tine/phrases.hpp"

namespace tine::shop {

void take_kind_and_exclusions(const std::string& words, SearchQuery& query,
                              const Lexicon& lexicon) {
  constexpr std::size_t longest_kind = 3;
  if (!query.target_name.empty()) {
    const Kind* kind =
        split_words(words).size() > longest_kind ? nullptr : kind_named(words, lexicon);
    if (query.expected_category.empty() && words != query.target_name && kind != nullptr &&
        kind->is_accessory && same_goal(words, kind->name, lexicon))
      query.expected_category = kind->name;
    return;
  }
  if (find_traits(fold(query.query)).empty()) return;
  const Remarks remarks = read_stances(query.query, lexicon);
  for (const Stance& stance : remarks.stances) {
    if (stance.polarity != Polarity::unwanted || known_trait(stance.trait.value) == nullptr)
      continue;
    query.query = remarks.rest;
    query.screen = [trait = stance.trait, others = std::move(query.screen)](const Item& item) {
      if (ItemText(item).has(trait)) return Screening{std::string(excluded_reason) + trait.value};
      return others ? others(item) : Screening();
    };
  }
}

bool take_bounds(SearchQuery& query) {
  std::string words = to_plain_width(query.query);
  rules::PriceBounds bounds;
  if (!query.target_name.empty() || !rules::take_price_bounds(words, bounds) ||
      (!bounds.min_price && !bounds.max_price))
    return false;
  const std::string& currency =
      bounds.currency.empty() ? query.pricing->currency() : bounds.currency;
  if (bounds.min_price && !query.min_price) query.min_price = {*bounds.min_price, currency};
  if (bounds.max_price && !query.max_price) query.max_price = {*bounds.max_price, currency};
  query.query = std::move(words);
  return true;
}

}  // namespace tine::shop
