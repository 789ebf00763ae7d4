#include "prompts/words.hpp"

#include <algorithm>

#include <boost/algorithm/string/case_conv.hpp>

#include "tine/text.hpp"

namespace tine::prompts {

Words words_of(std::string_view text) {
  Words words;
  for (TextWord word; !(word = first_word(text)).text.empty(); text = text_after(word, text))
    words.insert(boost::to_lower_copy(std::string(word.text), std::locale::classic()));
  return words;
}

double overlap(const Words& a, const Words& b) {
  const auto shared = static_cast<double>(
      std::ranges::count_if(a, [&](const std::string& word) { return b.contains(word); }));
  return shared == 0 ? 0 : shared / (static_cast<double>(a.size() + b.size()) - shared);
}

double similarity(std::string_view a, std::string_view b) {
  return overlap(words_of(a), words_of(b));
}

}  // namespace tine::prompts
