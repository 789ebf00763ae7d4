#include "shop/catalog/words.hpp"

#include <unicode/normalizer2.h>

namespace tine::shop {
namespace {

/// What the marks before a word say: a gap, and perhaps a word or a decimal point of their own.
Gap read_marks(std::string_view text, std::size_t at, std::size_t end, std::vector<Token>& tokens) {
  Gap gap = tokens.empty() ? Gap::pause : Gap::none;
  while (at < end) {
    const std::string_view mark = clip_characters(text.substr(at), 1);
    const std::size_t begin = std::exchange(at, at + std::max<std::size_t>(mark.size(), 1));
    const unsigned char next = at < text.size() ? text[at] : ' ';
    const bool ends_word = gap == Gap::none && (next >= 0x80 || std::isalnum(next) == 0);
    const bool follows_digits = gap == Gap::none && tokens.back().writing == Writing::digits;
    if (mark == " ") {
      gap = std::max(gap, Gap::space);
    } else if (mark == "." && follows_digits && std::isdigit(next) != 0) {
      tokens.back().text += '.';
    } else if (ends_word && contains("+＋", mark)) {
      tokens.push_back({"plus", Writing::letters, Gap::space, begin, at});
    } else if (ends_word && follows_digits && contains("\"”″", mark)) {
      tokens.push_back({"inch", Writing::letters, Gap::none, begin, at});
    } else if (contains("-‐‑–－/_.", mark)) {
      gap = gap == Gap::space && mark != "." ? Gap::pause : std::max(gap, Gap::link);
    } else {
      gap = contains(",;:|()[]—，；：、。（）【】", mark) ? Gap::pause : std::max(gap, Gap::space);
    }
  }
  return gap;
}

}  // namespace

std::string lower_ascii(std::string text) {
  for (char& c : text) c = is_capital(c) ? static_cast<char>(c - 'A' + 'a') : c;
  return text;
}

std::string fold(std::string_view text) {
  if (all_of(text, [](unsigned char c) { return c < 0x80; })) return lower_ascii(std::string(text));
  UErrorCode status = U_ZERO_ERROR;
  const auto* folding = icu::Normalizer2::getNFKCCasefoldInstance(status);
  const auto* decomposing = icu::Normalizer2::getNFDInstance(status);
  if (U_FAILURE(status)) fail(ErrorCode::internal, "ICU's data is missing");
  auto parts = decomposing->normalize(
      folding->normalize(icu::UnicodeString::fromUTF8(text), status), status);
  // Only Western accents go: the marks of kana and Thai tell words apart.
  for (int32_t at = parts.length(); at-- > 0;) {
    if (parts[at] >= 0x300 && parts[at] <= 0x36F) parts.remove(at, 1);
  }
  std::string folded;
  return folding->normalize(parts, status).toUTF8String(folded);
}

std::vector<Token> tokenize(std::string_view text) {
  std::vector<Token> tokens;
  tokens.reserve((text.size() / 4) + 2);
  for (std::size_t end = 0; end < text.size();) {
    const auto [word, writing] = first_word(text.substr(end), true);
    const auto begin = static_cast<std::size_t>(word.data() - text.data());
    Gap gap = read_marks(text, std::exchange(end, begin + word.size()), begin, tokens);
    if (word.empty()) break;
    std::string folded = fold(word);
    if (folded.empty()) continue;  // A stray accent, or an emoji's selector.
    if (gap == Gap::none && writing == tokens.back().writing && writing != Writing::ideograph) {
      tokens.back().text += folded;
      tokens.back().end = end;
      continue;
    }
    if (writing == Writing::ideograph ||
        (gap == Gap::none && tokens.back().writing == Writing::ideograph))
      gap = std::max(gap, Gap::space);
    tokens.push_back({std::move(folded), writing, gap, begin, end});
  }
  return tokens;
}

std::string singular(std::string word) {
  const auto ends_with = [&](auto... endings) { return (word.ends_with(endings) || ...); };
  if (word.size() <= 3 || word.back() != 's' || ends_with("ss", "us", "is")) return word;
  if (word.size() > 4 && ends_with("ies")) return word.replace(word.size() - 3, 3, "y");
  word.erase(word.size() - (ends_with("sses", "xes", "ches", "shes") ? 2 : 1));
  return word;
}

std::string stem(std::string word) {
  constexpr std::size_t shortest = 4;
  word = singular(std::move(word));
  for (const std::string_view ending : {"ing", "er", "ed", "e"}) {
    if (word.size() < shortest + ending.size() || !word.ends_with(ending)) continue;
    word.erase(word.size() - ending.size());
    break;
  }
  if (word.size() > shortest && word.back() >= 'a' && word.back() == word[word.size() - 2])
    word.pop_back();
  return word;
}

std::string squeeze(std::string_view text) {
  std::string squeezed;
  for (const Token& token : tokenize(text)) squeezed += token.text;
  return squeezed;
}

Texts split_words(std::string_view text) {
  return mapped(tokenize(text), &Token::text);
}

}  // namespace tine::shop
