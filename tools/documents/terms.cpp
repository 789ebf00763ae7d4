#include "tools/documents/terms.hpp"

#include <set>

#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include "tine/phrases.hpp"

namespace tine::tools {
namespace {

constexpr std::string_view common_words =
    " a about am an and any are as at be been but by can could d did do does for from get got had"
    " has have hello hi how i if in is it its just like ll m may me much must my need no not of on"
    " or our please s should so still t tell than thanks that the their them then there they this "
    "to"
    " ve want was we were what when where which who why will with would you your ";

constexpr std::string_view common_characters = "的了吗呢吧啊我你您他她它们是请这那么什怎";

bool is_unspaced(UChar32 character) {
  return u_hasBinaryProperty(character, UCHAR_IDEOGRAPHIC) != 0 ||
         (character >= 0x3040 && character <= 0x30FF);
}

}  // namespace

std::vector<std::string> terms_of(std::string_view text) {
  std::vector<std::string> terms;
  std::set<std::string> seen{""};
  const auto add = [&](const std::string& term) {
    if (common_words.find(' ' + term + ' ') == std::string_view::npos && seen.insert(term).second)
      terms.push_back(term);
  };
  const std::string plain = normalised(text) + ' ';
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(plain.data());
  std::string word;
  std::string previous;
  for (std::size_t offset = 0; offset < plain.size();) {
    const std::size_t start = offset;
    UChar32 character = 0;
    U8_NEXT(bytes, offset, plain.size(), character);  // NOLINT(bugprone-*): ICU's macro
    const std::string letter = plain.substr(start, offset - start);
    const bool pairs =
        is_unspaced(character) && common_characters.find(letter) == std::string::npos;
    if (pairs && !previous.empty()) add(previous + letter);
    previous = pairs ? letter : "";
    if (!is_unspaced(character) && (u_isalnum(character) != 0 || u_isUAlphabetic(character) != 0)) {
      word += letter;
    } else {
      add(std::exchange(word, ""));
    }
  }
  return terms;
}

}  // namespace tine::tools
