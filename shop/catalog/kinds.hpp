#pragma once

// What kind of product a text names.

#include "shop/catalog/terms.hpp"

namespace tine::shop {

/// The known noun that says what the product is, or null. In "printer toner for copiers" it is
/// "toner".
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

/// The English name of the kind, but the text itself if another noun follows: a "desk organizer" is
/// no desk.
std::string goal_name(std::string_view text, const Lexicon& lexicon);

/// Whether shopping for one is shopping for the other, in any known language.
bool same_goal(std::string_view a, std::string_view b, const Lexicon& lexicon);

}  // namespace tine::shop
