#pragma once

#include "shop/common.hpp"

namespace tine::shop {

inline const Json& wordings() {
  static const Json file = yaml_to_json(embedded::shop_wordings);
  return file;
}

/// The pattern of that name in wordings.yaml. It is compiled at its first use.
inline const Pattern& wording(std::string_view name) {
  static std::mutex mutex;
  static std::map<std::string, Pattern, std::less<>> patterns;
  const std::scoped_lock lock(mutex);
  if (const Pattern* known = value_at(patterns, name)) return *known;
  const std::string lines = wordings().at(name);
  return patterns.try_emplace(std::string(name), replace_all(lines, "\n", "")).first->second;
}

}  // namespace tine::shop
