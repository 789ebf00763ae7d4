#pragma once

// JSON from a model, a file or a server, read without exceptions.

#include <optional>
#include <string>
#include <string_view>

#include "tine/json.hpp"

namespace tine {

/// Parses text from outside. Empty if it is malformed or nests too deeply.
std::optional<Json> parse_json(std::string_view text);

/// The JSON object in a reply, also inside a code fence or a sentence. Null for prose.
Json find_json_object(std::string_view reply);

/// Prints compact JSON. Bytes that are not UTF-8 become U+FFFD.
std::string dump_json(const Json& json);

/// The member `key`, or null if it is missing or `object` is no object.
const Json& member(const Json& object, std::string_view key);

/// The string member `key`, or "" if there is none.
std::string text_member(const Json& object, std::string_view key);

}  // namespace tine
