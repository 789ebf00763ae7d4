#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tine/json.hpp"

namespace tine {

enum class Role { user, assistant, tool };

struct ToolCall {
  std::string id;
  std::string name;
  std::string arguments;  ///< JSON text, as the model wrote it.
  std::string opaque;     ///< A JSON object of provider fields to send back unchanged, or "".
};

/// One piece of a message. More kinds may be added.
struct Part {
  enum class Kind {
    text,    ///< The user's words, as a string.
    fact,    ///< JSON that the model reads in a tag of that `name`, such as an executor's demand.
    result,  ///< What a tool returned.
    note,    ///< The runtime's words to the model, as a string.
  };

  Kind kind = Kind::text;
  std::string name;
  Value value;
  Value whole;  ///< `value` with the `Application::hidden_members` that it had; or null.
};

struct Message {
  Role role = Role::assistant;
  std::string content;          ///< What the model reads or wrote.
  std::vector<ToolCall> calls;  ///< Of an assistant message.
  std::string call_id;          ///< Of a tool message: the call that it answers.
  std::string tool;             ///< Of a tool message: the tool that was called.
  /// Of a tool message. Also marks a reply that was sent back, and the user message that says why.
  bool is_error = false;
  std::string opaque;  ///< A JSON object of provider fields to send back unchanged, or "".
  /// What `content` is made of. A `History` fills them in for a user's or a tool's message.
  std::vector<Part> parts;
};

/// The messages that follow the shared prefix: an immutable list, copied by reference.
class History {
 public:
  History() = default;

  [[nodiscard]] History with(Message message) const;

  bool empty() const { return !last_; }
  std::size_t size() const;
  const Message& back() const;
  History without_last() const;

  /// The messages from position `first` on, oldest first. Valid as long as this history.
  std::vector<const Message*> messages(std::size_t first = 0) const;

  /// Equal for histories with equal messages; 0 when empty.
  std::uint64_t digest() const;

 private:
  struct Node;
  std::shared_ptr<const Node> last_;
};

struct Usage {
  std::int64_t model_calls = 0;
  std::int64_t input_tokens = 0;  ///< Includes the cached ones.
  std::int64_t cached_tokens = 0;
  std::int64_t output_tokens = 0;
  std::int64_t cache_write_tokens = 0;     ///< Part of the input.
  std::int64_t uncounted_calls = 0;        ///< Replies that gave no token counts.
  std::int64_t uncounted_cache_calls = 0;  ///< Replies that gave counts, but none of cached tokens.
  std::optional<double> cost;              ///< Empty without prices.
};

}  // namespace tine
