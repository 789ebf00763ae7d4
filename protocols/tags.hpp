#pragma once

// Tags carry the runtime's own facts inside user messages. Nothing from outside may open or
// close one, so every '<' that could start a tag is escaped.

#include <optional>
#include <string>
#include <string_view>

#include "tine/json.hpp"

namespace tine {

inline constexpr std::string_view demand_tag = "demand";
inline constexpr std::string_view shown_items_tag = "shown_items";

/// Escapes JSON text in JSON's own way, so that it still parses to the same value.
std::string escape_tags_in_json(std::string json);

/// Escapes plain text with &lt;.
std::string escape_tags_in_text(std::string_view text);

/// Undoes `escape_tags_in_text`.
std::string unescape_tags_in_text(std::string_view text);

/// <name>json</name>
std::string tagged(std::string_view name, std::string json);

/// These two read a message as a model does, for those that play one. Other code reads its parts.
/// The JSON in the first tag of that name.
std::optional<Json> read_tag(std::string_view message, std::string_view name);

bool starts_with_tag(std::string_view text);

/// What the user wrote, from a message that starts with any number of tags, one a line.
std::string words_after_tags(std::string_view message);

}  // namespace tine
