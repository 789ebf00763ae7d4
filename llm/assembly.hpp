#pragma once

// Private to the readers of replies, so that simdjson's header is compiled for them alone.

#include <memory>
#include <optional>

#include "llm/profile.hpp"
#include "llm/simd_json.hpp"

namespace tine::llm {

namespace dom = simdjson::dom;
using Field = simdjson::simdjson_result<dom::element>;

/// Empty, null and absent all mean the same.
inline std::string_view text_of(Field field) {
  std::string_view text;
  return field.get(text) == simdjson::SUCCESS ? text : std::string_view();
}

inline std::optional<std::int64_t> number_of(Field field) {
  std::int64_t number = 0;
  return field.get(number) == simdjson::SUCCESS ? std::optional(number) : std::nullopt;
}

/// Calls `use` with each element, if `field` is an array.
template <class Use>
void each_of(Field field, const Use& use) {
  dom::array elements;
  if (field.get(elements) != simdjson::SUCCESS) return;
  for (const dom::element element : elements) use(element);
}

/// A reply so far. Each format adds its events, or its whole body, in its own way.
class Assembly {
 public:
  enum class Ending { none, complete, length, filtered, context, error };

  explicit Assembly(const UsageFields& fields) : fields_(fields) {}
  Assembly(const Assembly&) = delete;
  Assembly& operator=(const Assembly&) = delete;
  virtual ~Assembly() = default;

  virtual void add(dom::element event) = 0;
  /// Completes `message`, once no event is left.
  virtual void close() {}

  Usage usage() const;

  Message message;
  Ending ending = Ending::none;
  bool is_over = false;     ///< The stream has said so.
  bool has_output = false;  ///< The first token has come, of any kind.

 protected:
  /// Counts are running totals, so they overwrite.
  void add_usage(Field counts);

  /// Moves the waiting reasoning blocks to the next call, or to the message if no part of it has
  /// come.
  void keep_blocks(Json& blocks, std::string_view name, ToolCall* call);

 private:
  const UsageFields& fields_;
  std::optional<std::int64_t> input_, output_, total_, cached_, cache_write_;
};

std::unique_ptr<Assembly> chat_assembly(const UsageFields& fields);
std::unique_ptr<Assembly> responses_assembly(const UsageFields& fields);
std::unique_ptr<Assembly> anthropic_assembly(const UsageFields& fields);

}  // namespace tine::llm
