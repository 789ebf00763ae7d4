#include "shop/catalog/comparison.hpp"

namespace tine::shop {
namespace {

using Side = Comparison::Side;

/// Whether each has a term of that role that answers one question, and that the other lacks.
bool disagree(const Side& a, const Side& b, Role role) {
  for (std::size_t at = 0; at < a.met.size(); ++at) {
    const Term& one = a.term(at);
    for (std::size_t to = 0; one.role == role && a.met[at] < 0.9F && to < b.met.size(); ++to) {
      const Term& other = b.term(to);
      // 8 GB of memory say nothing against 256 GB of storage.
      const auto [less, more] = std::minmax(one.amount, other.amount);
      if (b.met[to] < 0.9F && one.answers_same_question(other) && more <= 10 * less) return true;
    }
  }
  return false;
}

/// Men's and women's, box and tray.
bool choose_otherwise(const Profile& a, const Profile& b, const Lexicon& lexicon) {
  std::map<std::string_view, std::array<std::set<std::string_view>, 2>> answers;
  for (const Profile* profile : {&a, &b}) {
    for (const Term& term : profile->terms) {
      if (const Choice* choice = lexicon.choice(term.text))
        answers[choice->question][profile == &a ? 0 : 1].insert(choice->answer);
    }
  }
  return any_of(std::views::values(answers), [](const auto& given) {
    return given[0].size() == 1 && given[1].size() == 1 && given[0] != given[1];
  });
}

/// Long enough to name one product without further words.
bool is_key(const Term& term, const Lexicon& lexicon) {
  return term.role == Role::code && term.text.size() >= 5 && !lexicon.is_standard(term.text);
}

/// Of the words that both have, the one that tells most stands after "for" only in `rival`.
bool only_fits(const Side& own, const Side& rival) {
  float most = 0;
  bool fits = false;
  for (std::size_t at = 0; at < own.met.size(); ++at) {
    const Term& term = own.term(at);
    const float weight = own.entry.rarities[at] * (term.role == Role::code ? 2.0F : 1.0F);
    if (own.partners[at] == npos || own.met[at] <= 0.5 || term.role > Role::code || weight <= most)
      continue;
    most = weight;
    fits = term.clause != Clause::fits && rival.term(own.partners[at]).clause == Clause::fits;
  }
  return fits;
}

/// A long title may end in its maker's part number.
bool ends_in_shared_code(const Side& side) {
  const auto in_title = [&](const Word& word) { return word.term < side.profile.title_terms; };
  const auto last = count_if(side.profile.words, in_title) - 1;
  return last > 3 && side.met[last] == 1 && side.entry.rarities[last] > 0.7 &&
         side.term(last).clause != Clause::fits &&
         (side.term(last).role == Role::code || side.is_lettered_code(last));
}

}  // namespace

Comparison::Comparison(const Entry& a, const Entry& b, const Index& index)
    : first{a}, second{b}, index_(index) {
  align();
  compare_starts();
  trace(first, second);
  trace(second, first);
  compare_facts();
  if (contradiction.empty()) contradiction = find_contradiction();
}

void Comparison::trace(Side& own, const Side& other) {
  const std::vector<Word>& words = own.profile.words;
  std::set<std::string_view> seen;
  // A title starts with its name, and goes on with what describes it.
  bool is_in_name = true;
  float run = 0;
  std::array<float, 3> totals{};
  constexpr std::array shares{Trace::coverage, Trace::name_coverage, Trace::letter_coverage};
  for (std::size_t at = 0; at < words.size(); ++at) {
    const Term& term = own.term(at);
    const std::string_view text = own.text(at);
    const float rarity = own.entry.rarities[at];
    if (at > 1 && (words[at].gap == Gap::pause || term.clause != Clause::own ||
                   own.term(at - 1).role == Role::kind))
      is_in_name = false;
    if (term.is_function_word() || !seen.insert(text).second) continue;
    const std::array weights{rarity, is_in_name ? rarity : 0, static_cast<float>(text.size())};
    for (const int share : {0, 1, 2}) {
      totals[share] += weights[share];
      own[shares[share]] += weights[share] * own.met[at];
    }
    if (is_key(term, lexicon_)) own[Trace::has_key] = 1;
    if (seen.size() <= 4) own[Trace::opening] += own.met[at] / 2;
    if (own[Trace::coverage] == 0) own[Trace::lacks_opening] += rarity;
    if (own.met[at] <= 0.5) {
      trace_lack(own, at, is_in_name, other);
    } else if (term.role == Role::code ? has_digit(text) : own.is_lettered_code(at)) {
      const auto is_met = [&](const Word& part) {
        return part.term != words[at].term || own.met[&part - words.data()] > 0.85;
      };
      const auto size = static_cast<float>((own.met[at] == 1 ? term.text : text).size());
      const float strength = lexicon_.is_standard(term.text) ? 0 : rarity * fminf(size, 10) / 4;
      raise_to(bond(Bond::key), strength);
      if (all_of(words, is_met)) raise_to(own.whole_key, strength);
      bond(Bond::codes) += rarity / 2;
    } else if (term.role == Role::word || term.role == Role::variant) {
      bond(Bond::words) += rarity / 2;
      if (is_in_name && own.met[at] == 1) raise_to(bond(Bond::rarest), rarity * rarity);
    } else if (term.role == Role::measure || term.role == Role::color) {
      bond(term.role == Role::measure ? Bond::measures : Bond::colors) += 0.5;
    }
    if (at == 0 || own.met[at - 1] == 0 || own.partners[at] != own.partners[at - 1] + 1) run = 0;
    run = own.met[at] < 1 ? 0 : rarity + run;
    raise_to(bond(Bond::name_run), run);
  }
  for (const int share : {0, 1, 2}) own[shares[share]] /= std::max(totals[share], 0.01F);
  if (own.profile.is_accessory() && !other.profile.is_accessory()) own[Trace::lacks_accessory] = 1;
  own[Trace::is_whole] = own[Trace::coverage] > 0.95 ? 1 : 0;
  own[Trace::length] = static_cast<float>(seen.size()) / 4;
}

/// The other side has another word or number in the same place: "100 softgels", "300 softgels".
void Comparison::trace_swap(const Side& own, std::size_t at, bool follows_name, const Side& other) {
  const Role role = own.term(at).role;
  const std::size_t next = follows_name ? own.partners[at - 1] + 1 : npos;
  if (next < other.met.size() && other.met[next] <= 0.5 && other.term(next).role == role &&
      role <= Role::code)
    raise_to(bond(role == Role::code ? Bond::other_code : Bond::other_word),
             std::min(own.entry.rarities[at], other.entry.rarities[next]));
  const std::size_t last = at + 1 < own.met.size() ? own.partners[at + 1] - 1 : npos;
  if (is_number(own.text(at)) && last < other.met.size() && is_number(other.text(last)) &&
      other.met[last] <= 0.5)
    bond(Bond::other_count) = 1;
}

void Comparison::trace_lack(Side& own, std::size_t at, bool is_in_name, const Side& other) {
  using enum Trace;
  const Word& word = own.profile.words[at];
  const Term& term = own.term(at);
  const std::string_view text = own.text(at);
  const float rarity = own.entry.rarities[at];
  const bool is_last = at + 1 == own.met.size();
  const auto names = [&](std::size_t i) {
    const Role role = own.term(i).role;
    return own.met[i] > 0.8 && (role <= Role::code || role == Role::variant || role == Role::brand);
  };
  const bool follows_name = at > 0 && word.gap != Gap::pause && names(at - 1);
  const bool precedes_name = !is_last && (&word)[1].gap != Gap::pause && names(at + 1);
  trace_swap(own, at, follows_name, other);
  if (term.text == "bundle") own[lacks_bundle] = 1;
  const bool is_code = term.role == Role::code;
  if ((is_code && word.term + 1 == own.profile.title_terms && text.size() >= 4) ||
      own.is_lettered_code(at))
    own[lacks_last_code] = 1;
  const bool is_part_number = is_code ? term.text.size() >= 4 && text.size() >= 3 &&
                                            has_digit(text) && !lexicon_.is_standard(term.text)
                                      : own.is_lettered_code(at);
  bool tells = term.role == Role::condition;
  if (lexicon_.choice(term.text) != nullptr) {
    own[lacks_choice] = 1;
  } else if (term.text == own.profile.brand) {
    raise_to(own[lacks_lead], rarity);
    tells = term.role != Role::brand;
  } else if (term.role == Role::variant) {
    // After a long code, "compact" only describes.
    tells = follows_name && (!term.is_vague || own.text(at - 1).size() < 7);
    const Trace weaker = is_in_name && !term.is_vague ? lacks_later_variant : lacks_adjective;
    own[tells ? lacks_variant : weaker] = 1;
  } else if (is_part_number && contains(other.entry.summary, text)) {
    raise_to(own[in_summary], rarity);
  } else if (own.met[at] > 0 && !(follows_name && is_last)) {
    own[lacks_neighbour] += follows_name ? 1 : 0.3F;
  } else if (is_code && text.size() < term.text.size() && word.gap <= Gap::space &&
             (word.gap == Gap::link ? follows_name : precedes_name)) {
    own[lacks_code_part] += word.gap == Gap::link ? 0.5 : 1;
    tells = true;
  } else if (term.role <= Role::code && text.size() <= 2) {
    tells = follows_name;
    own[tells ? lacks_mark : lacks_words] += tells ? 1 : rarity / 2;
    // After a code, a number is more often a size.
    own.is_carried_on |= tells && is_last && text.size() == 1 &&
                         own.term(at - 1).role != (is_digit(text[0]) ? Role::code : Role::brand);
  } else if (is_code) {
    const Trace weaker = is_number(text) ? lacks_number : lacks_code;
    own[is_key(term, lexicon_) && text.size() >= 4 ? lacks_key : weaker] += rarity;
    tells = is_in_name;
  } else if (term.role != Role::word) {
    const bool is_look = term.role == Role::color || term.role == Role::material;
    const Trace rest = term.role == Role::measure ? lacks_measure : lacks_attribute;
    own[term.role == Role::kind ? lacks_kind : is_look ? lacks_color : rest] += rarity;
  } else if (is_in_name) {
    tells = true;
    own[lacks_name_words] += rarity;
    raise_to(own[lacks_name_word], rarity);
    raise_to(own[lacks_noun], index_.share(term.text, Facet::phrase_end));
    // A word that only this maker uses names a line of its products.
    raise_to(own[lacks_own_word],
             Index::overlap(index_.with(term.text), index_.with(own.profile.brand)));
  } else {
    own[lacks_words] += rarity;
  }
  own.lacks_condition |= term.role == Role::condition;
  if (tells) own.telling.push_back(text);
}

void Comparison::compare_facts() {
  const auto& [one, other] = std::tie(first.entry.item, second.entry.item);
  const auto& [a, b] = std::tie(first.profile, second.profile);
  const auto set = [this](Bond which, bool holds) { bond(which) = holds ? 1 : 0; };
  set(Bond::other_color, disagree(first, second, Role::color));
  set(Bond::other_measure, disagree(first, second, Role::measure));
  set(Bond::other_choice, choose_otherwise(a, b, lexicon_));
  bond(Bond::other_key) = std::min(first[Trace::lacks_key], second[Trace::lacks_key]);
  bond(Bond::other_brand) = std::min(first[Trace::lacks_lead], second[Trace::lacks_lead]);
  set(Bond::lead, !a.brand.empty() && a.brand == b.brand);
  if (a.kind != nullptr && b.kind != nullptr)
    set(a.is_a(*b.kind) || b.is_a(*a.kind) ? Bond::kind : Bond::other_kind, true);
  if (const std::string model = squeeze(one.model); model.size() > 2 && !other.model.empty())
    set(model == squeeze(other.model) ? Bond::model : Bond::other_model, true);
  set(Bond::last_word,
      ends_in_shared_code(first) && ends_in_shared_code(second) &&
          std::max(a.title().back().text.size(), b.title().back().text.size()) >= 5);
  const Price price = one.compared_price().value_or(Price());
  const Price rival = other.compared_price().value_or(Price());
  if (price.currency == rival.currency && std::min(price.amount, rival.amount) > Money())
    bond(Bond::other_price) =
        static_cast<float>(std::abs(std::log(to_double(price.amount) / to_double(rival.amount))));
  bond(Bond::catalog_size) = std::log10(std::min(static_cast<float>(index_.size()), 1e4F) + 1);
  is_made_for = only_fits(first, second);
  set(Bond::other_use, is_made_for || only_fits(second, first));
}

std::vector<float> Comparison::inputs(bool from_second) const {
  std::vector<float> all;
  all.reserve((2 * trace_count) + bond_count);
  append(all, (from_second ? second : first).traces);
  append(all, (from_second ? first : second).traces);
  append(all, bonds_);
  for (float& input : all) input = input == 0 ? 0 : std::log1p(input);
  return all;
}

bool Comparison::is_tied(bool by_whole_code) const {
  constexpr float long_code = 1.2F;
  const float whole = std::max(first.whole_key, second.whole_key);
  return (by_whole_code ? whole : (*this)[Bond::key]) >= long_code ||
         has_any(Bond::model, Bond::last_word) || first.has_any(Trace::in_summary) ||
         second.has_any(Trace::in_summary);
}

std::string_view Comparison::find_contradiction() const {
  using enum Trace;
  using enum Bond;
  if (has_any(other_brand) && first.profile.has_known_brand && second.profile.has_known_brand)
    return reason::other_brand;
  if (has_any(other_choice)) return reason::other_variant;
  // However long a code is, a letter more, another start or other digits make another model.
  const bool lack_parts =
      first.has_any(lacks_start, lacks_code_part) && second.has_any(lacks_start, lacks_code_part);
  if (!is_tied(true) && (first.has_any(lacks_letter) || second.has_any(lacks_letter) ||
                         has_any(other_digits, other_ending) || lack_parts))
    return reason::other_model;
  if (is_tied()) return "";
  if (has_any(other_measure, other_color, other_count)) return reason::other_variant;
  // "Korvo K2" and "Mellin K2".
  const auto goes_on = [](const Side& side) { return side.met.size() > 1 && side.met[1] > 0; };
  if (has_any(other_brand) && goes_on(first) && goes_on(second)) return reason::other_brand;
  const auto is_another = [](const Side& side) {
    return side.is_carried_on || side.has_any(lacks_variant, lacks_digits);
  };
  return is_another(first) || is_another(second) ? reason::other_model : "";
}

}  // namespace tine::shop
