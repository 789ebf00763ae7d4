#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tine/json.hpp"

namespace tine {

/// Copying and printing JSON recurse, so outside text may not nest deeper than this.
inline constexpr int max_json_depth = 64;

/// Parses text from outside. Empty if it is malformed or nests too deeply.
std::optional<Json> parse_json(std::string_view text);

/// Keeps JSON text as it is, and parses it only if someone reads the value.
Value unparsed_value(std::string text);

/// The reply if it is JSON; else each object and list in it, fenced or not, in order.
std::vector<Json> json_in(std::string_view reply);

/// The JSON object in a reply, also inside a code fence or a sentence. Null for prose.
Json find_json_object(std::string_view reply);

/// Prints compact JSON. Bytes that are not UTF-8 become U+FFFD.
std::string dump_json(const Json& json);

/// Appends `text`, which is valid UTF-8, as a quoted JSON string.
void append_json_string(std::string& out, std::string_view text);

/// Drops all members but those at these paths, such as "orders.status", looking through arrays and
/// into JSON that comes as text.
void keep_fields(Json& json, const std::vector<std::string>& paths);

/// A JSON Schema whose references still hold once it stands at `pointer` within another.
Json moved_schema(Json schema, std::string_view pointer);

/// The member `key`, or null if it is missing or `object` is no object.
const Json& member(const Json& object, std::string_view key);

/// The string member `key`, or "" if there is none.
std::string text_member(const Json& object, std::string_view key);

}  // namespace tine
