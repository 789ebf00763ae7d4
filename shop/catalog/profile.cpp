#include "shop/catalog/profile.hpp"

namespace tine::shop {
namespace {

/// A path such as "Computers > Printers" ends in its narrowest kind. "Mixer Accessories" holds
/// accessories, where "Phones & Accessories" and "Clothing > Accessories" tell nothing.
const Kind* shelf_of(std::string_view path, const Lexicon& lexicon) {
  const Reading reading(path, lexicon);
  const Kind* last = nullptr;
  for (const Term& term : reading.terms) {
    if (term.role != Role::kind) continue;
    const bool follows_its_product =
        term.first_token > 0 && (&term)[-1].role == Role::kind &&
        reading.tokens[term.first_token].begin == reading.tokens[term.first_token - 1].end + 1;
    last = term.text != "accessory" || follows_its_product ? term.kind : nullptr;
  }
  return last;
}

/// That of a product line, as in "Apple iPad 2". After another maker's name, as in "Techshell
/// MacBook", the line is what the product fits.
const Kind* kind_of_line(std::span<const Term> terms) {
  const auto line = find_if(terms, &Term::kind);
  if (line == terms.end() || line->clause != Clause::own) return nullptr;
  return any_of(terms.begin(), line, may_be_noun) && line[-1].role != Role::brand ? nullptr
                                                                                  : line->kind;
}

std::string leading_name(std::span<const Term> terms) {
  const Term* first = first_that(terms, [](const Term& term) {
    return term.role != Role::filler && term.role != Role::condition &&
           (term.role != Role::word || term.writing != Writing::ideograph);
  });
  const bool is_name = first && (first->role == Role::word || first->role == Role::brand);
  return is_name ? first->text : "";
}

void add_words(Profile& profile, Reading reading) {
  for (Term& term : reading.terms) {
    for (std::uint32_t at = term.first_token; at < term.first_token + term.token_count; ++at) {
      Token& token = reading.tokens[at];
      const auto place = static_cast<std::uint32_t>(profile.letters.size());
      if (at == term.first_token || (term.role == Role::code && token.gap != Gap::none))
        profile.words.push_back(
            {place, place, static_cast<std::uint32_t>(profile.terms.size()), token.gap});
      std::erase(token.text, '.');
      profile.words.back().end = (profile.letters += token.text).size();
    }
    profile.terms.push_back(std::move(term));
  }
}

}  // namespace

Profile::Profile(const Item& item, const Lexicon& lexicon) {
  shelf = shelf_of(item.category, lexicon);
  add_words(*this, {item.title, lexicon});
  title_terms = terms.size();
  brand = leading_name(terms);
  std::size_t brand_terms = 0;
  for (auto field : {&Item::model, &Item::brand, &Item::material, &Item::color, &Item::size}) {
    if ((item.*field).empty()) continue;
    const std::size_t before = terms.size();
    add_words(*this, {item.*field, lexicon});
    if (field != &Item::brand) continue;
    const auto makers = std::span(terms).subspan(before);
    brand = leading_name(makers);
    if (makers.size() > 1 && makers.size() < title_terms &&
        std::ranges::equal(makers, title().first(makers.size()), {}, &Term::text, &Term::text))
      brand_terms = makers.size();
  }
  has_known_brand =
      any_of(terms, [&](auto& term) { return term.role == Role::brand && term.text == brand; });
  // "Cables To Go" makes hubs too.
  const Term* head = head_noun(title().subspan(brand_terms));
  // On a shelf of fridges, "Tarnby Stand Kühlschrank" starts with no noun of ours.
  const bool is_misread = shelf != nullptr && title_terms > 2 && head == &terms[1] &&
                          terms[2].role == Role::word && !terms[2].after_pause &&
                          !contains(terms, Clause::fits, &Term::clause);
  kind = head != nullptr && !is_misread ? head->kind : shelf;
  if (kind == nullptr) kind = kind_of_line(title().subspan(brand_terms));
}

const Word& Profile::word_at(std::size_t place) const {
  return *std::ranges::upper_bound(words, place, {}, &Word::end);
}

const Term* Profile::find(const Term& term) const {
  const std::string& text = term.text;
  const Term* same = first_that(terms, [&](const Term& own) {
    return own.means_same(term) || (term.role == Role::kind && own.kind != nullptr &&
                                    (own.kind == term.kind || own.kind->family == term.kind));
  });
  if (same != nullptr || text.empty()) return same;
  for (std::size_t at = 0; (at = letters.find(text, at)) != npos; ++at) {
    const Word& first = word_at(at);
    const bool starts = first.begin == at || (term.role == Role::code && text.size() >= 3 &&
                                              is_digit(letters[at - 1]) != is_digit(text[0]));
    if (starts && word_at(at + text.size() - 1).end == at + text.size()) return &terms[first.term];
  }
  return nullptr;
}

bool Profile::is_a(const Kind& wanted) const {
  if (kind == nullptr) return false;
  if (wanted.name == "accessory") return kind->is_accessory;
  if (related(*kind, wanted)) return true;
  return (wanted.is_accessory || !kind->is_accessory) && shelf && related(*shelf, wanted);
}

Terms Profile::naming_terms() const {
  const auto those = [this](Role role) {
    return filtered(title(), [&](auto& term) { return term.role == role && term.text != brand; });
  };
  return those(those(Role::code).empty() ? Role::word : Role::code);
}

}  // namespace tine::shop
