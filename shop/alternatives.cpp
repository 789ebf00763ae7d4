#include <algorithm>

#include "shop/catalog/profile.hpp"
#include "shop/tools.hpp"
#include "tine/error.hpp"

namespace tine::shop {

std::optional<Item> aim_below(const std::string& name, const Catalog& catalog, const Catalog* fresh,
                              SearchQuery& query) {
  std::vector<Item> offers = catalog
                                 .search({.target_name = name,
                                          .expected_category = query.expected_category,
                                          .pricing = query.pricing},
                                         fresh)
                                 .candidates;
  const Profile named(name, catalog.lexicon());
  std::erase_if(offers, [](const Item& offer) { return !offer.doubt.empty(); });
  const Profile original = offers.empty() ? named : Profile(offers.front(), catalog.lexicon());
  query.target_name.clear();
  if (query.expected_category.empty() && original.kind != nullptr)
    query.expected_category = original.kind->name;

  // Its brand or its model in the query would find nothing but itself.
  const bool names_it =
      std::ranges::any_of(Reading(query.query, catalog.lexicon()).terms, [&](const Term& term) {
        return (term.role == Role::code || term.text == named.brand) && named.mentions(term);
      });
  if (names_it || query.query.empty()) {
    if (query.expected_category.empty())
      throw Exception(
          ErrorCode::bad_input,
          "cheaper_than needs expected_category, since that product's kind is not known");
    query.query.clear();
    for (const Term& term : original.title()) {
      if (term.role == Role::attribute && term.clause == Clause::own)
        query.query += term.text + ' ';
    }
    query.query += query.expected_category;
  }
  if (offers.empty() || !offers.front().price) return std::nullopt;
  Price limit = *offers.front().compared_price();
  limit.amount = limit.amount - Money{1};
  if (!query.max_price ||
      (query.max_price->currency == limit.currency && limit.amount < query.max_price->amount))
    query.max_price = limit;
  return offers.front();
}

}  // namespace tine::shop
