#include "protocols/text.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include <fmt/format.h>
#include <unicode/utf8.h>

namespace tine {
namespace {

/// Reads the character at `offset` and moves past it. Negative for a malformed sequence.
UChar32 next_character(std::string_view text, std::size_t& offset) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  UChar32 character = 0;
  U8_NEXT(bytes, offset, text.size(), character);  // NOLINT(bugprone-*): ICU's macro
  return character;
}

bool is_obeyed(UChar32 c) {
  return (c < 0x20 && c != '\n') || (c >= 0x7f && c < 0xa0) || (c >= 0x202a && c <= 0x202e) ||
         (c >= 0x2066 && c <= 0x2069);
}

template <class Predicate>
std::string replace_characters(std::string_view text, Predicate unwanted, std::string_view with) {
  std::string out;
  for (std::size_t offset = 0; offset < text.size();) {
    const std::size_t start = offset;
    const UChar32 character = next_character(text, offset);
    out += unwanted(character) ? with : text.substr(start, offset - start);
  }
  return out;
}

}  // namespace

bool is_utf8(std::string_view text) {
  constexpr std::uint64_t high_bits = 0x8080808080808080;
  for (std::size_t offset = 0; offset < text.size();) {
    // Most text is ASCII, which passes eight bytes at a time.
    std::uint64_t word = high_bits;
    if (text.size() - offset >= sizeof word) std::memcpy(&word, text.data() + offset, sizeof word);
    if ((word & high_bits) == 0) {
      offset += sizeof word;
    } else if (static_cast<unsigned char>(text[offset]) < 0x80) {
      ++offset;
    } else if (next_character(text, offset) < 0) {
      return false;
    }
  }
  return true;
}

std::string to_utf8(std::string text) {
  if (is_utf8(text)) return text;
  return replace_characters(text, [](UChar32 c) { return c < 0; }, "\uFFFD");
}

std::string_view clip(std::string_view text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) return text;
  while (max_bytes > 0 && U8_IS_TRAIL(text[max_bytes])) --max_bytes;
  return text.substr(0, max_bytes);
}

std::string_view clip_characters(std::string_view text, std::size_t most) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!U8_IS_TRAIL(text[at]) && most-- == 0) return text.substr(0, at);
  }
  return text;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n\f\v";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string one_line(std::string_view text, std::size_t max_bytes) {
  text = trim(text);
  std::string line = printable(clip(text, max_bytes));
  std::ranges::replace(line, '\n', ' ');
  return text.size() > max_bytes ? line + "…" : line;
}

std::string printable(std::string_view text) {
  return replace_characters(text, is_obeyed, " ");
}

std::string with_controls_escaped(std::string_view text) {
  std::string out;
  for (std::size_t offset = 0; offset < text.size();) {
    const std::size_t start = offset;
    const UChar32 character = next_character(text, offset);
    if (character > 0 && character != '\t' && is_obeyed(character)) {
      out += fmt::format("\\u{:04x}", character);
    } else {
      out += text.substr(start, offset - start);
    }
  }
  return out;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string out;
  for (std::size_t at = 0; !from.empty() && (at = text.find(from)) != std::string_view::npos;) {
    out.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return out.append(text);
}

}  // namespace tine
