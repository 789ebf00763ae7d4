#pragma once

#include "shop/common.hpp"

namespace tine::shop {

/// `text` without differences of case, width and accents.
std::string fold(std::string_view text);

/// Unlike `fold`, it leaves each byte in its place.
std::string lower_ascii(std::string text);

/// What parts a token from the one before it.
enum class Gap {
  none,   ///< "XM5"
  link,   ///< "WH-1000", "10/100"
  space,  ///< "WH 1000"
  pause,  ///< A comma, a bracket, a dash between spaces, or the start of the text.
};

struct Token {
  std::string text;  ///< Folded.
  Writing writing = Writing::letters;
  Gap gap = Gap::pause;
  std::size_t begin = 0;  ///< Where it stands in the text as written, in bytes.
  std::size_t end = 0;
};

/// Splits as `split_words` does. The "+" of "S9+" becomes "plus", and the mark in 15" "inch".
std::vector<Token> tokenize(std::string_view text);

/// A folded word without its English plural ending.
std::string singular(std::string word);

/// What a folded English word shares with its near forms: "cool" for "coolers" and "cooling".
std::string stem(std::string word);

/// "Product_Name", "productName" and "product name" all give "productname".
std::string squeeze(std::string_view text);

inline constexpr std::string_view digits = "0123456789";

inline bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

inline bool is_capital(char c) {
  return c >= 'A' && c <= 'Z';
}

inline bool has_digit(std::string_view text) {
  return text.find_first_of(digits) != npos;
}

inline bool is_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of(digits) == npos;
}

/// Folded. Letters and digits part ("xm", "5"), and each Chinese or Japanese character is a word.
Texts split_words(std::string_view text);

}  // namespace tine::shop
