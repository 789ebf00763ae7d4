#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "files/file_report.hpp"
#include "tine/json.hpp"

namespace tine {

bool is_json(std::string_view text);

/// Whether a file's only object, with these keys at any depth, is a row and no wrapper around the
/// rows. `has_list` says that it has a list with a name such as "items".
using IsRow = std::function<bool(const std::vector<std::string>& keys, bool has_list)>;

/// Calls `use` with each value, and its line, of JSON Lines, of an array, or of the arrays in an
/// object. One that cannot be read is null. Only one at a time is kept in memory.
void each_json_object(std::string_view text, const IsRow& is_row, FileReport& report,
                      const std::function<void(Json, std::size_t)>& use);

}  // namespace tine
