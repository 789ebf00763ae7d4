#include "shop/catalog/target.hpp"

#include <algorithm>
#include <ranges>

#include "shop/catalog/head_noun.hpp"

namespace tine::shop {
namespace {

constexpr double doubtful = 0.5;

/// Below every other score, for what stands only if nothing else does.
constexpr double last_resort = 0.01;

/// One maker may give a shorter code to products of two kinds.
constexpr std::size_t own_code_size = 4;

/// Of a name's words, weighted by rarity: one word of a long name may be missing.
constexpr double min_name_coverage = 0.85;

/// Of the words of a name and a title, where the title lacks the name's part number.
constexpr double min_likeness = 0.5;

/// Two makers hardly ever share a code of this size.
constexpr std::size_t unique_code_size = 7;

/// More than a search should read without first trying the postings.
constexpr std::size_t many_items = 80;

bool leads_with_known_brand(const Profile& profile) {
  return !profile.terms.empty() && profile.terms.front().role == Role::brand;
}

bool is_own_code(const Term& term) {
  return term.role == Role::code && term.clause == Clause::own && term.text.size() >= own_code_size;
}

/// The codes of a name as it spaces them, for those that read as words: "DVISPL1VV".
std::vector<std::string> written_codes(std::string_view text, const Profile& name) {
  std::vector<std::string> codes;
  if (std::ranges::count(name.terms, Clause::fits, &Term::clause) > 0) return codes;
  for (const auto piece : std::views::split(text, ' ')) {
    std::string code = squeeze(std::string_view(piece.begin(), piece.end()));
    if (code.size() >= own_code_size && code.find_first_of("0123456789") != std::string::npos)
      codes.push_back(std::move(code));
  }
  return codes;
}

/// "Computer accessories" is where a shop keeps its mice: it asks for nothing that fits a mouse.
const Kind* kind_asked_by(std::string_view category) {
  const Kind* kind = kind_named(category);
  return kind != nullptr && kind->name == "accessory" ? nullptr : kind;
}

bool is_accessory_of_kind(const Profile& item, const Kind& kind) {
  return item.is_a(kind) || (item.is_accessory() && item.has_word(kind.name));
}

}  // namespace

Target::Target(std::string_view name, std::string_view expected_category, const Index& index)
    : index_(index),
      name_(name),
      gtin_(read_gtin(name)),
      has_code_(!name_.keys.empty() || std::ranges::any_of(name_.profile.terms, is_own_code)) {
  // "iPhone 14 case" asks for a case, even if the category says phone.
  const Kind* kind = name_.profile.is_accessory() ? nullptr : kind_asked_by(expected_category);
  if (kind == nullptr) kind = name_.profile.kind;
  wants_product_ = kind != nullptr && !kind->is_accessory;
  accessory_ = wants_product_ ? nullptr : kind;
  recalled_ = recall_all();
  learn_from_offers(written_codes(name, name_.profile));
}

/// Only the offers tell "TN-315 toner", which is a toner, from "HL-4570CDW toner", which takes one.
void Target::learn_from_offers(const std::vector<std::string>& codes) {
  if (!has_code_ && codes.empty()) return;
  for (const Position position : recalled_) {
    const auto offer = index_.entry(position);
    const Profile& item = offer->profile;
    if (item.kind == nullptr) continue;
    const bool is_own = owns_code(*offer, codes);
    has_code_ = has_code_ || is_own;
    if (is_own && item.is_accessory()) {
      own_kinds_.push_back(item.kind);
      if (accessory_ != nullptr && is_accessory_of_kind(item, *accessory_)) accessory_ = nullptr;
    } else if (accessory_ != nullptr && !item.is_accessory()) {
      names_product_ = names_product_ || judge_model(item, false).score == 1;
    }
  }
}

std::vector<Position> Target::recall_all() const {
  if (!gtin_.empty()) return index_.recall({.text = gtin_});
  std::vector<Position> positions = recall_by_name();
  for (const auto& key : name_.keys) unite(positions, index_.recall(key));
  if (name_.keys.empty() || !name_.part_number.empty()) unite(positions, recall_alike());
  return positions;
}

/// The items that may have all the name's codes and words.
std::vector<Position> Target::recall_by_name() const {
  const auto rarity = [this](const Term& term) { return index_.rarity(term.text); };
  std::vector<Term> needed = name_.codes;
  double all_words = 0;
  for (const auto& word : name_.words) all_words += rarity(word);
  for (const auto& word : name_.words) {
    if (rarity(word) > (1 - min_name_coverage) * all_words) needed.push_back(word);
  }
  std::vector<Position> positions;
  if (!name_.codes.empty()) {
    positions = index_.recall(
        std::ranges::max(name_.codes, {}, [](const Term& term) { return term.text.size(); }));
  } else {
    for (const auto& word : name_.words) unite(positions, index_.recall(word));
  }
  // A word may be spaced otherwise in a title, so words rule items out only where there are many.
  std::ranges::sort(needed, std::greater(), rarity);
  for (const auto& term : needed) {
    if (positions.size() > many_items) index_.narrow(positions, term);
  }
  return positions;
}

/// The items that share the most of the name's rarest words. They also bring up the near misses, so
/// that the rejections explain a "not found".
std::vector<Position> Target::recall_alike() const {
  std::vector<Term> words;
  std::ranges::copy_if(name_.profile.terms, std::back_inserter(words), [](const Term& term) {
    return term.role != Role::code && term.role != Role::filler;
  });
  std::ranges::stable_sort(words, std::greater(),
                           [this](const Term& term) { return index_.rarity(term.text); });
  std::vector<Position> positions;
  for (const auto& word : words) {
    if (positions.empty()) positions = index_.recall(word);
    if (positions.size() <= many_items) continue;
    std::vector<Position> fewer = positions;
    index_.narrow(fewer, word);
    if (!fewer.empty()) positions = std::move(fewer);
  }
  // A name with neither codes nor words of its own has no other way to be found.
  if (!name_.codes.empty() || !name_.words.empty())
    positions.resize(std::min(positions.size(), many_items));
  return positions;
}

Fit Target::fit(const Term& code, const Profile& item, bool fits_count) const {
  if (code.needs_exact_spelling && !item.spelling.has(code.text)) return Fit::none;
  return fit_code(code.text, name_.profile, item, fits_count || code.clause == Clause::fits);
}

Fit Target::fit_keys(const Profile& item, bool fits_count) const {
  auto best = Fit::none;
  for (const auto& key : name_.keys) {
    const auto found = fit(key, item, fits_count);
    if (found == Fit::other_color && !has_part_number(item)) return found;
    best = std::max(best, found);
  }
  if (best == Fit::none && !name_.short_form.text.empty())
    return fit(name_.short_form, item, fits_count);
  return best;
}

Fit Target::fit_name(const Profile& item, bool fits_count) const {
  auto worst = Fit::exact;
  for (const auto& code : name_.codes) worst = std::min(worst, fit(code, item, fits_count));
  if (worst == Fit::none || !has_name_words(item) || continues_name(item) || has_rival_key(item))
    return Fit::none;
  return worst;
}

/// Whether the item has the name's line but another model in it: the E8200 among "Core 2" chips.
bool Target::has_rival_key(const Profile& item) const {
  return std::ranges::any_of(name_.keys, [&](const Term& key) {
    return std::ranges::any_of(item.terms, [&](const Term& term) {
      return term.role == Role::code && term.clause == Clause::own &&
             are_siblings(key.text, term.text) && !name_.profile.mentions(term);
    });
  });
}

bool Target::has_name_words(const Profile& item) const {
  if (name_.words.empty() && name_.codes.empty()) {
    return std::ranges::all_of(name_.profile.terms,
                               [&](const Term& term) { return item.mentions(term); });
  }
  double all = 0;
  double found = 0;
  for (const auto& word : name_.words) {
    const double weight = index_.rarity(word.text);
    all += weight;
    if (item.mentions(word)) found += weight;
  }
  return found >= min_name_coverage * all;
}

/// Whether the item is "AirPods Pro 2" where the name is "AirPods Pro".
bool Target::continues_name(const Profile& item) const {
  if (name_.words.empty() || !name_.codes.empty()) return false;
  return std::ranges::adjacent_find(item.terms, [&](const Term& term, const Term& next) {
           // Four digits are more often a year.
           const bool is_number = next.role == Role::code && next.text.size() <= 3 &&
                                  next.text.find_first_not_of("0123456789") == std::string::npos;
           return term.text == name_.words.back().text && is_number && !next.after_pause;
         }) != item.terms.end();
}

/// Whether the item gives the name's part number as its own.
bool Target::has_part_number(const Profile& item) const {
  const auto& number = name_.part_number;
  if (number.empty()) return false;
  return item.model == number ||
         (item.spelling.ends_first_field(number) && item.terms.back().clause != Clause::fits);
}

bool Target::is_by_named_maker(const Profile& item) const {
  const auto& name = name_.profile;
  return name.brand == item.brand || name.has_word(item.brand);
}

/// Whether the maker's offer gives a code of the name as its own model.
bool Target::owns_code(const Entry& offer, const std::vector<std::string>& codes) const {
  const Profile& item = offer.profile;
  if (!is_by_named_maker(item)) return false;
  const auto is_model = [&](const Term& term) { return term.text == item.model; };
  const auto is_named = [&](const Term& term) { return is_model(term) && is_own_code(term); };
  if (std::ranges::none_of(name_.profile.terms, is_named) &&
      std::ranges::count(codes, squeeze(offer.item.model)) == 0) {
    return false;
  }
  // Some shops fill the column with the model that the item fits. A title that has already said
  // what it fits, as in "Case for Laptops CV617", ends in its own.
  const auto fitted = std::ranges::find_if(item.terms, [&](const Term& term) {
    return term.clause == Clause::fits && (term.kind != nullptr || is_model(term));
  });
  return fitted == item.terms.end() || !is_model(*fitted);
}

/// Whether the item is the maker's, and of a kind under which a shop sells the named code.
bool Target::is_of_own_kind(const Profile& item) const {
  const bool starts_with_maker = !item.terms.empty() && item.terms[0].text == name_.profile.brand;
  return (starts_with_maker || is_by_named_maker(item)) &&
         std::ranges::any_of(own_kinds_, [&](const Kind* kind) { return item.is_a(*kind); });
}

bool Target::has_other_brand(const Profile& item) const {
  const auto& name = name_.profile;
  if (name.brand.empty() || item.has_word(name.brand) || item.spelling.has(name.brand)) {
    return false;
  }
  if (item.brand.empty()) {
    // A mere word in common is too little where the title starts with a model of its own, or with
    // anything else while the name's maker is well known.
    const auto is_other_start = [&](const Term& first) {
      return (first.role == Role::code && is_distinctive(first.text)) ||
             (leads_with_known_brand(name) && !name.mentions(first));
    };
    const bool starts_otherwise =
        name_.codes.empty() && !item.terms.empty() && is_other_start(item.terms[0]);
    return fit_keys(item, true) == Fit::none && (name_.words.empty() || starts_otherwise);
  }
  if (name.has_word(item.brand) || name.spelling.has(item.brand)) return false;
  // Either may start with a product line, as in "Bravia KD-55X85".
  const bool both_are_brands = (leads_with_known_brand(name) || index_.is_brand(name.brand)) &&
                               (leads_with_known_brand(item) || index_.is_brand(item.brand));
  return both_are_brands || std::ranges::none_of(name_.keys, [](const Term& key) {
           return key.text.size() >= unique_code_size;
         });
}

/// Whether another maker's item names the product: "HP Intel Xeon", or a guide to a camera. It
/// gives way to the named maker's own.
bool Target::is_other_edition(const Profile& item) const {
  const auto& name = name_.profile;
  if (name.brand == item.brand) return false;
  const bool names_line = name.kind != nullptr && head_noun(name.terms) == nullptr;
  if (names_line && item.kind == nullptr) return true;
  return leads_with_known_brand(name) &&
         (leads_with_known_brand(item) || (item.has_brand_column && item.kind == nullptr));
}

/// The share of the words of `from` that `in` has too, weighted by rarity.
double Target::share_found(const Profile& from, const Profile& in) const {
  double all = 0;
  double found = 0;
  for (const auto& term : from.terms) {
    if (is_function_word(term) || (term.role == Role::code && is_distinctive(term.text))) continue;
    const double weight = index_.rarity(term.text);
    all += weight;
    if (in.mentions(term)) found += weight;
  }
  return all == 0 ? 0 : found / all;
}

/// An item without the name's part number may still be the product, if it has the name's other
/// codes, no rival code, and words that say the same.
Verdict Target::judge_description(const Profile& item, bool fits_count) const {
  const auto& name = name_.profile;
  const auto is_rival = [&](const Term& term) {
    return term.role == Role::code && !name.mentions(term) &&
           std::ranges::any_of(name.terms, [&](const Term& own) {
             return own.role == Role::code && are_siblings(own.text, term.text);
           });
  };
  const auto has_code = [&](const Term& code) {
    return fit(code, item, fits_count) >= Fit::same_model;
  };
  if (std::ranges::any_of(item.terms, is_rival) || are_siblings(item.model, name_.part_number) ||
      !std::ranges::all_of(name_.codes, has_code) || continues_name(item)) {
    return {0, reason::other_model};
  }
  const auto ends_number = [&](const Term& term) {
    return term.role == Role::code && term.text.size() >= 4 &&
           name_.part_number.ends_with(term.text);
  };
  const bool shares_code = !name_.codes.empty() || std::ranges::any_of(item.terms, ends_number);
  const double likeness = (share_found(name, item) + share_found(item, name)) / 2;
  return {shares_code && likeness >= min_likeness ? likeness * doubtful * doubtful : 0,
          reason::other_model};
}

Verdict Target::judge_model(const Profile& item, bool fits_count) const {
  auto found = fit_keys(item, fits_count);
  if (found == Fit::none && !name_.part_number.empty()) return judge_description(item, fits_count);
  if (found == Fit::none) found = fit_name(item, fits_count);
  switch (found) {
    case Fit::none:
      return {0, reason::other_model};
    case Fit::made_for:
      return {0, reason::accessory};
    case Fit::other_color:
      return {0, reason::other_variant};
    default:
      // The part number tells one colour or kit of a model from the next.
      const bool lacks_number = !name_.part_number.empty() && !item.spelling.has(name_.part_number);
      return {lacks_number ? doubtful : 1, reason::other_variant};
  }
}

/// Whether an item that has the model is the thing itself. Which kind of product the category
/// names does not count: shops disagree on what to call a product, but not on its code.
Verdict Target::judge_as_itself(const Profile& item) const {
  const auto& name = name_.profile;
  if (is_of_own_kind(item)) return {1};
  if (item.is_accessory()) {
    // With no kind to go by, the name may be that of its maker's accessory: "Brother TN-315".
    const bool own_brand = name.brand.empty() || name.brand == item.brand;
    const bool may_be_meant = has_part_number(item) || (own_brand && !wants_product_);
    return {may_be_meant ? doubtful : 0, reason::accessory};
  }
  if (has_code_ || name.kind == nullptr || item.kind == nullptr || item.is_a(*name.kind))
    return {1};
  // Without a code the noun is part of the name: a "Steel Kettle" is no "Steel Bottle".
  return {item.has_word(name.kind->name) ? doubtful : 0, reason::other_category};
}

Verdict Target::judge_as_accessory(const Profile& item) const {
  if (is_accessory_of_kind(item, *accessory_)) return {1};
  const auto why = item.is_accessory() ? reason::accessory : reason::other_category;
  // A category may be wrong, so only what is surely of its kind displaces the model.
  if (!name_.profile.is_accessory()) return {0, why};
  if (has_part_number(item)) return {doubtful, why};
  if (item.is_accessory()) {
    const bool has_number = !name_.part_number.empty() && item.spelling.has(name_.part_number);
    return {has_number || is_of_own_kind(item) ? doubtful : 0, why};
  }
  if (item.kind != nullptr) return {0, why};
  // With no known noun, it may be made for the model, or be the accessory that the code names.
  const bool is_made_for = std::ranges::any_of(name_.codes, [&](const Term& code) {
    return fit_code(code.text, name_.profile, item, false) == Fit::made_for;
  });
  return {is_made_for || (has_code_ && !names_product_) ? doubtful : 0, why};
}

bool Target::has_as_sibling(const Profile& item, const Verdict& verdict) const {
  if (accessory_ != nullptr || item.is_accessory() || item.brand.empty() ||
      !is_by_named_maker(item))
    return false;
  const auto is_like = [&](const Term& code) {
    return std::ranges::any_of(item.terms, [&](const Term& term) {
      return term.role == Role::code && term.clause == Clause::own &&
             term.text.starts_with(code.text.substr(0, 2)) && are_siblings(code.text, term.text);
    });
  };
  return verdict.reason == reason::other_variant ||
         (verdict.reason == reason::other_model && std::ranges::any_of(name_.codes, is_like));
}

Verdict Target::judge(const Profile& item) const {
  if (!gtin_.empty()) return {item.has_word(gtin_) ? 1.0 : 0.0, reason::other_model};
  const Verdict verdict = judge(item, accessory_ != nullptr);
  if (verdict.score > 0 || accessory_ == nullptr || name_.profile.is_accessory()) return verdict;
  // Only the category asks for an accessory. If none fits, the model itself is the answer.
  return {judge(item, false).score * last_resort, verdict.reason};
}

Verdict Target::judge(const Profile& item, bool as_accessory) const {
  const auto& name = name_.profile;
  const auto model = judge_model(item, as_accessory);
  if (model.score == 0) return model;
  const auto kind = as_accessory ? judge_as_accessory(item) : judge_as_itself(item);
  if (kind.score == 0) return kind;
  if (has_other_brand(item)) return {0, reason::other_brand};
  if (!has_part_number(item) && (adds_variant(item, name) || adds_variant(name, item))) {
    return {0, reason::other_model};
  }
  if (measures_differ(name, item) || colors_differ(name, item) || choices_differ(name, item)) {
    return {0, reason::other_variant};
  }
  if (!(as_accessory && names_product_) && is_other_edition(item)) {
    return {model.score * kind.score * doubtful, reason::other_brand};
  }
  return {model.score * kind.score, kind.score < 1 ? kind.reason : model.reason};
}

}  // namespace tine::shop
