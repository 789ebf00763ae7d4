#include "shop/answer/claim.hpp"

namespace tine::shop {
namespace {

bool has_subject(const Names& names) {
  return any_of(names, &Name::is_subject);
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
  while (!has_subject(heard)) {
    if (!source->is_bare && (prose.has(Signal::other, *source) || !prose.cues().is_known()))
      return false;
    source = prose.before(*source);
    if (source == nullptr || prose.has(Signal::none, *source)) return false;
    if (source->sentence != segment.sentence && !is_bare) return false;
    append(heard, source->products);
    if (!has_subject(heard)) is_bare = is_bare && source->is_bare;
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
  const bool is_qualified = lead != nullptr && lead->figures.empty() &&
                            has_subject(segment.products) &&
                            (has_subject(lead->products) || prose.has(Signal::each, *lead) ||
                             prose.has(Signal::total, *lead));
  is_plain = is_bare && is_one_product && segment.figures.size() == 1 && !is_qualified;
  for (const Segment* last = &segment;
       earlier.none() && (last = prose.before(prose.sentence_of(*last).front())) != nullptr;)
    earlier = spoken_of(prose.sentence_of(*last), ledger);
  topic = named.any() ? named : earlier;
}

}  // namespace tine::shop
