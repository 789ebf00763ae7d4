#include "shop/catalog/target.hpp"

namespace tine::shop {
namespace {

constexpr std::size_t seed_budget = 1500;

/// Reading ends after this many items in a row that are not the product.
constexpr std::size_t patience = 50;
constexpr std::size_t max_read = 2000;

// Logs of odds.
constexpr float certain = 20;
constexpr float convincing = 1;
constexpr float sure = 0.5;
constexpr float doubtful = -0.3F;
constexpr float unlikely = -1.6F;
constexpr float near = -6;

const Kind* kind_asked(const Profile& name, std::string_view category, const Lexicon& lexicon) {
  const Kind* kind = kind_named(category, lexicon);
  // "Computer accessories" is where a shop keeps its mice, and "iPhone 14 case" asks for a case.
  return kind == nullptr || kind->name == "accessory" || name.is_accessory() ? name.kind : kind;
}

bool carries_on(const Comparison::Side& it) {
  using enum Trace;
  return it.is_carried_on || it.has_any(lacks_variant, lacks_letter, lacks_letters, lacks_digits);
}

/// Whether the other side has every word but for those that only say what kind of thing it is.
bool has_all_but_kind(const Comparison::Side& name, bool may_lack_brand) {
  return all_of(std::views::iota(0UL, name.met.size()), [&](std::size_t at) {
    const Role role = name.term(at).role;
    return name.met[at] > 0.85 || role == Role::kind || name.term(at).is_function_word() ||
           (may_lack_brand && role == Role::brand);
  });
}

/// The size of the name's code that the offer has in its model column, or 0.
std::size_t listed_code(const Profile& name, const Item& offer) {
  const std::string model = squeeze(offer.model);
  return has_digit(model) && name.mentions({model, Role::code}) ? model.size() : 0;
}

/// "Gaming PC Ryzen 9 5900X, RTX 4070": its own noun comes first, and other models come too.
bool lists_as_part(const Comparison::Side& offer) {
  const Term* head = head_noun(offer.profile.title());
  const float* first_met = find_in(offer.met, 1.0F);
  return head != nullptr && first_met != nullptr &&
         head < &offer.term(first_met - offer.met.data()) &&
         offer.has_any(Trace::lacks_key, Trace::lacks_code, Trace::lacks_number);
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
  std::vector<Lead> leads = index.leads_of(name_.profile);
  // A phone's thousand cases must not use up the patience.
  leads.push_back(seeks_accessory_ ? Lead{index.with(kind_->name), 0.3F}
                                   : Lead{index.with("", Facet::accessory), -0.3F});
  const auto ranked = Index::rank(std::move(leads), seed_budget);
  for (std::size_t misses = 0; const auto& [weight, position] : ranked) {
    if (misses == patience || suspects_.size() >= max_read || 4 * weight < ranked[0].first) break;
    if (has_item(exact, position)) continue;
    const Suspect& one = suspects_.emplace_back(examine(position));
    const bool may_be_it = one.is_whole || one.verdict.score > 2 * doubtful;
    misses = one.verdict.reason.empty() && may_be_it ? 0 : misses + 1;
  }
  weigh_field();
  decide();
}

Target::Suspect Target::examine(Position position) {
  using enum Trace;
  Suspect suspect{{index_.entry(position)}};
  Verdict& verdict = suspect.verdict;
  const Comparison comparison(name_, *verdict.entry, index_);
  const auto& [name, offer] = std::tie(comparison.first, comparison.second);
  const bool has_code = contains(name.profile.terms, Role::code, &Term::role);
  // "iPhone 14" and "WH-1000XM5" name no maker, and "Ryzen 9" a line that a maker may precede.
  const bool is_makers =
      !offer.has_any(lacks_lead) || name.profile.brand.empty() || name.term(0).kind != nullptr ||
      (name.term(0).role != Role::brand && name.met[0] == 1 && offer.term(0).role == Role::brand);
  const bool is_same_model = !carries_on(name) && !carries_on(offer);
  const bool is_unchanged = is_same_model && comparison[Bond::other_head] < 2;
  // The model column outweighs a title that shortens the code, or that adds a "Pro".
  const bool is_listed = is_makers && listed_code(name.profile, offer.entry.item) >= 5;
  suspect.is_exact =
      has_code && is_makers && (is_unchanged || is_listed) && has_all_but_kind(name, false);
  const bool may_lack_brand = !offer.has_any(lacks_opening) && !name.has_any(lacks_kind);
  suspect.is_whole =
      suspect.is_exact || (is_unchanged && (name.has_any(is_whole) ||
                                            (is_makers && has_all_but_kind(name, may_lack_brand))));
  // A shop may leave out the start of a code, or the colour, and word the rest as it likes.
  suspect.shares_code =
      is_same_model && comparison.has_any(Bond::lead) &&
      (comparison.is_tied(true) || (comparison[Bond::key] >= 1 && offer.telling.empty())) &&
      !name.has_any(lacks_key, lacks_code, lacks_number, lacks_start) &&
      !offer.has_any(lacks_start) && !comparison.has_any(Bond::other_measure, Bond::other_color);
  if (!suspect.is_exact || !is_listed) verdict.reason = comparison.contradiction;
  const bool adds_a_letter = verdict.reason == reason::other_model && offer.has_any(lacks_letter);
  if (verdict.reason.empty() || adds_a_letter) judge_kind(comparison, suspect);
  if (adds_a_letter && verdict.reason == reason::other_model && !suspect.is_stand_in)
    suspect.longer_code = offer.telling.front();
  suspect.inputs = comparison.inputs();
  verdict.score = weights_.name(suspect.inputs);
  const bool has_maker = offer.profile.has_known_brand || !offer.entry.item.brand.empty();
  suspect.is_unproven =
      !is_unchanged || (has_maker && !is_makers) || name.lacks_condition || suspect.is_stand_in ||
      (!name.telling.empty() && !comparison.is_tied(true)) ||
      (!has_code && offer.has_any(lacks_number, lacks_mark) && !offer.telling.empty());
  if (verdict.doubt.empty()) verdict.doubt = doubt_of(comparison);
  verdict.is_near = comparison.has_any(Bond::lead) &&
                    (kind_ == nullptr || offer.profile.is_a(*kind_) || comparison[Bond::key] >= 1);
  return suspect;
}

void Target::judge_kind(const Comparison& comparison, Suspect& suspect) {
  const Profile& item = comparison.second.profile;
  const Profile& name = name_.profile;
  std::string& doubt = suspect.verdict.doubt;
  if (seeks_accessory_ && (item.is_a(*kind_) || item.names(*kind_))) {
    // Any maker's will do.
    const bool fits = comparison.is_made_for && comparison.has_any(Bond::codes) &&
                      !comparison.first.has_any(Trace::lacks_key) &&
                      !carries_on(comparison.first) && !carries_on(comparison.second);
    if (fits) suspect.is_exact = suspect.is_whole = is_for_a_product_ = true;
    return;
  }
  // The maker's item whose model column has the name's code is that product, whatever its noun.
  const bool is_makers = !comparison.second.has_any(Trace::lacks_lead) || name.brand.empty();
  const std::size_t own_code = is_makers ? listed_code(name, suspect.verdict.entry->item) : 0;
  const bool is_product = item.kind != nullptr && !item.is_accessory();
  const std::string noun = item.kind == nullptr ? "" : item.kind->name;
  is_for_a_product_ |= seeks_accessory_ && is_product && suspect.is_exact;
  if (comparison.is_made_for && own_code < 5) {
    if (!seeks_accessory_ || item.kind != nullptr) suspect.verdict.reason = reason::accessory;
  } else if (name.is_accessory()) {
    // In "Slim Camera Pouch LCS-40" the code is the pouch's own.
    const Term& last = name.title().back();
    const bool is_own = last.clause == Clause::own && last.role <= Role::code;
    if (item.kind && !(is_own && comparison.is_tied())) suspect.verdict.reason = wrong_kind(item);
  } else if (item.is_accessory() && own_code < 4) {
    if (name.names(*item.kind)) return;
    doubt = "it may be an accessory" + (noun == "accessory" ? "" : ": " + noun);
    if (!is_makers || (kind_ != nullptr && !seeks_accessory_ && comparison[Bond::key] < 2))
      suspect.verdict.reason = reason::accessory;
  } else if (seeks_accessory_ && is_product) {
    doubt = fmt::format("this is the {}, not the {} for it", noun, kind_->name);
  } else if (comparison.has_any(Bond::other_kind) && !comparison.has_any(Bond::codes) &&
             head_noun(name.title()) != nullptr) {
    doubt = "it is another kind of thing: " + noun;
  } else if (is_product && (!kind_ || !item.is_a(*kind_)) && lists_as_part(comparison.second)) {
    doubt = "it may only contain it: " + noun;
  }
  suspect.is_stand_in = !doubt.empty();
}

/// An offer is less likely the product if another fits better, above all in the same shop, or if
/// its shop has many that fit alike.
void Target::weigh_field() {
  const auto counts = [](const Suspect& one) {
    return one.verdict.reason.empty() && !one.is_stand_in && !one.inputs.empty();
  };
  std::map<std::string_view, std::vector<float>> by_shop;
  float best = near;
  float convincing_ones = 0;
  for (const Suspect& suspect : suspects_ | std::views::filter(counts)) {
    convincing_ones += suspect.verdict.score >= sure ? 1 : 0;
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
    append(suspect.field_inputs,
           std::array{std::clamp(best - score, 0.0F, 8.0F) / 4,
                      std::min(shops_best - score, 8.0F) / 4, std::log(std::max(alike, 1.0F)),
                      best / 4, std::log1p(std::min(convincing_ones, 8.0F))});
    suspect.verdict.score = weights_.field(suspect.field_inputs);
    // "QE55Q9FNA" lies between the name's "QE55Q9FN" and a convincing "QE55Q9FNATXXU".
    const auto spells_it = [&, code = suspect.longer_code](const Suspect& one) {
      return counts(one) && one.is_whole && contains(one.verdict.entry->profile.letters, code);
    };
    if (suspect.longer_code.empty() || none_of(suspects_, spells_it)) continue;
    suspect.verdict.reason = {};
    suspect.is_whole = true;
  }
}

void Target::decide() {
  std::array best{-certain, -certain};  // Of the offers, and of the stand-ins.
  for (Suspect& suspect : suspects_) {
    auto& [entry, score, why, doubt, is_near] = suspect.verdict;
    if (suspect.is_exact) score = std::max(score, suspect.is_stand_in ? doubtful : sure);
    const bool needs_use = is_for_a_product_ && !suspect.inputs.empty() && why.empty();
    if (needs_use && suspect.is_stand_in && entry->profile.is_accessory()) why = reason::accessory;
    // Where others say what they are for, a title with no noun is the product itself.
    if (needs_use && entry->profile.kind == nullptr) {
      suspect.is_stand_in = suspect.is_unproven = true;
      doubt = "this may be the product itself, not the " + kind_->name + " for it";
      if (name_.profile.is_accessory()) why = reason::other_category;
    }
    float& top = best[suspect.is_stand_in || (is_for_a_product_ && suspect.inputs.empty()) ? 1 : 0];
    if (why.empty()) top = std::max(top, score);
  }
  const bool has_offer = best[0] >= doubtful;
  // With no convincing offer, the product is more likely absent than worded oddly.
  const bool is_present = best[has_offer ? 0 : 1] >= convincing;
  const bool is_code_rare = std::ranges::count(suspects_, true, &Suspect::shares_code) == 1;
  for (Suspect& suspect : suspects_) {
    auto& [entry, score, why, doubt, is_near] = suspect.verdict;
    const Profile& item = entry->profile;
    // A power supply is an accessory, but does not give way to an offer that has no noun.
    const auto is_of_another_kind = [&](const Suspect& other) {
      const Kind* kind = other.verdict.entry->profile.kind;
      return !other.is_stand_in && other.verdict.reason.empty() &&
             other.verdict.score >= doubtful && kind != nullptr && !item.is_a(*kind);
    };
    if (why.empty() && suspect.is_stand_in && has_offer &&
        (item.kind == item.shelf || any_of(suspects_, is_of_another_kind)))
      why = wrong_kind(item);
    const bool stands = is_present ? score >= (suspect.is_whole ? unlikely : doubtful)
                                   : suspect.is_whole || (suspect.shares_code && is_code_rare);
    if (why.empty() && !stands) why = reason::other_model;
    if (!why.empty() || (score >= sure && !suspect.is_unproven)) doubt.clear();
    is_near = is_near && score > near && why != reason::accessory;
  }
}

}  // namespace tine::shop
