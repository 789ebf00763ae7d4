// Which words of two entries stand for each other.

#include "shop/catalog/comparison.hpp"

namespace tine::shop {
namespace {

using Side = Comparison::Side;
using std::ranges::mismatch;

void join(Side& own, std::size_t at, Side& other, std::size_t to, float degree) {
  if (degree > own.met[at]) std::tie(own.met[at], own.partners[at]) = std::pair(degree, to);
  if (degree > other.met[to]) std::tie(other.met[to], other.partners[to]) = std::pair(degree, at);
}

/// Joins each word, or two in a row, to the words that spell the same. A word of one or two
/// characters could be anything, and counts only beside its neighbour.
void match_spellings(Side& own, Side& other) {
  const std::vector<Word>& words = own.profile.words;
  const std::string& there = other.profile.letters;
  for (std::size_t first = 0; first < words.size(); ++first) {
    for (std::size_t last = first; last < std::min(first + 2, words.size()); ++last) {
      const auto text = slice(own.profile.letters, words[first].begin, words[last].end);
      const float strength = text.size() > 2 || (has_digit(text) && !is_number(text)) ? 1 : 0.5;
      for (std::size_t at = 0; !text.empty() && (at = there.find(text, at)) != npos; ++at) {
        std::size_t to = other.word_at(at);
        const std::size_t end = other.word_at(at + text.size() - 1);
        if (other.profile.words[to].begin != at || other.profile.words[end].end != at + text.size())
          continue;
        join(own, last, other, end, strength);
        for (; to <= end; ++to) join(own, first, other, to, strength);
      }
    }
  }
}

/// "3200MHz" and "3200", "128GB" and "128G".
bool gives_same_number(const Side& side, std::size_t at, std::string_view word) {
  const std::string_view measure = side.text(at);
  const std::size_t figures = measure.find_first_not_of(digits);
  return side.term(at).role == Role::measure && figures > 1 && figures < measure.size() - 1 &&
         word.size() >= figures && measure.starts_with(word);
}

/// By meaning or by stem.
void match_loosely(Side& own, std::size_t at, Side& other) {
  const Term& term = own.term(at);
  const std::string_view text = own.text(at);
  for (std::size_t to = 0; to < other.met.size(); ++to) {
    const auto shared = mismatch(text, other.text(to)).in1 - text.begin();
    if (term.means_same(other.term(to)) && (term.role != Role::word || text.size() > 2)) {
      join(own, at, other, to, 1);
    } else if (term.role == Role::word && shared >= 4 && shared + 2 >= std::ssize(text) &&
               !own.is_lettered_code(at) && !other.is_lettered_code(to)) {
      join(own, at, other, to, 0.8F);
    } else if (other.term(to).text == term.as_numeral() ||
               gives_same_number(own, at, other.text(to))) {
      join(own, at, other, to, 0.9F);
    }
  }
  if (term.role == Role::word && text.size() >= 5 && contains(other.profile.letters, text))
    own.met[at] = std::max(own.met[at], 0.8F);
}

bool abbreviates(std::string_view short_form, std::string_view word) {
  if (short_form.empty() || !word.starts_with(short_form.front())) return false;
  for (const char c : word) short_form.remove_prefix(short_form.starts_with(c) ? 1 : 0);
  return short_form.empty();
}

/// Its place among the profile's letters, or npos, and its size. It starts neither inside a number
/// nor inside a word that is no code: "IP6" is not in "Flip 6".
std::pair<std::size_t, std::size_t> longest_start_of(std::string_view code, const Profile& there) {
  const std::string& letters = there.letters;
  for (auto start = code; start.size() >= 3 && start.size() + 4 >= code.size() && has_digit(start);
       start.remove_suffix(1)) {
    for (std::size_t at = 0; (at = letters.find(start, at)) != npos; ++at) {
      const Word& word = there.word_at(at);
      if (word.begin == at || (is_digit(start[0]) ? !is_digit(letters[at - 1])
                                                  : there.terms[word.term].role == Role::code))
        return {at, start.size()};
    }
  }
  return {npos, 0};
}

/// Characters with a digit among them that both sides have, wherever the spaces fall.
struct Overlap {
  std::array<std::size_t, 2> starts{};
  std::size_t size = 0;
};

/// It reaches back no further than a word that both start: before that it is the name that agrees.
Overlap longest_overlap(const Profile& a, const Profile& b) {
  const auto is_in_code = [](const Profile& profile, std::size_t place) {
    return profile.terms[profile.word_at(place).term].role == Role::code;
  };
  Overlap longest;
  for (std::size_t at = 0; (at = a.letters.find_first_of(digits, at)) != npos; ++at) {
    for (std::size_t to = 0; is_in_code(a, at) && (to = b.letters.find(a.letters[at], to)) != npos;
         ++to) {
      std::size_t here = at;
      std::size_t there = to;
      while (here > 0 && there > 0 && a.letters[here - 1] == b.letters[there - 1] &&
             (a.word_at(here).begin != here || b.word_at(there).begin != there ||
              a.word_at(here).gap == Gap::link))
        std::tie(here, there) = std::pair(here - 1, there - 1);
      const auto rest = slice(a.letters, here, npos);
      const auto size = mismatch(rest, slice(b.letters, there, npos)).in1 - rest.begin();
      if (is_in_code(b, to) && std::cmp_greater(size, longest.size))
        longest = {{here, there}, static_cast<std::size_t>(size)};
    }
  }
  return longest;
}

/// What a code has before `place`: the start of that word, or else a short word before it that the
/// other side lacks.
std::string_view head_before(const Comparison::Side& side, std::size_t place) {
  const std::size_t at = side.word_at(place);
  const Word& word = side.profile.words[at];
  if (word.begin < place) return slice(side.profile.letters, word.begin, place);
  const bool is_piece = word.gap != Gap::pause && at > 0 && side.met[at - 1] <= 0.5 &&
                        side.term(at - 1).role <= Role::code && side.text(at - 1).size() <= 5;
  return is_piece ? side.text(at - 1) : "";
}

std::string_view last_number(std::string_view text) {
  return text.substr(text.find_last_not_of(digits) + 1);
}

/// Two ways to fill one place in a code, such as "XWC" and "XWD", or "UE55" and "65".
bool are_rival_heads(std::string_view a, std::string_view b) {
  if (a.ends_with(b) || b.ends_with(a)) return false;
  if (is_digit(a.back()) || is_digit(b.back()))
    return last_number(a).size() == last_number(b).size();
  const auto [shorter, longer] = std::minmax({a.size(), b.size()});
  return a[0] == b[0] ? longer <= shorter + 2 : longer == shorter && (longer <= 2 || a[1] == b[1]);
}

}  // namespace

/// A long title may end in a part number with no digit, which few other items have.
bool Comparison::Side::is_lettered_code(std::size_t at) const {
  static const Pattern consonants("[bcdfgjklmnpqrstvwxz]{3}");
  return at > 3 && profile.words[at].term + 1 == profile.title_terms &&
         term(at).role == Role::word && !is_number(text(at - 1)) && entry.rarities[at] > 0.7 &&
         consonants.occurs_in(text(at));
}

void Comparison::align() {
  match_spellings(first, second);
  match_spellings(second, first);
  for (const auto& [own, other] : {std::tie(first, second), std::tie(second, first)}) {
    for (std::size_t at = 0; at < own.met.size(); ++at) {
      if (own.met[at] < 1 && own.term(at).role != Role::code) match_loosely(own, at, other);
      if (own.met[at] == 0 && own.term(at).role == Role::code) match_code(own, at, other);
    }
  }
}

/// Looks for the longest start of a code that the other side has, and weighs what follows in each.
void Comparison::match_code(Side& own, std::size_t at, Side& other) {
  const Profile& there = other.profile;
  const std::string_view code = own.text(at);
  const auto [place, size] = longest_start_of(code, there);
  if (place == npos || gives_same_number(other, other.word_at(place), code)) return;
  // The words around it may belong to the same code: "BWC 61452 S" in "BWC61452SUK".
  std::size_t from = at;
  std::size_t start = place;
  while (from > 0 && there.word_at(start).begin < start &&
         slice(there.letters, 0, start).ends_with(own.text(from - 1)))
    start -= own.text(--from).size();
  // A bare number turns up in many a code.
  if (size < 5 && (is_number(code.substr(0, size)) ? 0 : 4) + there.word_at(start).begin < start)
    return;
  const std::size_t partner = other.word_at(place + size - 1);
  const std::string own_ending(code.substr(size));
  std::string ending(slice(there.letters, place + size, there.words[partner].end));
  std::size_t to = at;
  while (own_ending.empty() && to + 1 < own.met.size() && ending.starts_with(own.text(to + 1)))
    ending.erase(0, own.text(++to).size());
  const std::size_t stem_size = std::max(own.term(at).text.size() - own_ending.size(),
                                         there.words[partner].end - start - ending.size());
  raise_to(bond(Bond::near_code), static_cast<float>(std::min<std::size_t>(stem_size, 12)) / 4);

  // "B", "BK" and "BLK" abbreviate the "black" of a title. The "W" of a white, wireless printer
  // could be either.
  const auto is_color = [&](const std::string& text, const Side& side) {
    const auto is_short_for = [&](Role role) {
      return any_of(side.profile.terms,
                    [&](auto& term) { return term.role == role && abbreviates(text, term.text); });
    };
    return (is_short_for(Role::color) && (text != "w" || !is_short_for(Role::attribute))) ||
           (text.size() > 1 && lexicon_.lists("colors", text));
  };
  // The A52s is no silver A52.
  const auto is_harmless = [&](const std::string& text) {
    return text.empty() || (stem_size >= 5 && (lexicon_.is_region_ending(text) ||
                                               is_color(text, own) || is_color(text, other)));
  };
  // "SL" and "SIL", "W" and "WH", or "B" and "BU".
  const std::string letters(slice(code, code.find_last_of(digits, size - 1) + 1, size));
  const auto [brief, full] = std::minmax({letters + ending, letters + own_ending},
                                         [](auto& a, auto& b) { return a.size() < b.size(); });
  const bool ends_in_color = full.size() > 2 && brief.size() + 1 == full.size() &&
                             lexicon_.lists("colors", full.substr(full.size() - 2));
  const bool is_one =
      abbreviates(brief, full) &&
      (ends_in_color || lexicon_.lists("colors", full) || lexicon_.is_region_ending(full));
  const bool are_colors = is_color(own_ending, own) && is_color(ending, other);
  if (are_colors && !is_one) contradiction = reason::other_variant;
  const bool is_same = is_one || (is_harmless(own_ending) && is_harmless(ending));
  const std::string extra = own_ending + ending;
  if (is_same) {
    if (!extra.empty()) own[Trace::harmless_ending] = 1;
  } else if (own_ending.empty() || ending.empty()) {
    Side& longer = ending.empty() ? own : other;
    const Trace lack = extra.size() == 1 ? Trace::lacks_letter : Trace::lacks_letters;
    longer[has_digit(extra) ? Trace::lacks_digits : lack] = 1;
    longer.telling.push_back(ending.empty() ? code : other.text(partner));
  } else {
    bond(has_digit(extra) ? Bond::other_digits : Bond::other_ending) = 1;
    return;
  }
  for (auto one = from; one <= to; ++one) join(own, one, other, partner, is_same ? 0.9F : 0.7F);
}

void Comparison::compare_starts() {
  const auto [starts, size] = longest_overlap(first.profile, second.profile);
  bond(Bond::common_run) = static_cast<float>(std::min<std::size_t>(size, 12)) / 4;
  if (size < 4) return;
  const std::array sides{&first, &second};
  const std::array heads{head_before(first, starts[0]), head_before(second, starts[1])};
  bond(Bond::other_head) = static_cast<float>(std::min(heads[0].size(), heads[1].size()));
  bool is_inside = is_digit(first.profile.letters[starts[0]]);
  for (const int at : {0, 1}) {
    if (sides[at]->profile.word_at(starts[at]).begin == starts[at]) continue;
    is_inside = true;
    // A title may give apart what "UE55NU8000" has as its start: "NU8000 55 inch", or else "65".
    const Side& other = *sides[1 - at];
    const std::string_view number = last_number(heads[at]);
    if (!number.empty() && contains(other.profile.letters, number)) continue;
    if (heads[1 - at].empty()) (*sides[at])[Trace::lacks_start] = 1;
    const auto is_size = [&](const Word& word) {
      const std::string_view text = other.profile.text_of(word);
      return other.profile.terms[word.term].text.starts_with("length=")
                 ? is_number(text.substr(0, number.size()))
                 : is_number(text) && text.size() == number.size();
    };
    if (number.size() > 1 && any_of(other.profile.words, is_size))
      contradiction = reason::other_model;
  }
  // A word before a whole code, as in "Evo WDB020", is no part of it.
  if (is_inside && are_rival_heads(heads[0], heads[1])) contradiction = reason::other_model;
}

}  // namespace tine::shop
