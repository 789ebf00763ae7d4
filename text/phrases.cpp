#include "tine/phrases.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include <unicode/normalizer2.h>

#include "tine/error.hpp"
#include "tine/text.hpp"

namespace tine {
namespace {

constexpr auto npos = std::string_view::npos;

const std::vector<std::string>& for_now_words() {
  static const std::vector<std::string> words{
      "today",         "tonight",   "this time",    "this once",     "for now",    "right now",
      "at the moment", "this week", "this weekend", "this purchase", "this order", "this trip",
      "for this one",  "这次",      "這次",         "这回",          "本次",       "此次",
      "这一次",        "今天",      "今晚",         "今日",          "暂时",       "这周",
      "这单",          "今回"};
  return words;
}

bool is_word_byte(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 && static_cast<unsigned char>(c) < 0x80;
}

bool ends_sentence(std::string_view clause) {
  clause = trim(clause);
  return !clause.ends_with(',') && !clause.ends_with("，");
}

/// "just for today" belongs to the clause before it.
bool is_afterthought(std::string_view clause) {
  static const std::vector<std::string> limiting{"only", "just", "只", "仅"};
  if (mentions(clause, limiting) && mentions(clause, for_now_words())) return true;
  constexpr std::size_t most_bytes = 28;
  return trim(clause).size() <= most_bytes &&
         std::ranges::any_of(for_now_words(), [&](const std::string& word) {
           const std::size_t at = find_word(clause, word);
           constexpr std::size_t trailing_bytes = 7;  // " only." or a full stop.
           return at != npos && clause.size() - at - word.size() < trailing_bytes;
         });
}

}  // namespace

std::string normalised(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* folding = icu::Normalizer2::getNFKCCasefoldInstance(status);
  std::string out;
  icu::StringByteSink<std::string> sink(&out);
  if (U_SUCCESS(status)) {
    folding->normalizeUTF8(0, {text.data(), static_cast<std::int32_t>(text.size())}, sink, nullptr,
                           status);
  }
  if (U_FAILURE(status)) throw Exception(ErrorCode::internal, u_errorName(status));
  return replace_all(out, "’", "'");
}

std::size_t find_word(std::string_view text, std::string_view word, std::size_t from) {
  for (std::size_t at = word.empty() ? npos : text.find(word, from); at != npos;
       at = text.find(word, at + 1)) {
    std::string_view rest = text.substr(at + word.size());
    if (rest.starts_with('s')) rest.remove_prefix(1);
    const bool starts = !is_word_byte(word.front()) || at == 0 || !is_word_byte(text[at - 1]);
    const bool ends = !is_word_byte(word.back()) || rest.empty() || !is_word_byte(rest.front());
    if (starts && ends) return at;
  }
  return npos;
}

bool mentions(std::string_view text, std::span<const std::string> keywords) {
  const std::string plain = normalised(text);
  return std::ranges::any_of(
      keywords, [&](const std::string& word) { return find_word(plain, word) != npos; });
}

std::vector<std::string_view> clauses_of(std::string_view text) {
  static constexpr std::array<std::string_view, 11> marks{",",  ".",  ";",  "!",  "?", "\n",
                                                          "，", "。", "；", "！", "？"};
  std::vector<std::string_view> parts;
  std::size_t start = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto* mark = std::ranges::find_if(
        marks, [&](auto candidate) { return text.substr(at).starts_with(candidate); });
    if (mark == marks.end()) continue;
    const std::size_t end = at + mark->size();
    const bool within_figure = at > 0 && end < text.size() && (*mark == "," || *mark == ".") &&
                               std::isdigit(static_cast<unsigned char>(text[at - 1])) != 0 &&
                               std::isdigit(static_cast<unsigned char>(text[end])) != 0;
    if (within_figure) continue;
    parts.push_back(text.substr(start, end - start));
    start = end;
  }
  if (start < text.size()) parts.push_back(text.substr(start));
  return parts;
}

bool is_for_now(std::string_view message, std::string_view quote,
                std::span<const std::string> keywords) {
  if (mentions(quote, for_now_words())) return true;
  const std::string text = normalised(message);
  const std::string quoted = normalised(quote);
  const std::size_t quote_start = text.find(quoted);
  const std::vector<std::string_view> parts = clauses_of(text);
  bool carried = false;  // "Today, keep it simple, I want blue."
  for (std::size_t i = 0, start = 0; i < parts.size(); start += parts[i++].size()) {
    const bool marked =
        mentions(parts[i], for_now_words()) || (carried && !sounds_lasting(parts[i]));
    const bool sentence_goes_on = !ends_sentence(parts[i]) && i + 1 < parts.size();
    const bool in_quote =
        start < quote_start + quoted.size() && start + parts[i].size() > quote_start;
    if (in_quote && mentions(parts[i], keywords) && !marked &&
        !(sentence_goes_on && is_afterthought(parts[i + 1]))) {
      return false;
    }
    carried = marked && sentence_goes_on;
  }
  return true;
}

bool sounds_lasting(std::string_view text) {
  static const std::vector<std::string> words{
      "always",  "never",     "ever", "usually", "in general", "from now on", "any more",
      "anymore", "no longer", "一直", "总是",    "从来",       "从不",        "一向",
      "向来",    "永远",      "以后", "再也",    "平时",       "不再"};
  return mentions(text, words);
}

bool tells_of_a_change(std::string_view text) {
  static const std::vector<std::string> words{"now",     "instead", "no longer", "any more",
                                              "anymore", "moved",   "changed",   "actually",
                                              "现在",    "改",      "不再",      "搬"};
  return mentions(text, words);
}

}  // namespace tine
