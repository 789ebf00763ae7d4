#include "prompts/words.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

namespace tine::prompts {

Words words_of(std::string_view text) {
  Words words;
  std::string word;
  for (std::size_t at = 0; at <= text.size(); ++at) {
    const unsigned char byte = at < text.size() ? text[at] : ' ';
    if (byte < 0xE0 && (byte >= 0x80 || std::isalnum(byte) != 0)) {
      word += static_cast<char>(std::tolower(byte));
      continue;
    }
    if (!word.empty()) words.insert(std::exchange(word, ""));
    if (byte < 0xE0) continue;
    words.emplace(text.substr(at, 3));
    at = std::min(at + 2, text.size() - 1);
  }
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
