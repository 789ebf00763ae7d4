#pragma once

// UTF-8 text from outside, made safe to keep and to show.

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace tine {

/// Replaces each sequence that is not UTF-8 with U+FFFD.
std::string to_utf8(std::string text);

/// The longest start of `text` that fits `max_bytes` and splits no character.
std::string_view clip(std::string_view text, std::size_t max_bytes);

/// The first `most` characters.
std::string_view clip_characters(std::string_view text, std::size_t most);

/// Strips ASCII white space from both ends.
std::string_view trim(std::string_view text);

/// Fit for a one-line message: valid, short and free of control characters.
std::string one_line(std::string_view text, std::size_t max_bytes = 300);

std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

enum class Writing { letters, digits, ideograph };

struct TextWord {
  std::string_view text;               ///< Points into the text that it was found in.
  Writing writing = Writing::letters;  ///< Of its first character.
};

/// The first run of letters and digits, or one character of Chinese or Japanese, which have no
/// spaces. With no word left it is empty, and at the text's end. `parts_digits` cuts "XM5" in two.
TextWord first_word(std::string_view text, bool parts_digits = false);

/// What follows a word of `text`.
std::string_view text_after(const TextWord& word, std::string_view text);

/// Replaces a turn's `Credentials` with "[redacted]", as the runtime does in a tool's result. It
/// finds only whole ones, so call it before text is cut short or logged.
std::string without_credentials(std::string text,
                                const std::map<std::string, std::string>& credentials);

/// XXH3-64, so it may be stored. It names content and detects damage, but no forgery.
std::uint64_t digest(std::string_view bytes, std::uint64_t seed = 0);

}  // namespace tine
