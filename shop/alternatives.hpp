#pragma once

#include "shop/catalog/catalog.hpp"

namespace tine::shop {

/// Makes `query` one for products like the named one that cost less. Returns that one's cheapest
/// offer; with none, the query is only for its kind.
std::optional<Item> aim_below(const std::string& name, const Catalog& catalog, const Catalog* fresh,
                              SearchQuery& query);

}  // namespace tine::shop
