#pragma once

#include <string>
#include <string_view>

namespace tine::shop {

/// Markdown as plain text of plain width. Lists and headings keep their marks, and each cell of a
/// table that holds a number becomes an item of a list, after its row's labels and its column's
/// name.
std::string without_markup(std::string_view markdown);

}  // namespace tine::shop
