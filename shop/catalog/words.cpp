#include "shop/catalog/words.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include <unicode/normalizer2.h>
#include <unicode/unistr.h>

#include "tine/error.hpp"

namespace tine::shop {
namespace {

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
}

char to_lower(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

std::string fold_unicode(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  const auto* folding = icu::Normalizer2::getNFKCCasefoldInstance(status);
  const auto* decomposing = icu::Normalizer2::getNFDInstance(status);
  if (U_FAILURE(status)) throw Exception(ErrorCode::internal, "ICU's data is missing");
  const auto parts = decomposing->normalize(
      folding->normalize(icu::UnicodeString::fromUTF8(text), status), status);
  icu::UnicodeString bare;
  for (int32_t i = 0; i < parts.length(); ++i) {
    // Only Western accents go: the marks of kana and Thai tell words apart.
    if (parts[i] < 0x300 || parts[i] > 0x36F) bare.append(parts[i]);
  }
  std::string folded;
  return folding->normalize(bare, status).toUTF8String(folded);
}

/// What the marks before a word say: a gap, and perhaps a word or a decimal point of their own.
Gap read_marks(std::string_view text, std::size_t at, std::size_t end, std::vector<Token>& tokens) {
  Gap gap = tokens.empty() ? Gap::pause : Gap::none;
  while (at < end) {
    const std::string_view mark = clip_characters(text.substr(at), 1);
    const auto is_one_of = [&](std::string_view set) {
      return set.find(mark) != std::string::npos;
    };
    const std::size_t begin = std::exchange(at, at + std::max<std::size_t>(mark.size(), 1));
    const unsigned char next = at < text.size() ? text[at] : ' ';
    const bool ends_word = gap == Gap::none && (next >= 0x80 || std::isalnum(next) == 0);
    const bool follows_digits = gap == Gap::none && tokens.back().writing == Writing::digits;
    if (mark == " ") {
      gap = std::max(gap, Gap::space);
    } else if (mark == "." && follows_digits && std::isdigit(next) != 0) {
      tokens.back().text += '.';
    } else if (ends_word && is_one_of("+＋")) {
      tokens.push_back({"plus", Writing::letters, Gap::space, begin, at});
    } else if (ends_word && follows_digits && is_one_of("\"”″")) {
      tokens.push_back({"inch", Writing::letters, Gap::none, begin, at});
    } else if (is_one_of("-‐‑–－/_.")) {
      gap = gap == Gap::space && mark != "." ? Gap::pause : std::max(gap, Gap::link);
    } else {
      gap = is_one_of(",;:|()[]—，；：、。（）【】") ? Gap::pause : std::max(gap, Gap::space);
    }
  }
  return gap;
}

}  // namespace

std::string fold(std::string_view text) {
  if (!is_ascii(text)) return fold_unicode(text);
  std::string folded(text);
  std::ranges::transform(folded, folded.begin(), to_lower);
  return folded;
}

std::vector<Token> tokenize(std::string_view text) {
  std::vector<Token> tokens;
  tokens.reserve((text.size() / 4) + 2);
  for (std::size_t end = 0; end < text.size();) {
    const auto [word, writing] = first_word(text.substr(end), true);
    const auto begin = static_cast<std::size_t>(word.data() - text.data());
    Gap gap = read_marks(text, std::exchange(end, begin + word.size()), begin, tokens);
    if (word.empty()) break;
    if (gap == Gap::none && writing == tokens.back().writing && writing != Writing::ideograph) {
      tokens.back().text += fold(word);
      tokens.back().end = end;
      continue;
    }
    if (writing == Writing::ideograph ||
        (gap == Gap::none && tokens.back().writing == Writing::ideograph))
      gap = std::max(gap, Gap::space);
    tokens.push_back({fold(word), writing, gap, begin, end});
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

std::vector<std::string> split_words(std::string_view text) {
  std::vector<std::string> words;
  for (auto& token : tokenize(text)) words.push_back(std::move(token.text));
  return words;
}

}  // namespace tine::shop
