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

std::optional<Script> script_of(UChar32 c) {
  if (c < 0x80) {
    if (c >= '0' && c <= '9') return Script::digits;
    const bool is_letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    return is_letter ? std::optional(Script::letters) : std::nullopt;
  }
  if (u_isdigit(c) != 0) return Script::digits;
  if ((U_GET_GC_MASK(c) & (U_GC_L_MASK | U_GC_M_MASK | U_GC_NL_MASK)) == 0) return std::nullopt;
  const bool is_unspaced = uscript_hasScript(c, USCRIPT_HAN) != 0 ||
                           uscript_hasScript(c, USCRIPT_HIRAGANA) != 0 ||
                           uscript_hasScript(c, USCRIPT_KATAKANA) != 0;
  return is_unspaced ? Script::ideograph : Script::letters;
}

bool goes_on(Script word, UChar32 next, bool parts_digits) {
  constexpr std::u32string_view voicing_marks = U"\u3099\u309A\uFF9E\uFF9F";
  if (word == Script::ideograph)
    return voicing_marks.find(static_cast<char32_t>(next)) != std::u32string_view::npos;
  const std::optional<Script> script = script_of(next);
  return script == word || (!parts_digits && script && script != Script::ideograph);
}

}  // namespace

TextWord first_word(std::string_view text, bool parts_digits) {
  for (std::size_t end = 0; end < text.size();) {
    const std::size_t begin = end;
    const std::optional<Script> script = script_of(read_character(text, end));
    if (!script) continue;
    for (std::size_t next = end;
         next < text.size() && goes_on(*script, read_character(text, next), parts_digits);)
      end = next;
    return {text.substr(begin, end - begin), *script};
  }
  return {text.substr(text.size())};
}

std::string_view text_after(const TextWord& word, std::string_view text) {
  return {word.text.end(), text.end()};
}

}  // namespace tine
