#pragma once

// A model may put into a query what belongs in another argument.

#include "shop/catalog/catalog.hpp"

namespace tine::shop {

/// With a target name and no category, a query such as "ink" gives the category.
void take_accessory(const std::string& words, SearchQuery& query);

/// Makes "not plastic" leave plastic out, where as a keyword it would ask for it.
void take_exclusions(SearchQuery& query);

/// Makes "under $25" a filter. False if the query has no such words.
bool take_bounds(SearchQuery& query);

}  // namespace tine::shop
