#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include <nlohmann/json.hpp>

namespace tine {

using Json = nlohmann::json;

/// Immutable JSON that is shared by reference, so that agents pass it on without copying it and
/// a trace stores it once. It is null by default.
class Value {
 public:
  Value() = default;
  explicit Value(Json json);

  const Json& operator*() const;
  const Json* operator->() const { return &**this; }

  /// Compact JSON. If it was made from a `Json` its keys are sorted, so equal values have equal
  /// text.
  const std::string& text() const;

 private:
  struct Content;
  friend Value unparsed_value(std::string text);
  friend Value value_sharing(std::shared_ptr<const std::string> text);

  std::shared_ptr<const Content> content_;
};

}  // namespace tine
