#pragma once

// Code builds and reads messages by their parts. Only `render` turns those into the text that a
// model reads, and only `parts_in` goes the other way.

#include <string>
#include <string_view>
#include <vector>

#include "tine/parts.hpp"

namespace tine {

/// A result stays JSON, so a note on it is this member.
inline constexpr std::string_view note_key = "runtime_notice";

Part text_part(std::string words);
Part fact_part(std::string_view name, Value value);
Part result_part(std::string json);
/// It holds no '<' afterwards, so the last tag of a message is always a fact's.
Part note_part(std::string_view words);

Message user_message(std::vector<Part> parts);
Message tool_message(std::string call_id, std::string tool, std::string json,
                     bool is_error = false);

/// A result that is a string, with that string for its content. Any other stays as it is.
Message as_plain_text(Message result);
bool is_plain_text(const Message& message);
/// Of such a result that came as text.
Part plain_text_part(std::string_view content);

Message with_note(Message result, std::string_view words);

/// Takes those members out of what the model reads of a result or of the cards.
Message with_hidden(Message message, const std::vector<std::string>& members);

/// Sets `content` from the parts.
void render(Message& message);

/// Of a message that came as text: from a trace, a wire or the user's code.
std::vector<Part> parts_in(const Message& message);

/// Whether `parts_in` would give its parts back.
bool text_holds_parts(const Message& message);

inline bool is_fact(const Part& part, std::string_view name) {
  return part.kind == Part::Kind::fact && part.name == name;
}

inline bool has_hidden(const Part& part) {
  return !part.whole->is_null();
}

/// "" if it has none.
std::string user_words(const Message& request);

}  // namespace tine
