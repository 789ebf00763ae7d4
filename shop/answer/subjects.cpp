#include "shop/answer/claim.hpp"

namespace tine::shop {
namespace {

bool has_subject(const Names& names) {
  return any_of(names, &Name::is_subject);
}

OfferSet owners_in(std::span<const Segment> segments, const Ledger& ledger,
                   const Segment* except = nullptr) {
  OfferSet owners;
  for (const Segment& segment : segments) {
    for (const Figure& figure : segment.figures) {
      if (&segment != except && figure.gap == Side::none) owners |= ledger.owners_of(figure);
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
  }
  for (const Segment& segment : sentence) {
    Names names = segment.products;
    for (Name& name : names) name.place = Name::Place::subject;
    offers |= meant_by(names);
  }
  return offers & ledger.priced;
}

/// "It costs $41.00" and "$44.50 at brio" are about the product named last. Other words may bring
/// in another, unless that product has no price in the sentence yet.
bool inherit_products(const Segment& segment, const Prose& prose, const Ledger& ledger,
                      Names& names) {
  bool is_bare = segment.is_bare;
  const Segment* source = &segment;
  Names heard = segment.products;
  while (!has_subject(heard)) {
    const bool turns =
        !source->is_bare && (prose.has(Signal::other, *source) || !prose.cues().is_known());
    source = prose.before(*source);
    if (turns || source == nullptr || prose.has(Signal::none, *source)) return false;
    if (source->sentence != segment.sentence && !is_bare) return false;
    append(heard, source->products);
    if (!has_subject(heard)) is_bare = is_bare && source->is_bare;
  }
  // In "Jaxon (large, black): $65" the colour is not the whole subject.
  for (const Segment* last = prose.before(*source);
       source != &segment && segment.is_bare && !names_a_model(heard) && last != nullptr &&
       last->sentence == segment.sentence && last->figures.empty() &&
       !prose.has(Signal::none, *last);
       last = prose.before(*last))
    append(heard, last->products);
  if (source != &segment && !is_bare &&
      (meant_by(heard) & owners_in(prose.sentence_of(segment), ledger, &segment)).any())
    return false;
  // Whatever else its sentence names may be meant instead, if words stand between.
  for (const Segment& other : prose.sentence_of(*source)) {
    if (&other >= source || source == &segment || (is_bare && source->sentence == segment.sentence))
      continue;
    for (Name name : other.products) {
      name.place = Name::Place::aside;
      heard.push_back(name);
    }
  }
  names = std::move(heard);
  return is_bare && source->is_bare;
}

/// From "At alto:" or "It is cheapest at alto, for …", but not from a shop that has had its price.
void inherit_shops(const Segment& segment, const Prose& prose, const Ledger& ledger,
                   Subjects& subjects) {
  const Segment* source = &segment;
  const auto goes_on = [&](const Segment& from) {
    return from.is_bare ||
           (!prose.has(Signal::other, from) && prose.leading_up_to(from) != nullptr);
  };
  while (source != nullptr && source->shops.empty() && goes_on(*source))
    source = prose.before(*source);
  if (source == nullptr || source == &segment || source->shops.empty() ||
      prose.has(Signal::none, *source))
    return;
  const bool leads_up =
      source->sentence == segment.sentence || prose.text()[source->end - 1] != '.';
  const OfferSet own = meant_by(subjects.products);
  const bool is_of_another = own.any() && left_by(source->products, own).none();
  const OfferSet served = owners_in(prose.sentence_of(*source), ledger, &segment) |
                          owners_in(prose.sentence_of(segment), ledger, &segment);
  if (leads_up && !is_of_another && (meant_by(source->shops) & served).none())
    subjects.shops = source->shops;
}

bool names_one_product(const Names& names) {
  OfferSet common = ~OfferSet();
  for (const Name& name : names) {
    if (name.means.any()) common &= name.has;
  }
  return names_a_model(names) && common.any();
}

}  // namespace

Subjects::Subjects(const Segment& segment, const Prose& prose, const Ledger& ledger)
    : products(segment.products),
      shops(segment.shops),
      named(spoken_of(prose.sentence_of(segment), ledger)) {
  const bool is_bare = inherit_products(segment, prose, ledger, products);
  is_one_product = names_one_product(products);
  // In "… the KT-410 and alto's KT-430 at $99.50" a list goes on.
  const Segment* last = prose.leading_up_to(segment);
  const bool ends_a_list = last != nullptr && last->figures.empty() &&
                           has_subject(last->products) && has_subject(segment.products);
  // "Per litre, the KT-410 is …"
  const bool is_qualified =
      std::any_of(prose.sentence_of(segment).data(), &segment, [&](const Segment& one) {
        return one.figures.empty() &&
               (prose.has(Signal::each, one) || prose.has(Signal::total, one) ||
                prose.has(Signal::pair, one));
      });
  is_plain =
      is_bare && is_one_product && segment.figures.size() == 1 && !ends_a_list && !is_qualified;
  inherit_shops(segment, prose, ledger, *this);
  priced = owners_in(prose.sentence_of(segment), ledger, &segment);
  for (const Segment* last = prose.before(prose.sentence_of(segment).front());
       last != nullptr && earlier.none(); last = prose.before(prose.sentence_of(*last).front()))
    earlier = spoken_of(prose.sentence_of(*last), ledger);
  topic = named.any() ? named : earlier;
}

}  // namespace tine::shop
