#include "shop/answer/claim.hpp"

namespace tine::shop {
namespace {

/// Of more than `max_freely_added` prices, only two or three are added up.
constexpr std::size_t max_added = 24;
constexpr std::size_t max_counts = 6;
constexpr std::array spelt_counts{2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 15, 20, 25, 30, 50, 100};

}  // namespace

FigureClaim::FigureClaim(const Figure& figure, const Segment& segment, const Prose& prose,
                         const Ledger& ledger, const Quantities& stated)
    : figure_(figure), segment_(segment), prose_(prose), ledger_(ledger), stated_(stated) {
  subjects_.is_plain = subjects_.is_plain && !figure.is_percent && figure.bound == Side::none &&
                       figure.gap == Side::none && figure.range == Side::none;
}

Meant FigureClaim::meaning() const {
  const auto if_true = [](bool holds) { return holds ? Meant(Quantity()) : std::nullopt; };
  // The difference between equal prices, or free shipping.
  if (figure_.value == Money() && !subjects_.is_plain) return Quantity();
  if (figure_.is_percent) return if_true(is_repeated() || as_gap() || is_suggestion());
  if (figure_.gap != Side::none) {
    if (auto gap = as_gap()) return gap;
    // In "$41.00 over at alto" the word is no cue.
    const Meant price = is_rounded_ || figure_.bound != Side::none ? std::nullopt : as_price();
    return price ? price : if_true(is_suggestion());
  }
  if (figure_.bound != Side::none) return if_true(is_suggestion() || holds_as_bound());
  if (auto price = as_price()) return price;
  if (subjects_.is_plain) return if_true(figure_.mark.empty() && is_repeated());
  if (auto sum = as_sum()) return sum;
  if (auto gap = may_be_gap() ? as_gap() : std::nullopt) return gap;
  if (auto unit = as_unit_price()) return unit;
  return if_true(is_repeated() || is_suggestion() || is_mean() || holds_as_range());
}

bool FigureClaim::takes(const Quantity& computed) const {
  const bool is_unit_price = computed.parts == 0;
  return !subjects_.is_plain && !figure_.is_percent && figure_.gap == Side::none &&
         is(computed, false) && (is_unit_price ? sentence_has(Signal::each) : may_add_up(computed));
}

std::string FigureClaim::fault() const {
  const std::string written = one_line(prose_.text_of(figure_), 40);
  if (figure_.bound != Side::none) return fmt::format("the bound of {} does not hold", written);
  if (figure_.is_percent || figure_.gap != Side::none)
    return fmt::format("{} is not the difference between what you compare", written);
  const OfferSet owners = ledger_.owners_of(figure_) & ledger_.in_view;
  for (std::size_t at = 0; const Item& offer : ledger_.offers) {
    if (owners[at++])
      return written + " is the price of " + offer.id +
             ", not of the product or shop named with it";
  }
  return fmt::format("{} is neither that item's price nor worked out from prices", written);
}

bool FigureClaim::is(const Quantity& quantity, bool as_rounded) const {
  return figure_.could_be_in(quantity.currency) && figure_.stands_for(quantity.value, as_rounded);
}

Meant FigureClaim::first_of(const Quantities& list, bool as_rounded) const {
  const Quantity* found = first_that(list, [&](auto& one) { return is(one, as_rounded); });
  return found == nullptr ? std::nullopt : std::optional(*found);
}

bool FigureClaim::sentence_has(Signal signal) const {
  return any_of(sentence_, [&](const Segment& one) { return prose_.has(signal, one); });
}

/// How many of a thing the sentence, what it goes on from, or the user speaks of.
std::vector<double> FigureClaim::counts() const {
  // "All three" are not three of one.
  if (has(Signal::all) && subjects_.topic.none()) return {};
  const Segment* last = prose_.before(sentence_.front());
  std::string words(last && subjects_.named.none() ? prose_.words_of(*last) : "");
  for (const Segment& one : sentence_) words += prose_.words_of(one);
  std::vector<double> counts;
  for (const std::string& text : {words, ledger_.users_counts}) {
    if (prose_.cues().has(Signal::pair, text)) add_once(counts, 2.0);
    for (const int count : spelt_counts) {
      if (spells(text, count, prose_.cues().language())) add_once(counts, 1.0 * count);
    }
    for (const double number : numbers_in(text)) {
      if (number >= 2 && number == std::floor(number)) add_once(counts, number);
    }
  }
  counts.resize(std::min(counts.size(), max_counts));
  return counts;
}

/// The sums that an answer would name with no more said: of what it speaks of, or of all its cards.
Quantities FigureClaim::totals() const {
  Quantities totals;
  for (const OfferSet& some : {subjects_.topic, subjects_.named | subjects_.earlier, ledger_.cards,
                               ledger_.cards & meant_by(segment_.shops), ledger_.shown})
    append(totals, ledger_.baskets_of(some));
  // "A kettle and a toaster" are one of each kind.
  std::vector<OfferSet> kinds;
  for (const Segment& one : sentence_) {
    for (const Name& name : one.products) {
      const OfferSet offers = name.means & ledger_.cards;
      if (name.is_kind && offers.any()) add_once(kinds, offers);
    }
  }
  append(totals, ledger_.baskets_of(kinds));
  append(totals, multiples_of(ledger_.prices_of(scope()), counts()));
  return totals;
}

Quantities FigureClaim::units() const {
  Quantities units;
  const std::vector<double> counts = this->counts();
  std::vector<double> sizes;
  for (const Segment& one : prose_.segments()) append(sizes, numbers_in(prose_.words_of(one)));
  append(sizes, counts);
  for (std::size_t at = 0; at < ledger_.offers.size(); ++at) {
    if (!scope()[at]) continue;
    const Quantities prices = ledger_.prices_of(OfferSet().set(at));
    const Item& offer = ledger_.offers[at];
    append(units, unit_prices(prices, numbers_in(offer.title + ' ' + offer.size)));
    append(units, unit_prices(prices, sizes));
  }
  append(units, unit_prices(stated_, counts));
  append(units, unit_prices(ledger_.baskets_of(scope()), counts));
  return units;
}

Meant FigureClaim::as_price() const {
  // Among all that was ever found, some price is near any round figure.
  const OfferSet near = meant_by(subjects_.products) | scope() | ledger_.cards;
  for (const Quantity& price : ledger_.prices) {
    if (is(price, is_rounded_ && (price.offers & near).any()) &&
        subjects_.allow(price.offers).any() && !is_out_of_order(price.offers))
      return price;
  }
  return std::nullopt;
}

/// "A and B cost x and y" gives the prices in the order of the names.
bool FigureClaim::is_out_of_order(const OfferSet& own) const {
  const auto is_swapped = [&](const Names& names, const Figure& other) {
    const auto only_of = [&](const OfferSet& these, const OfferSet& those) {
      return first_that(names, [&](const Name& name) {
        return name.is_subject() && (name.means & these).any() && (name.has & those).none();
      });
    };
    const Name* mine = only_of(own, ledger_.owners_of(other));
    const Name* yours = only_of(ledger_.owners_of(other), own);
    return mine != nullptr && yours != nullptr && (mine < yours) != (&figure_ < &other);
  };
  return any_of(segment_.figures, [&](const Figure& other) {
    return other.range == Side::none && other.gap == Side::none &&
           (is_swapped(subjects_.products, other) || is_swapped(subjects_.shops, other));
  });
}

Meant FigureClaim::as_sum() const {
  const auto best = [&](const Quantities& sums, bool rounded) {
    auto* sum = first_that(sums, [&](auto& one) { return is(one, rounded) && may_add_up(one); });
    return sum == nullptr ? Meant() : *sum;
  };
  if (auto total = best(totals(), is_rounded_)) return total;

  Quantities prices = ledger_.prices_of(subjects_.named);
  append(prices, ledger_.prices_of((ledger_.shown | ledger_.cards) & ~subjects_.named));
  Quantities sums = sums_of(first(prices, max_freely_added), max_freely_added);
  append(sums, sums_of(first(prices, max_added), 3));
  const std::vector<double> counts = this->counts();
  Quantities several = multiples_of(first(prices, max_freely_added / 2), counts);
  append(sums, multiples_of(first(prices, max_added), counts));
  append(several, first(prices, max_freely_added));
  append(sums, sums_of(several, 3));
  if (auto sum = best(sums, false)) return sum;

  // The figures that the answer has given may be added up further, and rounded.
  sums = sums_of(first(stated_, max_freely_added), is_rounded_ ? 2 : max_freely_added);
  append(sums, multiples_of(stated_, counts));
  append(sums, ledger_.fees);
  append(sums, stated_totals());
  return best(sums, is_rounded_);
}

bool FigureClaim::may_add_up(const Quantity& sum) const {
  const auto is_left_out = [&](const Name& name) {
    return name.is_subject() && name.sort == Name::Sort::code &&
           (name.has & ledger_.priced).any() && (name.has & sum.offers).none();
  };
  // Beside an offer's price, a total has that offer and not another of the same product.
  const OfferSet unpriced = ledger_.with_siblings(subjects_.priced) & ~subjects_.priced;
  const bool is_beside_price =
      segment_.shops.empty() && !has(Signal::other) && (sum.offers & unpriced).any();
  const OfferSet at_shops = meant_by(segment_.shops);
  return (at_shops.none() || (at_shops & sum.offers).any()) &&
         (segment_.figures.size() > 1 ||
          (!is_beside_price && none_of(subjects_.products, is_left_out)));
}

}  // namespace tine::shop
