// Which words of two entries stand for each other.

#include "shop/catalog/comparison.hpp"

namespace tine::shop {
namespace {

using Side = Comparison::Side;

void join(Side& own, std::size_t at, Side& other, const Word& partner, float strength) {
  const auto place = static_cast<std::size_t>(&partner - other.entry.profile.words.data());
  if (strength > own.met[at])
    std::tie(own.met[at], own.partners[at]) = std::pair(strength, &partner);
  if (strength > other.met[place])
    std::tie(other.met[place], other.partners[place]) =
        std::pair(strength, &own.entry.profile.words[at]);
}

bool abbreviates(std::string_view short_form, std::string_view word) {
  if (short_form.empty() || !word.starts_with(short_form.front())) return false;
  for (const char c : word) short_form.remove_prefix(short_form.starts_with(c) ? 1 : 0);
  return short_form.empty();
}

/// "b", "bk" and "blk" abbreviate "black". The "W" of a white, wireless printer could be either.
bool abbreviates_a_color(std::string_view ending, const Profile& profile) {
  const auto stands_for = [&](Role role) {
    return any_of(profile.terms, [&](const Term& term) {
      return term.role == role && abbreviates(ending, term.text);
    });
  };
  return stands_for(Role::color) && (ending != "w" || !stands_for(Role::attribute));
}

/// Inside a number, or inside a word that is no code: "IP6" is not in "Flip 6".
bool starts_midway(const Profile& profile, std::size_t place) {
  const Word& word = profile.word_at(place);
  return word.begin != place &&
         (is_digit(profile.letters[place]) ? is_digit(profile.letters[place - 1])
                                           : profile.terms[word.term].role != Role::code);
}

/// "3200MHz" and "3200", "128GB" and "128G".
bool gives_same_number(std::string_view measure, std::string_view word) {
  const std::string_view number = measure.substr(0, measure.find_first_not_of(digits));
  return number.size() > 1 && measure.size() > number.size() + 1 && word.starts_with(number) &&
         measure.starts_with(word);
}

/// Its place among the profile's letters, or npos, and its size.
std::pair<std::size_t, std::size_t> longest_start_of(std::string_view code, const Profile& there) {
  for (std::size_t size = code.size();
       size >= 3 && size + 4 >= code.size() && has_digit(code.substr(0, size)); --size) {
    std::size_t place = there.letters.find(code.substr(0, size));
    while (place != npos && starts_midway(there, place))
      place = there.letters.find(code.substr(0, size), place + 1);
    if (place != npos) return {place, size};
  }
  return {npos, 0};
}

/// "SL" and "SIL", or "W" and "WH", at the end of two codes with that stem.
bool are_one_color(std::string_view stem, const std::string& ending,
                   const std::string& other_ending, const Profile& here, const Profile& there,
                   const Lexicon& lexicon) {
  const std::string letters(stem.substr(stem.find_last_of(digits) + 1));
  const auto [shorter, full] =
      std::minmax({letters + ending, letters + other_ending},
                  [](const auto& a, const auto& b) { return a.size() < b.size(); });
  const std::string tail =
      shorter.size() + 1 == full.size() && full.size() > 1 ? full.substr(full.size() - 2) : full;
  return abbreviates(shorter, full) &&
         (lexicon.is_color_ending(full) || abbreviates_a_color(tail, here) ||
          abbreviates_a_color(tail, there));
}

}  // namespace

/// -1 for any other word.
int roman_value(std::string_view word) {
  return word == "ii" ? 2 : word == "iii" ? 3 : word == "iv" ? 4 : -1;
}

/// Long enough to name one product without further words.
bool is_key(const Term& term, const Lexicon& lexicon) {
  return term.role == Role::code && term.text.size() >= 5 && !lexicon.is_standard(term.text);
}

/// A long title may end in a part number with no digit, which few other items have.
bool Comparison::Side::is_lettered_code(std::size_t at) const {
  const Profile& profile = entry.profile;
  const std::string_view word = text(at);
  const auto is_consonant = [](char c, bool /*wanted*/) {
    return contains("bcdfgjklmnpqrstvwxz", c);
  };
  return at > 3 && profile.words[at].term + 1 == profile.title_terms &&
         term(at).role == Role::word && !is_number(text(at - 1)) && entry.rarities[at] > 0.7 &&
         word.size() >= 5 && !std::ranges::search_n(word, 3, true, is_consonant).empty();
}

/// Joins each word, or two in a row, to the words that spell the same. A word of one or two
/// characters could be anything, and counts only beside its neighbour.
void Comparison::match_spellings(Side& own, Side& other) {
  const Profile& here = own.entry.profile;
  const Profile& there = other.entry.profile;
  for (std::size_t first = 0; first < here.words.size(); ++first) {
    for (std::size_t last = first; last < std::min(first + 2, here.words.size()); ++last) {
      const auto text = slice(here.letters, here.words[first].begin, here.words[last].end);
      const float strength = text.size() > 2 || (has_digit(text) && !is_number(text)) ? 1 : 0.5;
      for (std::size_t at = 0; !text.empty() && (at = there.letters.find(text, at)) != npos; ++at) {
        const Word* begin = &there.word_at(at);
        const Word* end = &there.word_at(at + text.size() - 1);
        if (begin->begin != at || end->end != at + text.size()) continue;
        join(own, last, other, *end, strength);
        for (; begin <= end; ++begin) join(own, first, other, *begin, strength);
      }
    }
  }
}

/// By meaning, by stem, or as a code with another ending.
void Comparison::match_loosely(Side& own, Side& other) {
  const Profile& there = other.entry.profile;
  for (std::size_t at = 0; at < own.met.size(); ++at) {
    const Term& term = own.term(at);
    const std::string_view text = own.text(at);
    if (own.met[at] == 1 || term.is_function_word()) continue;
    if (term.role == Role::code) {
      const auto is_its_number = [&](const Word& word) {
        return there.terms[word.term].role == Role::measure &&
               gives_same_number(there.text_of(word), text);
      };
      if (own.met[at] == 0 && text.size() >= 3 && none_of(there.words, is_its_number))
        match_code(own, at, other);
      continue;
    }
    for (const Word& word : there.words) {
      const Term& theirs = there.terms[word.term];
      const auto shared = std::ranges::mismatch(text, there.text_of(word)).in1 - text.begin();
      if (term.means_same(theirs) && (term.role != Role::word || text.size() > 2)) {
        join(own, at, other, word, 1);
      } else if ((term.role == Role::word && shared >= 4 && shared + 2 >= std::ssize(text)) ||
                 (term.role == Role::kind && theirs.kind != nullptr &&
                  related(*term.kind, *theirs.kind))) {
        join(own, at, other, word, 0.8F);
      } else if ((term.role == Role::variant &&
                  theirs.text == std::to_string(roman_value(term.text))) ||
                 (term.role == Role::measure && !term.answers_same_question(theirs) &&
                  gives_same_number(text, there.text_of(word)))) {
        join(own, at, other, word, 0.9F);
      }
    }
    if (term.role == Role::word && text.size() >= 5 && contains(there.letters, text))
      raise_to(own.met[at], 0.8F);
    // The "5600G" need not be grams.
    if (term.role == Role::measure && own.met[at] == 0 && text.size() > 4 &&
        is_digit(text[text.size() - 2]))
      match_code(own, at, other);
  }
}

/// Looks for the longest start of a code that the other side has, and weighs what follows in each.
void Comparison::match_code(Side& own, std::size_t at, Side& other) {
  const Profile& here = own.entry.profile;
  const Profile& there = other.entry.profile;
  const std::string_view code = own.text(at);
  const auto found = longest_start_of(code, there);
  const std::size_t place = found.first;
  const std::size_t size = found.second;
  if (place == npos) return;
  // The words around it may belong to the same code: "BWC 61452 S" in "BWC61452SUK".
  std::size_t from = at;
  std::size_t start = place;
  while (from > 0 && there.word_at(start).begin < start &&
         slice(there.letters, 0, start).ends_with(own.text(from - 1)))
    start -= own.text(--from).size();
  // A bare number turns up in many a code.
  if (size < 5 && (is_number(code.substr(0, size)) ? 0 : 4) + there.word_at(start).begin < start)
    return;
  const Word& partner = there.word_at(place + size - 1);
  const std::string own_ending(code.substr(size));
  std::string ending = there.letters.substr(place + size, partner.end - place - size);
  std::size_t to = at;
  while (own_ending.empty() && to + 1 < own.met.size() && !ending.empty() &&
         ending.starts_with(own.text(to + 1)))
    ending.erase(0, own.text(++to).size());
  const std::size_t stem_size =
      std::max((own.term(at).role == Role::code ? own.term(at).text.size() : code.size()) -
                   own_ending.size(),
               partner.end - start - ending.size());
  if (!own_ending.empty() && other.met[&partner - there.words.data()] == 1 && !ending.empty())
    return;
  const auto join_all = [&](float strength) {
    for (std::size_t word = from; word <= to; ++word) join(own, word, other, partner, strength);
    // "NU7100" leaves out the start of "UE55NU7100", which the title may give apart: "55 inch".
    const std::string_view left_out =
        slice(there.letters, 0, start).substr(there.word_at(start).begin);
    const std::size_t digit = left_out.find_first_of(digits);
    if (left_out.empty()) return;
    const bool is_apart = digit != npos && contains(here.letters, left_out.substr(digit));
    (is_apart ? own[Trace::inside_code] : other[Trace::lacks_start]) = 1;
    has_other_variant_ =
        has_other_variant_ || (digit != npos && !is_apart && contains(here.letters, "inch"));
  };
  const auto is_color = [&](const std::string& text, const Profile& profile) {
    return abbreviates_a_color(text, profile) ||
           (text.size() > 1 && index_.lexicon().is_color_ending(text));
  };
  // The A52s is no silver A52.
  const auto is_harmless = [&](const std::string& text) {
    return text.empty() || (stem_size >= 5 && (index_.lexicon().is_region_ending(text) ||
                                               is_color(text, here) || is_color(text, there)));
  };
  const bool are_other_colors = is_color(own_ending, here) && is_color(ending, there);
  raise_to(bond(Bond::near_code), static_cast<float>(std::min<std::size_t>(stem_size, 12)) / 4);
  const bool is_one_color =
      are_one_color(code.substr(0, size), own_ending, ending, here, there, index_.lexicon());
  if (is_one_color || (is_harmless(own_ending) && is_harmless(ending) && !are_other_colors)) {
    if (own_ending != ending) own[Trace::harmless_ending] = 1;
    return join_all(0.9F);
  }
  if (own_ending.empty() || ending.empty()) {
    const std::string extra = own_ending + ending;
    (ending.empty() ? own : other)[has_digit(extra)    ? Trace::lacks_digits
                                   : extra.size() == 1 ? Trace::lacks_letter
                                                       : Trace::lacks_letters] = 1;
    (ending.empty() ? own : other)
        .telling.push_back(ending.empty() ? code : there.text_of(partner));
    return join_all(0.7F);
  }
  bond(has_digit(own_ending + ending) ? Bond::other_digits : Bond::other_ending) = 1;
  has_other_variant_ = has_other_variant_ || are_other_colors;
}

/// Whether each has a long code that the other lacks, and the two differ only in their last
/// letters, which are not two ways to write a colour or a market: "FX820R" and "FX820/P".
bool Comparison::end_otherwise() const {
  const auto& [a, b] = std::tie(first, second);
  const Lexicon& lexicon = index_.lexicon();
  const auto own_codes = [&](const Side& own, const Side& other) {
    std::set<std::string_view> codes;
    for (std::size_t at = 0; at < own.met.size(); ++at) {
      const Term& term = own.term(at);
      if ((is_key(term, lexicon) || own.is_lettered_code(at)) &&
          !contains(other.entry.profile.letters, term.text))
        codes.insert(term.text);
    }
    return codes;
  };
  for (const std::string_view one : own_codes(a, b)) {
    for (const std::string_view other : own_codes(b, a)) {
      const auto shared =
          static_cast<std::size_t>(std::ranges::mismatch(one, other).in1 - one.begin());
      const auto is_ending = [&](std::string_view rest) {
        return !rest.empty() && rest.size() <= 3 && !has_digit(rest) &&
               (rest.size() == 1 || !lexicon.is_region_ending(std::string(rest)));
      };
      const std::string_view letters =
          one.substr(0, shared).substr(one.substr(0, shared).find_last_of(digits) + 1);
      if (shared >= 5 && is_ending(one.substr(shared)) && is_ending(other.substr(shared)) &&
          !abbreviates_a_color(letters, a.entry.profile) &&
          !abbreviates_a_color(letters, b.entry.profile) && !abbreviates(one, other) &&
          !abbreviates(other, one))
        return true;
    }
  }
  return false;
}

}  // namespace tine::shop
