#pragma once

#include <string>
#include <string_view>

#include "tine/text.hpp"

namespace tine {

bool is_utf8(std::string_view text);

/// Replaces the characters that a terminal would obey with spaces: controls other than line breaks,
/// and those that override the direction of writing.
std::string printable(std::string_view text);

/// Writes them as \u009b and the like, but for tabs. JSON keeps its meaning.
std::string with_controls_escaped(std::string_view text);

}  // namespace tine
