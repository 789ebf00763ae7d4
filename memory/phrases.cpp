#include "memory/phrases.hpp"

#include "tine/text.hpp"

namespace tine::memory {

std::string redacted(std::string_view text, std::span<const std::string> keywords) {
  std::string kept;
  for (const std::string_view clause : clauses_of(text)) {
    if (!mentions(clause, keywords)) kept += clause;
  }
  return std::string(trim(kept));
}

bool asks_to_forget(std::string_view text) {
  static const std::vector<std::string> words{
      "forget", "erase",   "delete",  "remove",  "clear",     "remember", "remembering",
      "memory", "忘",      "删",      "记",      "清除",      "削除",     "olvida",
      "oublie", "oubliez", "vergiss", "esqueça", "dimentica", "забудь",   "잊어"};
  return mentions(text, words);
}

}  // namespace tine::memory
