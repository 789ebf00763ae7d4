#include "shop/catalog/target.hpp"

namespace tine::shop {
namespace {

constexpr std::size_t seed_budget = 1500;

/// Reading ends after this many items in a row that are not the product.
constexpr std::size_t patience = 50;
constexpr std::size_t max_read = 2000;
constexpr std::size_t max_witnesses = 8;

// Logs of odds.
constexpr float certain = 20;
constexpr float convincing = 0.9F;
constexpr float sure = 0.5;
constexpr float doubtful = -0.3F;
constexpr float near = -6;

const Kind* kind_asked(const Profile& name, std::string_view category, const Lexicon& lexicon) {
  const Kind* kind = kind_named(category, lexicon);
  // "Computer accessories" is where a shop keeps its mice, and "iPhone 14 case" asks for a case.
  return kind == nullptr || kind->name == "accessory" || name.is_accessory() ? name.kind : kind;
}

bool carries_on(const Comparison::Side& side) {
  return side.has_mark || side[Trace::lacks_variant] + side[Trace::lacks_letter] +
                                  side[Trace::lacks_letters] + side[Trace::lacks_digits] >
                              0;
}

/// Whether the other side has every word but for those that only say what kind of thing it is.
bool has_all_but_kind(const Comparison::Side& name, bool may_lack_brand) {
  const Profile& profile = name.entry.profile;
  return all_of(profile.words, [&](const Word& word) {
    const Term& term = profile.terms[word.term];
    return name.met[&word - profile.words.data()] > 0.85 || term.role == Role::kind ||
           term.is_function_word() || (may_lack_brand && term.role == Role::brand);
  });
}

/// "Gaming PC Ryzen 9 5900X, RTX 4070": its own noun comes first, and other models come too.
bool lists_as_part(const Comparison::Side& offer) {
  const Profile& profile = offer.entry.profile;
  const Term* head = head_noun(profile.title());
  const auto first_met = std::ranges::find(offer.met, 1.0F) - offer.met.begin();
  return head != nullptr && std::cmp_less(first_met, offer.met.size()) &&
         head < &offer.term(first_met) &&
         offer[Trace::lacks_key] + offer[Trace::lacks_code] + offer[Trace::lacks_number] > 0.5;
}

/// Convincing offers show what else the product is called: its year, its line, its maker's part
/// number. This gives the share of the suspect's additions that they have too, the rarest one that
/// they have and that they lack, and how many they are.
std::array<float, 4> borne_out(const Target::Suspect& suspect,
                               const std::vector<const Entry*>& witnesses) {
  const Profile& own = suspect.verdict.entry->profile;
  float all = 0.5F;
  float shared = 0;
  float rarest_shared = 0;
  float rarest_other = 0;
  for (const auto& [word, rarity] : suspect.additions) {
    const Term& term = own.terms[word->term];
    const bool is_shared = any_of(witnesses, [&](const Entry* witness) {
      return &witness->profile != &own && witness->profile.mentions(term);
    });
    all += rarity;
    shared += is_shared ? rarity : 0;
    float& rarest = is_shared ? rarest_shared : rarest_other;
    if (term.role <= Role::code || term.role == Role::variant) rarest = std::max(rarest, rarity);
  }
  return {shared / all, rarest_shared, rarest_other,
          std::log1p(static_cast<float>(witnesses.size()))};
}

std::string doubt_of(const Comparison& comparison) {
  if (comparison[Bond::other_measure] > 0) return "its title states another size";
  const bool lacks = !comparison.first.telling.empty();
  std::vector<std::string_view> words = (lacks ? comparison.first : comparison.second).telling;
  words.resize(std::min<std::size_t>(words.size(), 4));
  words.erase(std::ranges::unique(words).begin(), words.end());
  if (words.empty())
    return comparison.first[Trace::lacks_lead] > 0 ? "its title does not name the maker"
                                                   : "its title is worded otherwise";
  return fmt::format("its title {}: {}", lacks ? "lacks" : "adds", joined(words, ", "));
}

}  // namespace

Target::Target(std::string_view name, std::string_view category, const Index& index,
               const Weights& weights)
    : index_(index),
      weights_(weights),
      name_({.title = std::string(name)}, index),
      kind_(kind_asked(name_.profile, category, index.lexicon())),
      is_for_a_product_(name_.profile.is_accessory() &&
                        name_.profile.title().back().clause == Clause::fits) {
  const std::string gtin = read_gtin(name);
  const Run exact = gtin.empty() ? index.with(squeeze(name), Facet::title) : index.with(gtin);
  for (const Position position : exact.first(std::min(exact.size(), max_read)))
    suspects_.push_back({.verdict = {index.entry(position), certain}, .is_whole = true});
  if (!gtin.empty()) return;
  const auto ranked = Index::rank(leads(), seed_budget);
  for (std::size_t misses = 0; const auto& [weight, position] : ranked) {
    if (misses == patience || suspects_.size() >= max_read || 4 * weight < ranked.front().first)
      break;
    if (has_item(exact, position)) continue;
    const Suspect& suspect = suspects_.emplace_back(examine(position));
    misses =
        suspect.verdict.reason.empty() && (suspect.is_whole || suspect.verdict.score > 2 * doubtful)
            ? 0
            : misses + 1;
  }
  weigh_field();
  decide();
}

std::vector<Lead> Target::leads() const {
  std::vector<Lead> leads = index_.leads_of(name_.profile);
  // A phone's thousand cases must not use up the patience.
  const bool seeks_accessory = kind_ != nullptr && kind_->is_accessory;
  leads.push_back(seeks_accessory ? Lead{index_.with(kind_->name), 0.3F}
                                  : Lead{index_.with("", Facet::accessory), -0.3F});
  return leads;
}

Target::Suspect Target::examine(Position position) {
  Suspect suspect{{index_.entry(position)}};
  const Comparison comparison(name_, *suspect.verdict.entry, index_);
  const Comparison::Side& name = comparison.first;
  const Comparison::Side& offer = comparison.second;
  const bool has_code = contains(name_.profile.terms, Role::code, &Term::role);
  // "iPhone 14" and "WH-1000XM5" name no maker.
  const bool names_maker = !name_.profile.brand.empty() && name_.profile.terms[0].kind == nullptr;
  // "Ryzen 9" starts with a line, which its maker's name may precede.
  const bool names_line = names_maker && name_.profile.terms[0].role != Role::brand &&
                          name.met[0] == 1 && offer.entry.profile.terms[0].role == Role::brand;
  const bool is_makers = offer[Trace::lacks_lead] == 0 || !names_maker || names_line;
  const bool omits_brand = is_makers && offer[Trace::lacks_opening] == 0 &&
                           comparison[Bond::words] > 0 && name[Trace::lacks_kind] == 0 &&
                           has_all_but_kind(name, true);
  suspect.is_exact = has_code && is_makers && !carries_on(offer) && has_all_but_kind(name, false);
  // A shop may leave out the start of a code, or the colour, and word the rest as it likes.
  suspect.shares_code =
      !carries_on(offer) && comparison[Bond::lead] > 0 &&
      (comparison.is_tied(true) || (comparison[Bond::key] >= 1 && offer.telling.empty())) &&
      !carries_on(name) &&
      name[Trace::lacks_key] + name[Trace::lacks_code] + name[Trace::lacks_number] +
              name[Trace::lacks_start] + offer[Trace::lacks_start] +
              comparison[Bond::other_measure] + comparison[Bond::other_color] ==
          0;
  suspect.is_whole =
      suspect.is_exact || ((name[Trace::coverage] > 0.95 || omits_brand) && !carries_on(offer));
  suspect.verdict.reason = comparison.contradiction();
  const bool adds_a_letter = suspect.verdict.reason == reason::other_model &&
                             offer[Trace::lacks_letter] > 0 && !offer.telling.empty();
  if (suspect.verdict.reason.empty() || adds_a_letter) judge_kind(comparison, suspect);
  if (adds_a_letter && suspect.verdict.reason == reason::other_model && !suspect.is_stand_in)
    suspect.longer_code = offer.telling.front();
  for (std::size_t at = 0; at < offer.met.size(); ++at) {
    if (offer.met[at] < 0.85)
      suspect.additions.emplace_back(&offer.entry.profile.words[at], offer.entry.rarities[at]);
  }
  suspect.inputs = comparison.inputs();
  suspect.verdict.score = weights_.name(suspect.inputs);
  suspect.is_unproven =
      carries_on(name) || carries_on(offer) || name.lacks_condition ||
      offer[Trace::lacks_later_variant] > 0 ||
      (name[Trace::lacks_color] > 0 && offer[Trace::lacks_code_part] > 0) ||
      !suspect.verdict.doubt.empty() ||
      ((!name.telling.empty() || name[Trace::lacks_start] > 0) && !comparison.is_tied(true)) ||
      (offer[Trace::lacks_next_word] > 0 && offer.met.size() == name.met.size() + 1 &&
       comparison[Bond::key] < 1) ||
      (!is_makers &&
       (!offer.entry.item.brand.empty() || offer.entry.profile.terms[0].role == Role::brand)) ||
      (!has_code && offer[Trace::lacks_number] > 0 && !offer.telling.empty());
  if (suspect.verdict.doubt.empty()) suspect.verdict.doubt = doubt_of(comparison);
  suspect.verdict.is_near =
      name[Trace::lacks_lead] == 0 && comparison[Bond::lead] > 0 &&
      (kind_ == nullptr || offer.entry.profile.is_a(*kind_) || comparison[Bond::key] >= 1);
  return suspect;
}

void Target::judge_kind(const Comparison& comparison, Suspect& suspect) {
  const Entry& offer = *suspect.verdict.entry;
  const Profile& item = offer.profile;
  const Profile& name = name_.profile;
  const bool seeks_accessory = kind_ != nullptr && kind_->is_accessory;
  const auto stand_in = [&](std::string why) {
    suspect.is_stand_in = true;
    suspect.verdict.doubt = std::move(why);
  };
  if (seeks_accessory &&
      (item.is_a(*kind_) || item.mentions({kind_->name, Role::kind, {}, kind_}))) {
    // Any maker's will do.
    suspect.is_exact =
        suspect.is_exact || (comparison.is_made_for() && comparison[Bond::codes] > 0 &&
                             comparison.first[Trace::lacks_key] == 0 &&
                             !carries_on(comparison.first) && !carries_on(comparison.second));
    suspect.is_whole = suspect.is_whole || suspect.is_exact;
    is_for_a_product_ = is_for_a_product_ || (suspect.is_exact && comparison.is_made_for());
    return;
  }
  // The maker's item whose model column has the name's code is that product, whatever its noun.
  const bool is_makers = comparison.second[Trace::lacks_lead] == 0 || name.brand.empty();
  const std::string model = squeeze(offer.item.model);
  const bool owns_code =
      is_makers && model.size() > 3 && has_digit(model) && name.mentions({model, Role::code});
  const bool is_product = item.kind != nullptr && !item.is_accessory();
  is_for_a_product_ = is_for_a_product_ || (seeks_accessory && is_product && suspect.is_exact);
  if (comparison.is_made_for() &&
      (!owns_code || comparison[Bond::lead] <= 0 || model.size() <= 4)) {
    if (!seeks_accessory || item.kind != nullptr) suspect.verdict.reason = reason::accessory;
  } else if (name.is_accessory()) {
    // In "Slim Camera Pouch LCS-40" the code is the pouch's own.
    const Term& last = name.title().back();
    const bool is_own_code = last.clause == Clause::own && (last.role <= Role::code || owns_code);
    if (item.kind == nullptr || (comparison[Bond::key] >= 1.2 && is_own_code)) return;
    suspect.verdict.reason = item.is_accessory() ? reason::accessory : reason::other_category;
  } else if (item.is_accessory() && !owns_code) {
    if (name.mentions({item.kind->name, Role::kind, {}, item.kind})) return;
    stand_in("it may be an accessory" +
             (item.kind->name == "accessory" ? "" : ": " + item.kind->name));
    if (!is_makers || (kind_ != nullptr && !seeks_accessory && comparison[Bond::key] < 2))
      suspect.verdict.reason = reason::accessory;
  } else if (seeks_accessory && is_product) {
    stand_in(fmt::format("this is the {}, not the {} for it", item.kind->name, kind_->name));
  } else if (comparison[Bond::other_kind] > 0 && comparison[Bond::codes] == 0 &&
             head_noun(name.title()) != nullptr) {
    stand_in("it is another kind of thing: " + item.kind->name);
  } else if (is_product && !owns_code && (kind_ == nullptr || !item.is_a(*kind_)) &&
             lists_as_part(comparison.second)) {
    stand_in("it may only contain it: " + item.kind->name);
  }
}

/// An offer is less likely the product if another fits better, above all in the same shop, or if
/// its shop has many that fit alike.
void Target::weigh_field() {
  const auto counts = [](const Suspect& one) {
    return one.verdict.reason.empty() && !one.is_stand_in && !one.inputs.empty();
  };
  std::map<std::string_view, std::vector<float>> by_shop;
  float best = near;
  std::vector<const Entry*> witnesses;
  for (const Suspect& suspect : suspects_) {
    if (!counts(suspect)) continue;
    if (suspect.verdict.score >= sure && witnesses.size() < max_witnesses)
      witnesses.push_back(suspect.verdict.entry.get());
    best = std::max(best, suspect.verdict.score);
    by_shop[suspect.verdict.entry->item.platform].push_back(suspect.verdict.score);
  }
  for (Suspect& suspect : suspects_) {
    if (suspect.inputs.empty()) continue;
    const float score = suspect.verdict.score;
    float shops_best = score;
    float alike = 0;
    for (const float rival : by_shop[suspect.verdict.entry->item.platform]) {
      shops_best = std::max(shops_best, rival);
      alike += rival > score - 0.5 ? 1 : 0;
    }
    suspect.field_inputs = suspect.inputs;
    suspect.field_inputs.insert(
        suspect.field_inputs.end(),
        {std::min(std::max(best - score, 0.0F), 8.0F) / 4, std::min(shops_best - score, 8.0F) / 4,
         std::log(std::max(alike, 1.0F)), best / 4});
    append(suspect.field_inputs, borne_out(suspect, witnesses));
    suspect.verdict.score = weights_.field(suspect.field_inputs);
    // "QE55Q9FNA" lies between the name's "QE55Q9FN" and a convincing "QE55Q9FNATXXU".
    const auto spells_it = [&](const Suspect& other) {
      return counts(other) && other.is_whole &&
             contains(other.verdict.entry->profile.letters, suspect.longer_code);
    };
    if (!suspect.longer_code.empty() && any_of(suspects_, spells_it)) {
      suspect.verdict.reason = {};
      suspect.is_whole = true;
    }
  }
}

/// Whether another offer shows that the name is of another kind of thing than this stand-in. A
/// power supply is an accessory, but does not give way to an offer that has no noun.
bool Target::gives_way(const Entry& stand_in) const {
  const Profile& item = stand_in.profile;
  return item.kind == nullptr || item.kind == item.shelf ||
         any_of(suspects_, [&](const Suspect& other) {
           const Kind* kind = other.verdict.entry->profile.kind;
           return !other.is_stand_in && other.verdict.reason.empty() &&
                  other.verdict.score >= doubtful && kind != nullptr && !item.is_a(*kind);
         });
}

void Target::decide() {
  for (Suspect& suspect : suspects_) {
    Verdict& verdict = suspect.verdict;
    if (suspect.is_exact)
      verdict.score = std::max(verdict.score, suspect.is_stand_in ? doubtful : sure);
    if (!is_for_a_product_ || suspect.inputs.empty() || !verdict.reason.empty()) continue;
    if (suspect.is_stand_in && verdict.entry->profile.is_accessory())
      verdict.reason = reason::accessory;
    // Where others say what they are for, a title with no noun is the product itself.
    if (verdict.entry->profile.kind != nullptr) continue;
    suspect.is_stand_in = suspect.is_unproven = true;
    verdict.doubt = "this may be the product itself, not the " + kind_->name + " for it";
    if (name_.profile.is_accessory()) verdict.reason = reason::other_category;
  }
  const auto best_of = [this](bool stand_ins) {
    float best = -certain;
    for (const Suspect& one : suspects_) {
      const bool is_stand_in = one.is_stand_in || (is_for_a_product_ && one.inputs.empty());
      if (one.verdict.reason.empty() && is_stand_in == stand_ins)
        best = std::max(best, one.verdict.score);
    }
    return best;
  };
  const bool has_offer = best_of(false) >= doubtful;
  // With no convincing offer, the product is more likely absent than worded oddly.
  const bool is_present = best_of(!has_offer) >= convincing;
  const bool is_code_rare = std::ranges::count(suspects_, true, &Suspect::shares_code) == 1;
  for (Suspect& suspect : suspects_) {
    Verdict& verdict = suspect.verdict;
    const bool stands = is_present ? verdict.score >= doubtful ||
                                         (suspect.is_whole && verdict.score >= 2 * doubtful - 1)
                                   : suspect.is_whole || (suspect.shares_code && is_code_rare);
    if (verdict.reason.empty() && suspect.is_stand_in && has_offer && gives_way(*verdict.entry))
      verdict.reason =
          verdict.entry->profile.is_accessory() ? reason::accessory : reason::other_category;
    if (verdict.reason.empty() && !stands) verdict.reason = reason::other_model;
    if (!verdict.reason.empty() || (verdict.score >= sure && !suspect.is_unproven))
      verdict.doubt.clear();
    verdict.is_near =
        verdict.is_near && verdict.score > near && verdict.reason != reason::accessory;
  }
}

}  // namespace tine::shop
