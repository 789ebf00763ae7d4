#pragma once

// Tags carry the runtime's own facts inside user messages. Nothing from outside may open or
// close one, so every '<' that could start a tag is escaped.

#include <string>
#include <string_view>

#include "tine/parts.hpp"
#include "tine/stand_in.hpp"

namespace tine {

/// Escapes JSON text in JSON's own way, so that it still parses to the same value.
std::string escape_tags_in_json(std::string json);

/// Undoes `escape_tags_in_text`.
std::string unescape_tags_in_text(std::string_view text);

/// <name>json</name>
std::string tagged(std::string_view name, std::string json);

bool starts_with_tag(std::string_view text);

}  // namespace tine
