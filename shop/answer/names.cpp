#include "shop/answer/claim.hpp"

namespace tine::shop {
namespace {

Name name_of(const Term& term, bool is_capitalised, const Ledger& ledger) {
  const auto where = [&](const auto& test) {
    OfferSet set;
    for (std::size_t at = 0; at < ledger.offers.size(); ++at) set[at] = test(ledger.profiles[at]);
    return set;
  };
  using enum Role;
  const bool is_kind = term.role == kind;
  Name name{.is_kind = is_kind};
  name.has = ledger.with_siblings(where([&](const Profile& item) {
    return item.mentions(term) || (is_kind && item.is_a(*term.kind));
  }));
  if (name.has.none()) return name;
  name.excludes = ~name.has;
  // "Ripcord" and "Campus", at the start of a title, name a model as a brand does.
  const OfferSet makers = where([&](const Profile& item) {
    const bool leads = contains(item.terms | std::views::take(2), term.text, &Term::text);
    return item.brand == term.text || (term.role == word && is_capitalised && leads);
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
  } else if (contains(std::array{variant, color, material, measure}, term.role)) {
    name.sort = Name::Sort::trait;
    name.means = term.is_vague ? OfferSet() : name.has;
    name.excludes &= where([&](const Profile& item) {
      return term.role == variant ||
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
      blank(text, at, at + word.size(), ',');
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

/// The offers whose prices the rest of its sentence gives.
OfferSet priced_beside(const Segment& segment, const Prose& prose, const Ledger& ledger) {
  OfferSet owners;
  for (const Segment& other : prose.sentence_of(segment)) {
    for (const Figure& figure : other.figures) {
      if (&other != &segment && figure.gap == Side::none) owners |= ledger.owners_of(figure);
    }
  }
  return owners;
}

OfferSet spoken_of(std::span<const Segment> sentence, const Ledger& ledger) {
  OfferSet offers;
  for (const Segment& segment : sentence) {
    for (const Figure& figure : segment.figures) {
      if (!figure.is_rounded) offers |= ledger.with_siblings(ledger.owners_of(figure));
    }
    Names names = segment.products;
    for (Name& name : names) name.place = Name::Place::subject;
    offers |= meant_by(names);
  }
  return offers & ledger.priced;
}

/// "It costs $41.00" and "$44.50 at brio" are about the product named last. Other words may bring
/// in another, unless that product has no price in the sentence yet.
bool inherit_products(const Segment& segment, const Prose& prose, Subjects& subjects) {
  bool is_bare = segment.is_bare;
  const Segment* source = &segment;
  Names heard = segment.products;
  const bool is_foreign = !prose.cues().is_known();
  while (none_of(heard, &Name::is_subject)) {
    if (!source->is_bare && (prose.has(Signal::other, *source) || is_foreign)) return false;
    source = prose.before(*source);
    if (source == nullptr || prose.has(Signal::none, *source)) return false;
    if (source->sentence != segment.sentence && !is_bare) return false;
    append(heard, source->products);
    if (none_of(heard, &Name::is_subject)) is_bare = is_bare && source->is_bare;
  }
  if (source == &segment) return is_bare;
  if (!is_bare && (meant_by(heard) & subjects.priced).any()) return false;
  // In "Jaxon (large, black): $65" the colour is not the whole subject. Whatever else the sentence
  // names may be meant instead.
  for (const Segment* last = source; (last = prose.leading_up_to(*last)) != nullptr;) {
    const bool completes = segment.is_bare && !names_a_model(heard) && last->figures.empty();
    for (Name name : last->products) {
      if (!completes) name.place = Name::Place::aside;
      if (completes || !is_bare || source->sentence != segment.sentence) heard.push_back(name);
    }
  }
  subjects.products = std::move(heard);
  return is_bare && source->is_bare;
}

/// From "At alto:" or "It is cheapest at alto, for …", but not from a shop that has had its price.
void inherit_shops(const Segment& segment, const Prose& prose, const Ledger& ledger,
                   Subjects& subjects) {
  const Segment* source = &segment;
  while (source != nullptr && source->shops.empty()) {
    if (!source->is_bare && prose.has(Signal::other, *source)) return;
    source = source->is_bare ? prose.before(*source) : prose.leading_up_to(*source);
  }
  if (source == nullptr || source == &segment || prose.has(Signal::none, *source)) return;
  OfferSet served = subjects.priced;
  for (const Figure& figure : source->figures) served |= ledger.owners_of(figure);
  const bool leads_up = source->sentence == segment.sentence || prose.stop_of(*source) != '.';
  if (leads_up && (meant_by(source->shops) & served).none()) subjects.shops = source->shops;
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
  for (std::size_t i = 0; i < offers.size(); ++i) offers[i] = offers[i] && !rule_out(names, i);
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

Subjects::Subjects(const Segment& segment, const Prose& prose, const Ledger& ledger)
    : products(segment.products), shops(segment.shops) {
  named = spoken_of(prose.sentence_of(segment), ledger);
  priced = priced_beside(segment, prose, ledger);
  const bool is_bare = inherit_products(segment, prose, *this);
  inherit_shops(segment, prose, ledger, *this);
  OfferSet common = ~OfferSet();
  for (const Name& name : products) common &= name.means.any() ? name.has : common;
  is_one_product = names_a_model(products) && common.any();
  // Words with no figure may lead up to more than a price: "Per litre, …", "The KT-410 and …".
  const Segment* lead = prose.leading_up_to(segment);
  const bool is_qualified = lead && lead->figures.empty() &&
                            any_of(segment.products, &Name::is_subject) &&
                            (any_of(lead->products, &Name::is_subject) ||
                             prose.has(Signal::each, *lead) || prose.has(Signal::total, *lead));
  is_plain = is_bare && is_one_product && segment.figures.size() == 1 && !is_qualified;
  for (const Segment* last = &segment;
       earlier.none() && (last = prose.before(prose.sentence_of(*last).front())) != nullptr;)
    earlier = spoken_of(prose.sentence_of(*last), ledger);
  topic = named.any() ? named : earlier;
}

}  // namespace tine::shop
