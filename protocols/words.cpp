#include <optional>

#include <unicode/uchar.h>
#include <unicode/uscript.h>
#include <unicode/utf8.h>

#include "tine/text.hpp"

namespace tine {
namespace {

/// Moves `at` past the character.
UChar32 read_character(std::string_view text, std::size_t& at) {
  UChar32 c = 0;
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  // NOLINTNEXTLINE(bugprone-inc-dec-in-conditions): inside ICU's macro.
  U8_NEXT_OR_FFFD(bytes, at, text.size(), c);
  return c;
}

std::optional<Writing> writing_of(UChar32 c) {
  if (c < 0x80) {
    if (c >= '0' && c <= '9') return Writing::digits;
    const bool is_letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    return is_letter ? std::optional(Writing::letters) : std::nullopt;
  }
  if (u_isdigit(c) != 0) return Writing::digits;
  if ((U_GET_GC_MASK(c) & (U_GC_L_MASK | U_GC_M_MASK | U_GC_NL_MASK)) == 0) return std::nullopt;
  const bool is_unspaced = uscript_hasScript(c, USCRIPT_HAN) != 0 ||
                           uscript_hasScript(c, USCRIPT_HIRAGANA) != 0 ||
                           uscript_hasScript(c, USCRIPT_KATAKANA) != 0;
  return is_unspaced ? Writing::ideograph : Writing::letters;
}

bool goes_on(Writing word, UChar32 next, bool parts_digits) {
  constexpr std::u32string_view voicing_marks = U"\u3099\u309A\uFF9E\uFF9F";
  if (word == Writing::ideograph)
    return voicing_marks.find(static_cast<char32_t>(next)) != std::u32string_view::npos;
  const std::optional<Writing> writing = writing_of(next);
  return writing == word || (!parts_digits && writing && writing != Writing::ideograph);
}

}  // namespace

TextWord first_word(std::string_view text, bool parts_digits) {
  for (std::size_t end = 0; end < text.size();) {
    const std::size_t begin = end;
    const std::optional<Writing> writing = writing_of(read_character(text, end));
    if (!writing) continue;
    for (std::size_t next = end;
         next < text.size() && goes_on(*writing, read_character(text, next), parts_digits);)
      end = next;
    return {text.substr(begin, end - begin), *writing};
  }
  return {text.substr(text.size())};
}

std::string_view text_after(const TextWord& word, std::string_view text) {
  return {word.text.end(), text.end()};
}

}  // namespace tine
