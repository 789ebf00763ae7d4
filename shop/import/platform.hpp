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
    Condition exception;
    std::string row_is;
    std::string skip;
    std::string note;
    std::map<Field, std::string> set;
  };

  /// The first that the header shows. The last one, which has no name, fits any header.
  static const Platform* of(const Columns& columns);

  std::string name;
  std::vector<std::vector<std::string>> has;
  Condition when;
  Condition amended_by;
  std::map<Field, std::vector<std::string>> columns;
  std::map<Field, std::shared_ptr<const Pattern>> patterns;
  std::vector<Rule> rules;  ///< With those for all files at the end.
  std::string refusal;
  bool product_is_variant = false;
};

/// A platform's header name in each language, squeezed.
std::vector<std::string> translations_of(const std::string& name);

/// Whether a cell or a header name is one of the `wordings` of that meaning in platforms.yaml.
bool says(std::string_view text, const std::string& meaning);

}  // namespace tine::shop
