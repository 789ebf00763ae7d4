#include "shop/catalog/words.hpp"

#include <algorithm>
#include <optional>

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>
#include <unicode/uscript.h>
#include <unicode/utf8.h>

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

std::optional<Script> ascii_script(char c) {
  if (is_digit(c)) return Script::digits;
  return to_lower(c) >= 'a' && to_lower(c) <= 'z' ? std::optional(Script::letters) : std::nullopt;
}

std::optional<Script> script_of(UChar32 c) {
  if (c < 0x80) return ascii_script(static_cast<char>(c));
  if (u_isdigit(c)) return Script::digits;
  if ((U_GET_GC_MASK(c) & (U_GC_L_MASK | U_GC_M_MASK | U_GC_NL_MASK)) == 0) return std::nullopt;
  const bool unspaced = uscript_hasScript(c, USCRIPT_HAN) ||
                        uscript_hasScript(c, USCRIPT_HIRAGANA) ||
                        uscript_hasScript(c, USCRIPT_KATAKANA);
  return unspaced ? Script::ideograph : Script::letters;
}

bool is_one_of(UChar32 c, std::u32string_view set) {
  return set.find(static_cast<char32_t>(c)) != std::u32string_view::npos;
}

class Tokenizer {
 public:
  explicit Tokenizer(std::string_view text) : text_(text) { tokens_.reserve(text.size() / 4 + 2); }

  std::vector<Token> run() {
    while (end_ < text_.size()) {
      const auto c = advance();
      if (const auto script = script_of(c)) {
        add_character(c, *script);
      } else {
        add_mark(c);
      }
    }
    return std::move(tokens_);
  }

 private:
  UChar32 advance() {
    begin_ = end_;
    UChar32 c = 0;
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(text_.data());
    // NOLINTNEXTLINE(bugprone-inc-dec-in-conditions): inside ICU's macro.
    U8_NEXT_OR_FFFD(bytes, end_, text_.size(), c);
    return c;
  }

  bool touches(Script script) const { return gap_ == Gap::none && tokens_.back().script == script; }

  void start(std::string text, Script script, Gap gap) {
    tokens_.push_back({std::move(text), script, gap, begin_, end_});
    gap_ = Gap::none;
  }

  void add_character(UChar32 c, Script script) {
    const bool voices_kana = is_one_of(c, U"\u3099\u309A\uFF9E\uFF9F");
    if (!touches(script) || (script == Script::ideograph && !voices_kana)) {
      const bool at_ideograph = script == Script::ideograph || touches(Script::ideograph);
      start("", script, at_ideograph ? std::max(gap_, Gap::space) : gap_);
    }
    auto& token = tokens_.back();
    token.end = end_;
    if (c < 0x80) {
      // Most text is ASCII, so the rest of its run is taken at once.
      while (end_ < text_.size() && ascii_script(text_[end_]) == script) ++end_;
      token.end = end_;
      for (const char letter : text_.substr(begin_, end_ - begin_)) token.text += to_lower(letter);
    } else if (script == Script::ideograph) {
      token.text = fold_unicode(text_.substr(token.begin, end_ - token.begin));
    } else {
      token.text += fold_unicode(text_.substr(begin_, end_ - begin_));
    }
  }

  void add_mark(UChar32 c) {
    if (c == ' ') {
      gap_ = std::max(gap_, Gap::space);
      return;
    }
    const char next = end_ < text_.size() ? text_[end_] : ' ';
    const bool ends_word = !script_of(next);
    if (c == '.' && touches(Script::digits) && is_digit(next)) {
      tokens_.back().text += '.';
    } else if (is_one_of(c, U"+＋") && gap_ == Gap::none && ends_word) {
      start("plus", Script::letters, Gap::space);
    } else if (is_one_of(c, U"\"”″") && touches(Script::digits) && ends_word) {
      start("inch", Script::letters, Gap::none);
    } else if (is_one_of(c, U"-‐‑–－/_.")) {
      const bool is_dash = gap_ == Gap::space && c != '.';
      gap_ = is_dash ? Gap::pause : std::max(gap_, Gap::link);
    } else {
      gap_ = is_one_of(c, U",;:|()[]—，；：、。（）【】") ? Gap::pause : std::max(gap_, Gap::space);
    }
  }

  std::string_view text_;
  std::size_t begin_ = 0;  ///< Of the current character.
  std::size_t end_ = 0;
  Gap gap_ = Gap::pause;
  std::vector<Token> tokens_;
};

}  // namespace

std::string fold(std::string_view text) {
  if (!is_ascii(text)) return fold_unicode(text);
  std::string folded(text);
  std::ranges::transform(folded, folded.begin(), to_lower);
  return folded;
}

std::vector<Token> tokenize(std::string_view text) {
  return Tokenizer(text).run();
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
