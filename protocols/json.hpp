#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tine/json_text.hpp"

namespace tine {

/// Copying and printing JSON recurse, so outside text may not nest deeper than this.
inline constexpr int max_json_depth = 64;

/// Keeps JSON text as it is, and parses it only if someone reads the value.
Value unparsed_value(std::string text);
/// The same, without a copy of the text.
Value value_sharing(std::shared_ptr<const std::string> text);

/// The reply if it is JSON; else each object and list in it, fenced or not, in order.
std::vector<Json> json_in(std::string_view reply);

/// Appends `text`, which is valid UTF-8, as a quoted JSON string.
void append_json_string(std::string& out, std::string_view text);

/// Drops all members but those at these paths, such as "orders.status", looking through arrays and
/// into JSON that comes as text.
void keep_fields(Json& json, const std::vector<std::string>& paths);

/// A JSON Schema whose references still hold once it stands at `pointer` within another.
Json moved_schema(Json schema, std::string_view pointer);

}  // namespace tine
