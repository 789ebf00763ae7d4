// Lays two entries' codes over each other where they agree longest, and compares how they start.

#include "shop/catalog/comparison.hpp"

namespace tine::shop {
namespace {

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
      for (; here > 0 && there > 0 && a.letters[here - 1] == b.letters[there - 1] &&
             (a.word_at(here).begin != here || b.word_at(there).begin != there ||
              a.word_at(here).gap == Gap::link);
           --here)
        --there;
      const auto rest = slice(a.letters, here, npos);
      const auto size =
          std::ranges::mismatch(rest, slice(b.letters, there, npos)).in1 - rest.begin();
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
