#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "tine/json.hpp"

namespace valijson {
class Schema;
}

namespace tine {

/// A compiled JSON Schema, which forgives what a model can only have meant one way.
class Schema {
 public:
  /// Throws what the validator throws if it is no JSON Schema.
  explicit Schema(Json schema);

  /// Mends a quoted list, number, boolean or object, one item for a list, 5.0 for 5, and null for
  /// a member left out. Then says what is still wrong, calling the whole `name`.
  std::optional<std::string> conform(Json& value, std::string_view name) const;

 private:
  Json source_;
  std::shared_ptr<valijson::Schema> compiled_;
};

}  // namespace tine
