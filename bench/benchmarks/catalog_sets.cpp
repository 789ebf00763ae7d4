#include "bench/benchmarks/catalog_sets.hpp"

#include <fstream>
#include <ranges>

#include <fmt/format.h>

#include "protocols/json.hpp"
#include "protocols/text.hpp"
#include "shop/import/item_reader.hpp"

namespace tine::bench {
namespace {

namespace fs = std::filesystem;
using shop::Catalog;
using shop::Item;

void add_folder(const fs::path& folder, LabelledSet& set) {
  std::vector<fs::path> files;
  for (const auto& file : fs::directory_iterator(folder)) {
    if (file.path().extension() == ".csv") files.push_back(file);
  }
  std::ranges::sort(files);
  const Catalog catalog = shop::load_catalog(files, {shop::load_lexicon()});
  std::ifstream searches(folder / "locate.jsonl");
  for (std::string line; std::getline(searches, line);) {
    const Json one = Json::parse(line);
    set.searches.push_back({catalog, one.at("args").at("target_name"),
                            text_member(one["args"], "expected_category"), one.at("relevant")});
  }
  std::ifstream pairs(folder / "pairs.jsonl");
  for (std::string line; std::getline(pairs, line);) {
    const Json one = Json::parse(line);
    const std::vector<std::string> ids = one.at("args").at("item_ids");
    set.pairs.push_back({catalog, catalog.find(ids.at(0)).value(), catalog.find(ids.at(1)).value(),
                         one.at("same")});
  }
}

struct Product {
  std::vector<std::string> names;  ///< None for the listings that nobody asks for.
  std::vector<Item> offers;
};

struct Family {
  std::string kind;
  std::vector<Product> products;
};

std::vector<Family> read_families(const fs::path& file) {
  std::ifstream lines(file);
  if (!lines) throw std::runtime_error("cannot read " + file.string());
  std::vector<Family> families;
  int number = 0;
  for (std::string line; ++number, std::getline(lines, line);) {
    if (line.empty() || line.starts_with("//")) continue;
    const std::string rest(
        trim(std::string_view(line).substr(std::min<std::size_t>(line.size(), 2))));
    if (line[0] == '#') {
      families.push_back({rest});
    } else if (!families.empty() && (line[0] == '=' || line[0] == '-')) {
      Product& product = families.back().products.emplace_back();
      for (const auto name : std::views::split(rest, '|'))
        product.names.emplace_back(trim({name.begin(), name.end()}));
    } else if (!families.empty() && !families.back().products.empty() && line[1] == ':') {
      families.back().products.back().offers.push_back(
          {std::to_string(number), line.substr(0, 1), rest});
    } else {
      throw std::runtime_error(fmt::format("{}: cannot read line {}", file.string(), number));
    }
  }
  return families;
}

Catalog catalog_of(std::span<const Family> families, const Product* without = nullptr) {
  std::vector<Item> items;
  for (const Family& family : families) {
    for (const Product& product : family.products) {
      if (&product != without)
        items.insert(items.end(), product.offers.begin(), product.offers.end());
    }
  }
  return {items, shop::load_lexicon()};
}

/// Each name is sought among all families, in its own, and in its own without its product.
void add_family(const Family& family, const Catalog& all, LabelledSet& set) {
  const Catalog own = catalog_of({&family, 1});
  std::vector<std::pair<const Product*, Item>> earlier;
  for (const Product& product : family.products) {
    std::set<std::string> ids;
    for (const Item& offer : product.offers) {
      ids.insert(offer.id);
      for (const auto& [owner, other] : earlier) {
        if (!owner->names.empty())
          set.pairs.push_back(
              {set.pairs.size() % 2 == 0 ? all : own, other, offer, owner == &product});
      }
      earlier.emplace_back(&product, offer);
    }
    for (const std::string& name : product.names) {
      set.searches.push_back({all, name, family.kind, ids});
      set.searches.push_back({own, name, "", ids});
    }
    if (!product.names.empty())
      set.searches.push_back({catalog_of({&family, 1}, &product), product.names[0], family.kind});
  }
}

}  // namespace

LabelledSet read_set(const fs::path& path) {
  LabelledSet set{(path / "").parent_path().stem().string()};
  if (is_directory(path)) {
    add_folder(path, set);
  } else {
    const std::vector<Family> families = read_families(path);
    for (const Catalog all = catalog_of(families); const Family& family : families)
      add_family(family, all, set);
  }
  if (set.searches.empty() && set.pairs.empty())
    throw std::runtime_error(path.string() + " has no cases");
  return set;
}

}  // namespace tine::bench
