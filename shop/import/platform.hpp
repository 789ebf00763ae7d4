#pragma once

#include <memory>

#include "shop/import/columns.hpp"
#include "tine/phrases.hpp"

namespace tine::shop {

/// How one platform writes its exports. platforms.yaml explains the members.
struct Platform {
  /// For each field or header name, the values that it may have.
  using Condition = std::map<std::string, std::vector<std::string>>;

  struct Rule {
    Condition condition;
    std::string row_is;
    std::string skip;
    std::string note;
    std::map<Field, std::string> set;
  };

  /// The first that the header shows. The last one, which has no name, fits any header.
  static const Platform* of(const Columns& columns);

  /// Whether a column of that name looks as if it changed prices.
  static bool hints_at_prices(const std::string& squeezed_name);

  std::string name;
  std::vector<std::string> has;
  Condition when;
  std::map<Field, std::vector<std::string>> columns;
  std::map<Field, std::shared_ptr<const Pattern>> patterns;
  std::vector<Rule> rules;  ///< With those for all files at the end.
  std::size_t own_rules = 0;
  std::vector<std::string> harmless;
  std::string refusal;
  bool product_is_variant = false;
};

}  // namespace tine::shop
