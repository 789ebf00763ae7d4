#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace tine {

bool is_utf8(std::string_view text);

/// Replaces each sequence that is not UTF-8 with U+FFFD.
std::string to_utf8(std::string text);

/// The longest start of `text` that fits `max_bytes` and splits no character.
std::string_view clip(std::string_view text, std::size_t max_bytes);

/// Strips ASCII white space from both ends.
std::string_view trim(std::string_view text);

/// Outside text made fit for a one-line message: valid, short and free of control characters.
std::string one_line(std::string_view text, std::size_t max_bytes = 300);

/// Replaces the characters that a terminal would obey with spaces: controls other than line breaks,
/// and those that override the direction of writing.
std::string printable(std::string_view text);

/// Writes them as \u009b and the like, but for tabs. JSON keeps its meaning.
std::string with_controls_escaped(std::string_view text);

std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

}  // namespace tine
