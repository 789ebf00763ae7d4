#include "tools/documents/terms.hpp"

#include <set>

#include "tine/phrases.hpp"
#include "tine/text.hpp"

namespace tine::tools {
namespace {

constexpr std::string_view common_words =
    " a about am an and any are as at be been but by can could d did do does for from get got had"
    " has have hello hi how i if in is it its just like ll m may me much must my need no not of on"
    " or our please s should so still t tell than thanks that the their them then there they this "
    "to"
    " ve want was we were what when where which who why will with would you your ";

constexpr std::string_view common_characters = "的了吗呢吧啊我你您他她它们是请这那么什怎";

}  // namespace

std::vector<std::string> terms_of(std::string_view text) {
  std::vector<std::string> terms;
  std::set<std::string> seen{""};
  const auto add = [&](const std::string& term) {
    if (common_words.find(' ' + term + ' ') == std::string_view::npos && seen.insert(term).second)
      terms.push_back(term);
  };
  const std::string plain = normalised(text);
  std::string_view rest = plain;
  std::string_view previous;  // A character that pairs with the next.
  for (TextWord word; !(word = first_word(rest)).text.empty(); rest = text_after(word, rest)) {
    const bool is_unspaced = word.writing == Writing::ideograph;
    const bool pairs = is_unspaced && common_characters.find(word.text) == std::string::npos;
    if (!is_unspaced) add(std::string(word.text));
    if (pairs && !previous.empty() && previous.end() == word.text.begin())
      add({previous.begin(), word.text.end()});
    previous = pairs ? word.text : std::string_view();
  }
  return terms;
}

}  // namespace tine::tools
