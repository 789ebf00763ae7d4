#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "shop/catalog/catalog.hpp"

namespace tine::bench {

struct SearchCase {
  shop::Catalog catalog;
  std::string name;
  std::string category;
  std::set<std::string> relevant;
};

struct PairCase {
  shop::Catalog catalog;
  shop::Item first;
  shop::Item second;
  bool is_same = false;
};

struct LabelledSet {
  std::string name;
  std::vector<SearchCase> searches;
  std::vector<PairCase> pairs;
};

/// A folder of catalogues with locate.jsonl or pairs.jsonl, or a file of product families.
LabelledSet read_set(const std::filesystem::path& path);

}  // namespace tine::bench
