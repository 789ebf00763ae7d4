#pragma once

#include "shop/catalog/catalog.hpp"

namespace tine::shop {

inline Catalog catalog_of(const std::vector<Item>& items) {
  return {items, load_lexicon()};
}

/// The items' ids are their positions, from 0.
inline Catalog catalog_of_titles(const std::vector<std::string>& titles) {
  std::vector<Item> items;
  items.reserve(titles.size());
  for (const std::string& title : titles)
    items.push_back({.id = std::to_string(items.size()), .platform = "shop", .title = title});
  return catalog_of(items);
}

/// As a catalogue of just these offers groups them.
inline std::vector<Group> groups_of(const std::vector<Item>& offers) {
  return group_offers(offers, catalog_of(offers).index());
}

/// The candidates' ids in order, a doubtful one with a question mark.
inline std::string found_in(const Catalog& catalog, const SearchQuery& query) {
  std::string list;
  for (const Item& item : catalog.search(query).candidates)
    list += (list.empty() ? "" : " ") + item.id + (item.doubt.empty() ? "" : "?");
  return list;
}

}  // namespace tine::shop
