#pragma once

#include "shop/catalog/lexicon.hpp"

namespace tine::shop {

/// The part of a title in which a term stands.
enum class Clause {
  own,     ///< About the product itself.
  fits,    ///< After "for": about another product.
  extras,  ///< After "with".
};

/// A word, known phrase, model code or measure.
struct Term {
  /// One spelling for all that mean the same: "hl4570cdw", "headphones", "bytes=64".
  std::string text;
  Role role = Role::word;
  Clause clause = Clause::own;
  const Kind* kind = nullptr;
  Writing writing = Writing::letters;  ///< Of the first token.
  bool is_vague = false;
  bool is_denied = false;  ///< "No sugar", "sugar-free".
  bool after_pause = false;
  double amount = 0;  ///< Of a measure.
  std::uint32_t first_token = 0;
  std::uint32_t token_count = 1;

  /// Such as "the" or "for", which says nothing of a product.
  bool is_function_word() const { return role >= Role::fits; }
  /// "2" for "II", and "" for most.
  std::string_view as_numeral() const {
    return text == "ii" ? "2" : text == "iii" ? "3" : text == "iv" ? "4" : "";
  }
  bool is_short_number() const { return text.size() <= 2 && is_number(text); }

  /// Whether both give a colour, say, or both an amount of bytes.
  bool answers_same_question(const Term& other) const;

  /// Shops round measures: 23.8 inches are 24.
  bool means_same(const Term& other) const;

  /// One spelling for its near wordings too, and another if it is denied.
  std::string gist() const {
    return (is_denied ? "no " : "") + (role == Role::word ? stem(text) : text);
  }
};

/// A text as tokens and as terms. Every token belongs to one term.
struct Reading {
  Reading(std::string_view text, const Lexicon& lexicon);

  /// Where the term stands in the text, in bytes.
  std::size_t begin_of(const Term& term) const { return tokens[term.first_token].begin; }
  std::size_t end_of(const Term& term) const {
    return tokens[term.first_token + term.token_count - 1].end;
  }
  std::string_view written(const Term& term, std::string_view text) const {
    return text.substr(begin_of(term), end_of(term) - begin_of(term));
  }

  std::vector<Token> tokens;  ///< With words parted from the numbers they touch: "iPhone14Pro".
  std::vector<Term> terms;
};

}  // namespace tine::shop
