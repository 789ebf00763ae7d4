#include "shop/answer/prose.hpp"

namespace tine::shop {
namespace {

Name name_of(const Term& term, bool is_capitalised, const Ledger& ledger) {
  const auto where = [&](const auto& test) {
    OfferSet set;
    for (std::size_t at = 0; at < ledger.offers.size(); ++at) set[at] = test(ledger.profiles[at]);
    return set;
  };
  const bool is_kind = term.role == Role::kind;
  Name name{.is_kind = is_kind};
  name.has = ledger.with_siblings(where([&](const Profile& item) {
    return item.mentions(term) || (is_kind && item.is_a(*term.kind));
  }));
  if (name.has.none()) return name;
  name.excludes = ~name.has;
  // "Ripcord" and "Campus", at the start of a title, name a model as a brand does.
  const OfferSet makers = where([&](const Profile& item) {
    return item.brand == term.text ||
           (term.role == Role::word && is_capitalised &&
            contains(item.terms | std::views::take(2), term.text, &Term::text));
  });
  if (term.role == Role::code) {
    name.sort = Name::Sort::code;
    name.means = where([&](const Profile& item) {
      return item.mentions(term) && item.find(term)->clause != Clause::fits;
    });
  } else if (is_kind) {
    name.sort = Name::Sort::brand;
    name.means = where([&](const Profile& item) { return item.is_a(*term.kind); });
    name.excludes &= where([](const Profile& item) { return item.kind != nullptr; });
  } else if (makers.any()) {
    name.sort = Name::Sort::brand;
    name.means = makers;
  } else if (term.role == Role::variant || term.role == Role::color ||
             term.role == Role::material || term.role == Role::measure) {
    name.sort = Name::Sort::trait;
    name.means = term.is_vague ? OfferSet() : name.has;
    name.excludes &= where([&](const Profile& item) {
      return term.role == Role::variant ||
             any_of(item.terms, std::bind_front(&Term::answers_same_question, term));
    });
  }
  name.means = ledger.with_siblings(name.means);
  return name;
}

/// Shops and ids. They are blanked out, since a shop may be a brand too.
void take_addresses(std::string& text, const Ledger& ledger, Names& names) {
  const auto take = [&](const std::string& word, Name::Sort sort, const OfferSet& offers) {
    const std::string plain = lower_ascii(text);
    for (std::size_t at = 0; (at = find_word(plain, lower_ascii(word), at)) != npos;
         at += word.size()) {
      names.push_back({at, at + word.size(), sort, offers, offers, ~offers});
      text.replace(at, word.size(), word.size(), ',');
    }
  };
  std::map<std::string, OfferSet> shops;
  for (std::size_t at = 0; const Item& offer : ledger.offers) {
    const OfferSet own = OfferSet().set(at++);
    if (offer.platform.empty()) continue;
    shops[offer.platform] |= own;
    if (contains(text, offer.id)) take(offer.id, Name::Sort::code, own);
  }
  for (const auto& [shop, offers] : shops) take(shop, Name::Sort::shop, offers);
}

/// Whether the names, all of products or all of shops, speak of another offer than this one: one
/// that has all that this has, and a name besides that this cannot have.
bool rule_out(std::span<const Name> names, std::size_t offer) {
  OfferSet rivals = ~OfferSet();
  for (const Name& name : names) rivals &= name.has[offer] ? name.has : rivals;
  const bool has_code =
      any_of(names, [&](auto& name) { return name.sort == Name::Sort::code && name.means[offer]; });
  // Shops leave a brand or a part number out of a title, so with its code only a trait counts.
  return any_of(names, [&](const Name& name) {
    return name.is_subject() && name.excludes[offer] && (name.means & rivals).any() &&
           (!has_code || name.sort == Name::Sort::trait);
  });
}

}  // namespace

Names find_names(std::string_view text, const Ledger& ledger) {
  Names names;
  std::string rest(text);
  take_addresses(rest, ledger, names);
  const Reading reading(rest, ledger.lexicon);
  for (const Term& term : reading.terms) {
    const bool is_scrap = term.role == Role::word && term.text.size() < 3;
    if (term.is_function_word() || term.is_short_number() || is_scrap) continue;
    Name name = name_of(term, is_capital(rest[reading.begin_of(term)]), ledger);
    if (name.has.none()) continue;
    name.begin = reading.begin_of(term);
    name.end = reading.end_of(term);
    // "Plus" and "Air" name a model only behind the rest of its name.
    if (term.role == Role::variant && (names.empty() || name.begin - names.back().end > 1))
      name.means.reset();
    names.push_back(name);
  }
  std::ranges::sort(names, {}, &Name::begin);
  return names;
}

OfferSet left_by(std::span<const Name> names, OfferSet offers) {
  for (std::size_t at = 0; at < offers.size(); ++at)
    offers[at] = offers[at] && !rule_out(names, at);
  return offers;
}

bool names_a_model(const Names& names) {
  return any_of(names, [](const Name& name) {
    return name.is_subject() && name.sort >= Name::Sort::brand && !name.is_kind;
  });
}

OfferSet meant_by(std::span<const Name> names) {
  OfferSet meant;
  for (const Name& name : names) meant |= name.is_subject() ? name.means : OfferSet();
  return left_by(names, meant);
}

}  // namespace tine::shop
