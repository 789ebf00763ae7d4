#include "shop/catalog/likeness.hpp"

#include <algorithm>

#include "shop/catalog/evidence.hpp"

namespace tine::shop {
namespace {

bool is_product(const Profile& profile) {
  return profile.kind != nullptr && !profile.is_accessory();
}

bool names_kind(const Profile& profile, const Kind& kind) {
  return std::ranges::any_of(profile.terms, [&](const Term& term) {
    return term.kind != nullptr && term.clause == Clause::own && related(*term.kind, kind);
  });
}

bool is_accessory_of(const Offer& a, const Offer& b, const Evidence& evidence) {
  if (!a.profile.is_accessory()) return false;
  const auto& kind = *a.profile.kind;
  if (b.profile.is_a(kind) || names_kind(b.profile, kind)) return false;
  // An offer that bears the accessory's own number is that accessory, by another name.
  if (gives_model_of(b, a)) return false;
  if (is_product(b.profile)) return true;
  const bool ends_in_fits =
      !a.profile.terms.empty() && a.profile.terms.back().clause == Clause::fits;
  if (evidence.same_number && !ends_in_fits) return false;
  // Shops shelve things oddly, so the category column alone is no proof.
  return std::ranges::count(a.profile.terms, &kind, &Term::kind) > 0;
}

/// "Hinge for WH-1000XM5" is an accessory, though its noun is unknown.
bool is_made_for(const Offer& a, const Offer& b) {
  // With no kind to go by, it must be another maker's, and not merely end in its own number.
  const bool may_be = b.profile.kind == nullptr
                          ? a.profile.brand != b.profile.brand && a.last_code.empty()
                          : is_product(b.profile) && !a.profile.is_a(*b.profile.kind);
  if (!may_be) return false;
  return std::ranges::any_of(b.keys, [&](const std::string& key) {
    return fit_code(key, b.profile, a.profile, false) == Fit::made_for &&
           fit_code(key, b.profile, b.profile, false) != Fit::made_for;
  });
}

/// A shared key outweighs a variant of some word, but not a variant of the key: "RTX 4070 Ti".
bool is_variant_of(const Offer& a, const Offer& b, const Evidence& evidence) {
  const auto* name = varied_name(a.profile, b.profile);
  return name != nullptr && (name->role == Role::code || !evidence.shares_key());
}

/// "2-Pack" multiplies a product, where "200 Pack" only says what is in the box.
bool packs_differ(const Offer& a, const Offer& b) {
  constexpr int max_multipack = 12;
  return a.pack != b.pack && std::max(a.pack, b.pack) <= max_multipack;
}

bool counts_differ(const Offer& a, const Offer& b) {
  return std::ranges::any_of(a.counts, [&](const auto& count) {
    const auto other = b.counts.find(count.first);
    return other != b.counts.end() &&
           std::ranges::find_first_of(count.second, other->second) == count.second.end();
  });
}

/// No shop sells at an eighth of another's price: the cheap offer is a part that names the product.
bool is_too_cheap(const Offer& a, const Offer& b) {
  constexpr std::int64_t factor = 8;
  if (!a.price || !b.price || a.price->currency != b.price->currency) return false;
  return is_product(b.profile) && b.price->amount.units > factor * a.price->amount.units;
}

/// Differences that no likeness of words makes up for.
bool contradict(const Offer& a, const Offer& b, const Evidence& evidence) {
  const auto& p = a.profile;
  const auto& q = b.profile;
  if (a.condition != b.condition || evidence.key == Fit::other_color) return true;
  if (measures_differ(p, q) || colors_differ(p, q)) return true;
  if (is_accessory_of(a, b, evidence) || is_accessory_of(b, a, evidence)) return true;
  if (is_made_for(a, b) || is_made_for(b, a)) return true;
  // The maker's own number settles what differing words leave open.
  if (evidence.same_number) return false;
  if (choices_differ(p, q) || is_too_cheap(a, b) || is_too_cheap(b, a) ||
      (!evidence.shares_key() && counts_differ(a, b)))
    return true;
  if (packs_differ(a, b) || is_variant_of(a, b, evidence) || is_variant_of(b, a, evidence))
    return true;
  return !evidence.is_tied() &&
         (evidence.rival_keys || evidence.other_codes || materials_differ(p, q) ||
          adds_generation(p, q) || adds_generation(q, p));
}

/// Titles in two languages may have little in common but the brand and the model.
bool is_settled_by_key(const Evidence& evidence) {
  return evidence.shares_key() && !evidence.other_brands && !evidence.other_models &&
         !evidence.rival_keys && evidence.least_overlap > 0;
}

/// "M7" alone could be anything, but one maker has one M7 mouse. That only one shop adds the part
/// number, or more words, says nothing against it.
bool is_settled_by_short_code(const Offer& a, const Offer& b, const Evidence& evidence) {
  const auto& p = a.profile;
  const auto& q = b.profile;
  if (!is_product(p) || p.kind != q.kind || p.brand.empty() || p.brand != q.brand) return false;
  if (evidence.unmatched_keys == 2 || evidence.other_models || evidence.rival_keys ||
      evidence.other_words) {
    return false;
  }
  const auto names_model = [](const Term& term) {
    return term.role == Role::code && term.clause == Clause::own &&
           term.script == Script::letters && !Lexicon::get().is_standard(term.text);
  };
  const auto first = std::ranges::find_if(p.terms, names_model);
  const auto second = std::ranges::find_if(q.terms, names_model);
  return first != p.terms.end() && second != q.terms.end() && first->text == second->text &&
         !evidence.other_codes;
}

/// Without a code, "Trail Backpack" is not "Summit Backpack", nor is a bare "Sony Headphones" any
/// one model.
bool is_too_vague(const Offer& a, const Offer& b, const Evidence& evidence) {
  if (evidence.is_tied() || evidence.same_number || evidence.same_short_code) return false;
  return evidence.other_words || (evidence.unmatched_keys > 0 && !(a.is_wordy() && b.is_wordy()));
}

/// Above zero for one product. The weights are a logistic regression; docs/catalogues.md says on
/// what.
double weigh(const Evidence& evidence) {
  const auto when = [](bool holds, double weight) { return holds ? weight : 0; };
  const double in_favor = when(evidence.shares_key(), 0.7) + when(evidence.key == Fit::exact, 1.2) +
                          when(evidence.same_number, 3.5) + when(evidence.key_in_summary, 6.0) +
                          when(evidence.code_in_key, 2.5) + when(evidence.same_short_code, 0.7) +
                          2.4 * evidence.least_overlap + 2.6 * evidence.most_overlap;
  const double against = when(evidence.rival_keys, 2.5) + when(evidence.other_models, 1.4) +
                         when(evidence.other_brands, 1.9) + 1.6 * evidence.unmatched_keys;
  return in_favor - against - 3.1;
}

}  // namespace

Likeness compare(const Offer& a, const Offer& b) {
  if (!a.gtin.empty() && a.gtin == b.gtin) {
    // Shops sell used goods and multipacks under the single item's number.
    return a.condition == b.condition && !packs_differ(a, b) ? Likeness::same : Likeness::different;
  }
  if (!a.size.empty() && !b.size.empty() && a.size != b.size) return Likeness::different;
  const Evidence evidence(a, b);
  if (contradict(a, b, evidence)) return Likeness::different;
  if (is_settled_by_key(evidence) || is_settled_by_short_code(a, b, evidence))
    return Likeness::same;
  if (!is_too_vague(a, b, evidence) && weigh(evidence) >= 0) return Likeness::same;
  const bool is_other = evidence.other_brands || evidence.unmatched_keys == 2;
  return is_other && !evidence.shares_key() ? Likeness::different : Likeness::unclear;
}

}  // namespace tine::shop
