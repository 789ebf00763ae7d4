// Lays two entries' codes over each other where they agree longest, and reads what sticks out.

#include "shop/catalog/comparison.hpp"

namespace tine::shop {
namespace {

/// Characters with a digit among them that both sides have, wherever the spaces fall.
struct Overlap {
  std::size_t in_first = 0;
  std::size_t in_second = 0;
  std::size_t size = 0;
};

/// It reaches back no further than a word that both start: before that it is the name that agrees.
Overlap overlap_at(const Profile& a, std::size_t at, const Profile& b, std::size_t to) {
  const std::string_view rest = std::string_view(a.letters).substr(at);
  const auto ahead = static_cast<std::size_t>(
      std::ranges::mismatch(rest, std::string_view(b.letters).substr(to)).in1 - rest.begin());
  const auto starts_term = [](const Profile& profile, std::size_t place) {
    const Word& word = profile.word_at(place);
    return word.begin == place && (place == 0 || (&word)[-1].term != word.term);
  };
  Overlap overlap{at, to, ahead};
  for (auto& [here, there, size] = overlap;
       here > 0 && there > 0 && a.letters[here - 1] == b.letters[there - 1] &&
       !(starts_term(a, here) && starts_term(b, there));
       --here, --there)
    ++size;
  return overlap;
}

Overlap longest_overlap(const Profile& a, const Profile& b) {
  const auto is_in_code = [](const Profile& profile, std::size_t place) {
    return profile.terms[profile.word_at(place).term].role == Role::code;
  };
  Overlap longest;
  for (std::size_t at = 0; at < a.letters.size(); ++at) {
    const bool starts_number = is_digit(a.letters[at]) && (at == 0 || !is_digit(a.letters[at - 1]));
    for (std::size_t to = 0; starts_number && (to = b.letters.find(a.letters[at], to)) != npos;
         ++to) {
      if (!is_in_code(a, at) || !is_in_code(b, to)) continue;
      if (const Overlap one = overlap_at(a, at, b, to); one.size > longest.size) longest = one;
    }
  }
  return longest;
}

std::size_t word_index(const Comparison::Side& side, std::size_t place) {
  return &side.entry.profile.word_at(place) - side.entry.profile.words.data();
}

/// A word that the other side lacks, and that may be a piece of a code.
std::string_view loose_piece(const Comparison::Side& side, std::size_t at) {
  return at < side.met.size() && side.met[at] <= 0.5 && side.term(at).role <= Role::code &&
                 side.text(at).size() <= 5
             ? side.text(at)
             : "";
}

/// What a code has before `place`: the start of that word, or else a loose piece before it.
std::string_view head_before(const Comparison::Side& side, std::size_t place) {
  const std::size_t at = word_index(side, place);
  const Word& word = side.entry.profile.words[at];
  if (word.begin < place) return side.text(at).substr(0, place - word.begin);
  return word.gap == Gap::pause ? "" : loose_piece(side, at - 1);
}

std::string_view tail_after(const Comparison::Side& side, std::size_t end) {
  const std::size_t at = word_index(side, end - 1);
  return side.text(at).substr(end - side.entry.profile.words[at].begin);
}

std::string_view last_number(std::string_view text) {
  return text.substr(text.find_last_not_of(digits) + 1);
}

/// Two ways to fill one place in a code, such as "XWC" and "XWD", or "UE55" and "65".
bool are_rival_heads(std::string_view a, std::string_view b) {
  if (a.empty() || b.empty() || a.ends_with(b) || b.ends_with(a)) return false;
  if (is_digit(a.back()) || is_digit(b.back()))
    return last_number(a).size() == last_number(b).size();
  const auto [shorter, longer] = std::minmax({a.size(), b.size()});
  return a.front() == b.front() ? longer <= shorter + 2
                                : longer == shorter && (longer <= 2 || a[1] == b[1]);
}

/// "UE55NU8000" is not the "NU8000 65": the title gives apart what the code has as its start.
bool gives_other_size(std::string_view head, const Comparison::Side& other, std::size_t begin,
                      std::size_t end) {
  const std::string_view size = last_number(head);
  const Profile& profile = other.entry.profile;
  if (size.size() < 2 || profile.word_at(begin).begin != begin) return false;
  bool has_another = false;
  for (std::size_t at = 0; at < other.met.size(); ++at) {
    const std::string_view text = other.text(at);
    const std::string_view number = text.substr(0, text.find_first_not_of(digits));
    if (number == size) return false;
    const bool is_beside =
        at + 1 == word_index(other, begin) || at == word_index(other, end - 1) + 1;
    const bool is_size = number == text || other.term(at).text.starts_with("inches=");
    has_another = has_another || (is_beside && is_size && number.size() == size.size());
  }
  return has_another;
}

}  // namespace

void Comparison::compare_codes() {
  const auto [here, there, size] = longest_overlap(first.entry.profile, second.entry.profile);
  bond(Bond::common_run) = static_cast<float>(std::min<std::size_t>(size, 12)) / 4;
  if (size < 4) return;
  const std::string_view head = head_before(first, here);
  const std::string_view other_head = head_before(second, there);
  // A word before a whole code, as in "Evo WDB020", is no part of it.
  const auto starts_code = [](const Profile& profile, std::size_t place) {
    return profile.word_at(place).begin == place && !is_digit(profile.letters[place]);
  };
  const bool is_whole =
      starts_code(first.entry.profile, here) && starts_code(second.entry.profile, there);
  has_other_start_ = (!is_whole && are_rival_heads(head, other_head)) ||
                     gives_other_size(head, second, there, there + size) ||
                     gives_other_size(other_head, first, here, here + size);
  bond(Bond::other_head) = static_cast<float>(std::min(head.size(), other_head.size()));
  bond(Bond::other_tail) = static_cast<float>(
      std::min(tail_after(first, here + size).size(), tail_after(second, there + size).size()));
}

}  // namespace tine::shop
