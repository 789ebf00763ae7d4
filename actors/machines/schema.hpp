#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "tine/json.hpp"

namespace tine {

/// A compiled JSON Schema, which forgives what a model can only have meant one way.
class Schema {
 public:
  /// Throws what the validator throws if it is no JSON Schema. Of the formats, it checks dates and
  /// times, unless the application's own code does.
  explicit Schema(Json schema, bool checks_formats = true);

  /// Mends a quoted list, number, boolean or object, one item for a list, 5.0 for 5, and null for
  /// a member left out. Then says what is still wrong, calling the whole `name`.
  std::optional<std::string> conform(Json& value, std::string_view name) const;

  /// If not, every string passes that `pattern`.
  static bool can_check(const std::string& pattern);

 private:
  struct Compiled;

  Json source_;
  bool checks_formats_;
  std::shared_ptr<Compiled> compiled_;
};

}  // namespace tine
