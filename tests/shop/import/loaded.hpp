#pragma once

#include <doctest/doctest.h>

#include "shop/import/item_reader.hpp"
#include "tests/shop/catalog/catalogs.hpp"
#include "tests/support/scratch_folder.hpp"
#include "tine/error.hpp"

namespace tine::shop {

/// A file of the platform "shop", read into a catalogue.
struct Loaded {
  explicit Loaded(std::string_view bytes, ReadOptions options = {}) {
    const test::ScratchFolder folder;
    options.lexicon = load_lexicon();
    options.notice = [this](const std::string& line) { notices += line + '\n'; };
    catalog = load_catalog({folder.write("shop.csv", bytes)}, options);
  }

  Item item(const std::string& id) const { return catalog.find("shop:" + id).value(); }

  std::string price(const std::string& id) const {
    return item(id).price ? format_money(*item(id).price, item(id).currency) : "unknown";
  }

  /// Each title with its price, in the file's order.
  std::string offers() const {
    std::string list;
    for (Position at = 0; at < catalog.size(); ++at) {
      const Item offer = catalog.index().item(at);
      list += (at == 0 ? "" : "; ") + offer.title + ' ' +
              price(offer.id.substr(offer.id.find(':') + 1));
    }
    return list;
  }

  bool noted(std::string_view text) const { return notices.find(text) != std::string::npos; }

  Catalog catalog = catalog_of({});
  std::string notices;
};

inline void check_refused(std::string_view bytes, const char* cause) {
  CHECK_THROWS_WITH_AS(Loaded{bytes}, doctest::Contains(cause), Exception);
}

}  // namespace tine::shop
