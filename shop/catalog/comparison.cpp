#include "shop/catalog/comparison.hpp"

#include "shop/catalog/index.hpp"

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
      if (b.met[to] < 0.9F && one.answers_same_question(other) && one.clause == other.clause &&
          more <= 10 * less)
        return true;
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
  return any_of(answers, [](const auto& question) {
    const auto& [one, other] = question.second;
    return one.size() == 1 && other.size() == 1 && one != other;
  });
}

Trace lack_of(Role role) {
  if (role == Role::kind) return Trace::lacks_kind;
  if (role == Role::measure) return Trace::lacks_measure;
  return role == Role::color || role == Role::material ? Trace::lacks_color
                                                       : Trace::lacks_attribute;
}

}  // namespace

Comparison::Comparison(const Entry& a, const Entry& b, const Index& index)
    : first{a}, second{b}, index_(index) {
  match_spellings(first, second);
  match_spellings(second, first);
  match_loosely(first, second);
  match_loosely(second, first);
  trace(first, second);
  trace(second, first);
  compare_codes();
  compare_facts();
}

void Comparison::trace(Side& own, const Side& other) {
  const Profile& profile = own.entry.profile;
  std::array<float, 2> all{};
  std::array<float, 2> found{};
  std::set<std::string_view> seen;
  // A title starts with its name, and goes on with what describes it.
  bool is_in_name = true;
  float run = 0;
  float letters = 0.01F;
  for (std::size_t at = 0; at < own.met.size(); ++at) {
    const Term& term = own.term(at);
    const std::string_view text = own.text(at);
    const float rarity = own.entry.rarities[at];
    if (at > 1 && (profile.words[at].gap == Gap::pause || term.clause != Clause::own ||
                   own.term(at - 1).role == Role::kind))
      is_in_name = false;
    if (term.is_function_word() || !seen.insert(text).second) continue;
    for (const int span : {0, 1}) {
      all[span] += span == 0 || is_in_name ? rarity : 0;
      found[span] += span == 0 || is_in_name ? rarity * own.met[at] : 0;
    }
    if (is_key(term, index_.lexicon()) || own.is_lettered_code(at)) own[Trace::has_key] = 1;
    if (seen.size() <= 4) own[Trace::opening] += own.met[at] / 2;
    if (found[0] == 0) own[Trace::lacks_opening] += rarity;
    letters += static_cast<float>(text.size());
    own[Trace::letter_coverage] += own.met[at] * static_cast<float>(text.size());
    if (own.met[at] <= 0.5) {
      trace_lack(own, at, is_in_name, other);
    } else if (own.met[at] > 0.6 &&
               (term.role == Role::code ? has_digit(text) : own.is_lettered_code(at))) {
      const bool is_whole =
          own.met[at] == 1 &&
          (at == 0 || profile.words[at - 1].term != profile.words[at].term || own.met[at - 1] == 1);
      const float strength =
          rarity *
          static_cast<float>(std::min<std::size_t>(is_whole ? term.text.size() : text.size(), 10)) /
          4;
      if (!index_.lexicon().is_standard(term.text)) raise_to(bond(Bond::key), strength);
      const auto is_met = [&](const Word& part) {
        return part.term != profile.words[at].term || own.met[&part - profile.words.data()] > 0.85;
      };
      if (!index_.lexicon().is_standard(term.text) && own[Trace::lacks_start] == 0 &&
          all_of(profile.words, is_met))
        raise_to(own.whole_key, strength);
      bond(Bond::codes) += rarity / 2;
    } else if (term.role == Role::word || term.role == Role::variant) {
      bond(Bond::words) += rarity / 2;
    } else if (term.role == Role::measure || term.role == Role::color) {
      bond(term.role == Role::measure ? Bond::measures : Bond::colors) += 0.5;
    }
    const bool goes_on = at > 0 && own.partners[at] != nullptr && own.partners[at - 1] != nullptr &&
                         own.partners[at] - own.partners[at - 1] == 1;
    run = own.met[at] < 1 ? 0 : rarity + (goes_on ? run : 0);
    raise_to(bond(Bond::name_run), run);
  }
  own[Trace::coverage] = found[0] / std::max(all[0], 0.01F);
  own[Trace::name_coverage] = found[1] / std::max(all[1], 0.01F);
  own[Trace::letter_coverage] /= letters;
  if (profile.is_accessory() && !other.entry.profile.is_accessory())
    own[Trace::lacks_accessory] = 1;
  own[Trace::is_whole] = own[Trace::coverage] > 0.95 ? 1 : 0;
  own[Trace::length] = static_cast<float>(seen.size()) / 4;
}

void Comparison::trace_substitute(const Side& own, std::size_t at, bool follows_name,
                                  const Side& other) {
  const Term& term = own.term(at);
  // The other side has another word in the same place.
  if (const Word* before = follows_name ? own.partners[at - 1] : nullptr) {
    const auto next = static_cast<std::size_t>(before + 1 - other.entry.profile.words.data());
    if (next < other.met.size() && other.met[next] <= 0.5 && other.term(next).role == term.role &&
        term.role <= Role::code)
      raise_to(bond(term.role == Role::code ? Bond::other_code : Bond::other_word),
               std::min(own.entry.rarities[at], other.entry.rarities[next]));
  }
  // "100 softgels" and "300 softgels".
  if (const Word* after =
          is_number(own.text(at)) && at + 1 < own.met.size() ? own.partners[at + 1] : nullptr;
      after != nullptr && after->begin > 0) {
    const auto before = static_cast<std::size_t>(after - 1 - other.entry.profile.words.data());
    if (is_number(other.text(before)) && other.met[before] <= 0.5) bond(Bond::other_count) = 1;
  }
}

/// A short word after the name, which the other side lacks.
void Comparison::note_mark(Side& own, std::size_t at, bool is_in_name) const {
  const std::string_view text = own.text(at);
  // After a code, a number is more often a size.
  const bool is_last = at + 1 == own.met.size() ||
                       (own.met[at + 1] <= 0.5 && own.entry.profile.words[at + 1].gap != Gap::link);
  const bool ends_name = is_last && (!is_digit(text[0]) || own.term(at - 1).role != Role::code);
  own.has_mark = own.has_mark || &own == &first || ends_name;
  if (is_in_name && ends_name && text.size() == 1 && own.term(at - 1).role != Role::brand)
    own.is_carried_on = true;
}

void Comparison::trace_lack(Side& own, std::size_t at, bool is_in_name, const Side& other) {
  const Profile& profile = own.entry.profile;
  const Word& word = profile.words[at];
  const Term& term = own.term(at);
  const std::string_view text = own.text(at);
  const float rarity = own.entry.rarities[at];
  const auto names = [&](std::size_t place) {
    const Role role = own.term(place).role;
    return own.met[place] > 0.8 && (role == Role::word || role == Role::code ||
                                    role == Role::variant || role == Role::brand);
  };
  const bool follows_name = at > 0 && word.gap != Gap::pause && names(at - 1);
  const bool precedes_name =
      at + 1 < own.met.size() && profile.words[at + 1].gap != Gap::pause && names(at + 1);
  trace_substitute(own, at, follows_name, other);
  if (term.text == "bundle") own[Trace::lacks_bundle] = 1;
  if (follows_name && term.role == Role::attribute)
    raise_to(own[Trace::lacks_next_attribute], rarity);
  if ((term.role == Role::code && word.term + 1 == profile.title_terms && text.size() >= 4) ||
      own.is_lettered_code(at))
    own[Trace::lacks_last_code] = 1;
  const bool is_part_number = term.role == Role::code
                                  ? term.text.size() >= 4 && text.size() >= 3 && has_digit(text) &&
                                        !index_.lexicon().is_standard(term.text)
                                  : own.is_lettered_code(at);
  bool tells = false;
  if (index_.lexicon().choice(term.text) != nullptr) {
    own[Trace::lacks_choice] = 1;
  } else if (term.text == profile.brand) {
    raise_to(own[Trace::lacks_lead], rarity);
    tells = term.role != Role::brand;
  } else if (term.role == Role::variant) {
    // After a long code, "compact" only describes.
    const bool is_generation = roman_value(term.text) > 0 && at > 0 && own.met[at - 1] == 1;
    tells = (follows_name || is_generation) &&
            (!term.is_vague || own.text(at - 1).size() < 7 || !has_digit(own.text(at - 1)));
    own[tells                          ? Trace::lacks_variant
        : is_in_name && !term.is_vague ? Trace::lacks_later_variant
                                       : Trace::lacks_adjective] = 1;
  } else if ((is_part_number && contains(other.entry.summary, text)) ||
             (is_key(term, index_.lexicon()) && contains(other.entry.summary, term.text))) {
    raise_to(own[Trace::in_summary], rarity);
  } else if (own.met[at] > 0 && (!follows_name || at + 1 < own.met.size())) {
    own[Trace::lacks_neighbour] += follows_name ? 1 : 0.3F;
  } else if (term.role == Role::code && text.size() < term.text.size() &&
             (follows_name || precedes_name) && word.gap <= Gap::space &&
             (word.gap == Gap::link ? follows_name : precedes_name)) {
    own[Trace::lacks_code_part] += word.gap == Gap::link ? 0.5 : 1;
    tells = true;
  } else if (term.role <= Role::code && text.size() <= 2 && term.writing != Writing::ideograph) {
    tells = follows_name;
    if (tells) note_mark(own, at, is_in_name);
    own[tells ? Trace::lacks_mark : Trace::lacks_words] += tells ? 1 : rarity / 2;
  } else if (term.role == Role::code) {
    const bool is_long = is_key(term, index_.lexicon()) && text.size() >= 4;
    const Trace lack = is_number(text) ? Trace::lacks_number : Trace::lacks_code;
    own[is_long ? Trace::lacks_key : lack] += rarity;
    tells = is_in_name;
  } else if (term.role == Role::word) {
    own[is_in_name ? Trace::lacks_name_words : Trace::lacks_words] += rarity;
    tells = is_in_name;
    if (follows_name)
      raise_to(own[precedes_name ? Trace::lacks_inserted_word : Trace::lacks_next_word], rarity);
    if (!is_in_name) return;
    raise_to(own[Trace::lacks_name_word], rarity);
    raise_to(own[Trace::lacks_noun], index_.share(term.text, Facet::phrase_end));
    // A word that only this maker uses names a line of its products.
    raise_to(own[Trace::lacks_own_word],
             Index::overlap(index_.with(term.text), index_.with(profile.brand)));
  } else {
    own[lack_of(term.role)] += rarity;
  }
  own.lacks_condition = own.lacks_condition || term.role == Role::condition;
  if (tells || term.role == Role::condition || roman_value(term.text) > 0)
    own.telling.push_back(text);
}

void Comparison::compare_facts() {
  const auto& [one, other] = std::tie(first.entry, second.entry);
  const auto& [a, b] = std::tie(one.profile, other.profile);
  const auto set = [this](Bond which, bool holds) { bond(which) = holds ? 1 : 0; };
  set(Bond::other_color, disagree(first, second, Role::color));
  set(Bond::other_material, disagree(first, second, Role::material));
  set(Bond::other_measure, disagree(first, second, Role::measure));
  has_other_variant_ = has_other_variant_ || end_otherwise();
  set(Bond::other_choice, choose_otherwise(a, b, index_.lexicon()));
  bond(Bond::other_key) = std::min(first[Trace::lacks_key], second[Trace::lacks_key]);
  bond(Bond::other_brand) = std::min(first[Trace::lacks_lead], second[Trace::lacks_lead]);
  set(Bond::lead, !a.brand.empty() && a.brand == b.brand);
  const auto leads_with_brand = [](const Profile& profile) {
    return any_of(profile.terms, [&](const Term& term) {
      return term.role == Role::brand && term.text == profile.brand;
    });
  };
  has_other_brand_ = bond(Bond::other_brand) > 0 && leads_with_brand(a) && leads_with_brand(b);
  if (a.kind != nullptr && b.kind != nullptr)
    set(a.is_a(*b.kind) || b.is_a(*a.kind) ? Bond::kind : Bond::other_kind, true);
  if (const std::string model = squeeze(one.item.model);
      model.size() > 2 && !other.item.model.empty())
    set(model == squeeze(other.item.model) ? Bond::model : Bond::other_model, true);
  // A long title may end in its maker's part number.
  const auto ends_met = [](const Side& side) {
    const Profile& profile = side.entry.profile;
    const auto last = std::ranges::find(profile.words, profile.title_terms, &Word::term) -
                      profile.words.begin() - 1;
    return last > 3 && side.met[last] == 1 &&
                   (side.term(last).role == Role::code || side.is_lettered_code(last)) &&
                   side.term(last).clause != Clause::fits
               ? side.partners[last]
               : nullptr;
  };
  const Word* ending = ends_met(first);
  if (ending != nullptr && ends_met(second) != nullptr && ending->term + 1 == b.title_terms &&
      std::max(a.title().back().text.size(), b.title().back().text.size()) >= 5 &&
      other.rarities[ending - b.words.data()] > 0.7)
    set(Bond::last_word, true);
  const auto price = one.item.compared_price();
  if (const auto rival = other.item.compared_price();
      price && rival && price->currency == rival->currency && price->amount > Money() &&
      rival->amount > Money())
    bond(Bond::other_price) =
        static_cast<float>(std::abs(std::log(to_double(price->amount) / to_double(rival->amount))));
  bond(Bond::catalog_size) =
      std::log10(static_cast<float>(std::min<std::size_t>(index_.image().size(), 10'000) + 1));

  // Of the words that both have, the one that tells most stands after "for" in only one of them.
  const auto only_fits = [](const Side& own, const Side& rival) {
    float most = 0;
    bool fits = false;
    for (std::size_t at = 0; at < own.met.size(); ++at) {
      const Term& term = own.term(at);
      const float weight = own.entry.rarities[at] * (term.role == Role::code ? 2.0F : 1.0F);
      if (own.partners[at] == nullptr || own.met[at] <= 0.5 || term.role > Role::code ||
          weight <= most)
        continue;
      most = weight;
      fits = term.clause != Clause::fits &&
             rival.entry.profile.terms[own.partners[at]->term].clause == Clause::fits;
    }
    return fits;
  };
  is_made_for_ = only_fits(first, second);
  set(Bond::other_use, is_made_for_ || only_fits(second, first));
}

std::vector<float> Comparison::inputs(bool from_second) const {
  std::vector<float> all;
  for (const Side* side : {from_second ? &second : &first, from_second ? &first : &second})
    append(all, side->traces);
  append(all, bonds_);
  for (float& input : all) input = std::log1p(input);
  return all;
}

bool Comparison::is_tied(bool by_whole_code) const {
  constexpr float long_code = 1.2F;
  const Comparison& self = *this;
  return (by_whole_code ? std::max(first.whole_key, second.whole_key) : self[Bond::key]) >=
             long_code ||
         self[Bond::model] + self[Bond::last_word] + first[Trace::in_summary] +
                 second[Trace::in_summary] >
             0;
}

std::string_view Comparison::contradiction() const {
  if (has_other_brand_) return reason::other_brand;
  const Comparison& self = *this;
  if (has_other_variant_ || self[Bond::other_choice] > 0) return reason::other_variant;
  if (has_other_start_) return reason::other_model;
  // However long a code is, a letter more, another start or other digits make another model.
  const auto lacks_part = [](const Side& side) {
    return side[Trace::lacks_start] + side[Trace::lacks_code_part] > 0;
  };
  if (!is_tied(true) &&
      (first[Trace::lacks_letter] + second[Trace::lacks_letter] + self[Bond::other_digits] > 0 ||
       (lacks_part(first) && lacks_part(second))))
    return reason::other_model;
  if (is_tied()) return "";
  if (self[Bond::other_measure] + self[Bond::other_color] + self[Bond::other_count] > 0)
    return reason::other_variant;
  if (self[Bond::other_brand] > 0) return reason::other_brand;
  const auto is_another = [](const Side& side) {
    return side.is_carried_on || side[Trace::lacks_variant] + side[Trace::lacks_letter] +
                                         side[Trace::lacks_letters] + side[Trace::lacks_digits] >
                                     0;
  };
  return is_another(first) || is_another(second) ? reason::other_model : "";
}

}  // namespace tine::shop
