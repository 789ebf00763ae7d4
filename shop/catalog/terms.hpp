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
using Terms = std::vector<Term>;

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
  Terms terms;
};

/// The known noun that says what the product is, or null: "toner" in "printer toner for copiers".
const Term* head_noun(std::span<const Term> terms);

/// The terms that follow `term` in its phrase, up to a pause, a "for" or a "with".
std::span<const Term> rest_of_phrase(std::span<const Term> terms, const Term& term);

/// Whether the term is a known noun, or a word that could be an unknown one.
bool may_be_noun(const Term& term);

/// The kind of the head noun, or null.
const Kind* kind_named(std::string_view text, const Lexicon& lexicon);

/// Its usual English name, or "".
std::string english_category(std::string_view text, const Lexicon& lexicon);

/// The head noun as written, or "". "Case for a phone" gives "Case".
std::string category_in(std::string_view text, const Lexicon& lexicon);

/// The kind's English name, or the text if another noun follows: a "desk organizer" is no desk.
std::string goal_name(std::string_view text, const Lexicon& lexicon);

/// Whether shopping for one is shopping for the other, in any known language.
bool same_goal(std::string_view a, std::string_view b, const Lexicon& lexicon);

}  // namespace tine::shop
