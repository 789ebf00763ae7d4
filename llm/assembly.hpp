#pragma once

// Private to the readers of replies, so that simdjson's header is compiled for them alone.

#include <memory>
#include <optional>

#include "llm/profile.hpp"
#include "llm/simd_json.hpp"

namespace tine::llm {

namespace dom = simdjson::dom;
using Field = simdjson::simdjson_result<dom::element>;

inline bool is_absent(Field field) {
  return field.error() != simdjson::SUCCESS || field.is_null();
}

/// Also one that comes as text, or with a point.
std::optional<std::int64_t> number_of(Field field);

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

  /// What the last event did, beyond things that it would make no difference to do again.
  struct Changes {
    int count = 0;
    std::string* target = nullptr;  ///< If one was to append one of the event's strings to this.
    std::string_view piece;
  };

  Changes changes;
  Message message;
  Ending ending = Ending::none;
  bool is_over = false;     ///< The stream has said so.
  bool has_output = false;  ///< The first token has come, of any kind.
  std::string odd_reason;   ///< Why it ended, if that is no known way.
  std::string misfit;       ///< The first known field that came in a type which cannot be read.

 protected:
  // Null and absent mean empty. A value of another type never does: it becomes the `misfit`.

  std::string_view text_of(Field field) {
    std::string_view text;
    if (field.get(text) != simdjson::SUCCESS) refuse(field);
    return text;
  }

  /// An id may be a number, and arguments may be the JSON itself.
  std::string json_text_of(Field field) {
    if (field.is_string() || is_absent(field)) return std::string(text_of(field));
    return simdjson::minify(field.value());
  }

  bool is_object(Field field) {
    if (!field.is_object()) refuse(field);
    return field.is_object();
  }

  /// Calls `use` with each object of a list, or with one that stands alone.
  template <class Use>
  void each_of(Field field, const Use& use) {
    dom::array elements;
    if (field.get(elements) != simdjson::SUCCESS) {
      if (is_object(field)) use(field.value());
      return;
    }
    for (const dom::element element : elements) {
      if (is_object(dom::element(element))) use(element);
    }
  }

  void append_piece(std::string& target, Field field) {
    const std::string_view piece = text_of(field);
    if (piece.empty()) return;
    target += piece;
    changes = {changes.count + 1, &target, piece};
  }

  /// Likewise, but it also takes what `json_text_of` does.
  void append_json_piece(std::string& target, Field field) {
    if (field.is_string() || is_absent(field)) return append_piece(target, field);
    target += json_text_of(field);
    ++changes.count;
  }

  /// Text, or a list of parts of which those that are no reasoning hold text.
  void add_content(Field content);

  void refuse(Field field) {
    if (!is_absent(field) && misfit.empty()) misfit = simdjson::minify(field.value());
  }

  /// Any reason that `known` lacks is an error.
  void end_for(std::string_view reason,
               std::initializer_list<std::pair<std::string_view, Ending>> known);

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
