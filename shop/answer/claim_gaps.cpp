// A figure as a difference, in money or in percent.

#include "shop/answer/claim.hpp"

namespace tine::shop {

/// With no word for it, only a figure that is exact and no price passes for a difference.
bool FigureClaim::may_be_gap() const {
  return sentence_has(Signal::spare) || sentence_has(Signal::apart) || has(Signal::budget) ||
         (!has(Signal::total) && !figure_.is_rounded && figure_.range == Side::none &&
          ledger_.owners_of(figure_).none());
}

Meant FigureClaim::as_gap() const {
  constexpr std::size_t max_operands = 200;
  const bool is_loose = is_rounded_ || figure_.is_percent || figure_.bound != Side::none;
  // First the single figures, then totals that the answer does not give.
  Quantities sides = filtered(stated_, [&](auto& one) { return !one.is_gap || !is_loose; });
  for (const auto* more : {&ledger_.said, &ledger_.bands, &ledger_.fees}) append(sides, *more);
  const OfferSet further = is_loose ? ledger_.cards : ledger_.in_view;
  append(sides, ledger_.prices_of(subjects_.named | subjects_.earlier | further));
  const std::size_t singles = sides.size();
  append(sides, totals());
  const Quantities parts = filtered(stated_, [](const Quantity& part) { return part.parts <= 1; });
  if (!is_loose) append(sides, sums_of(first(parts, max_freely_added / 2), max_freely_added));
  const bool is_left = has(Signal::spare) && !has(Signal::apart) && figure_.gap == Side::none;
  const bool is_from_budget = speaks_of_budget() || (is_left && !ledger_.said.empty());
  const Side budget_side = is_left ? Side::low : is_from_budget ? figure_.gap : Side::none;
  if (is_left && !figure_.is_whole())
    append(sides, sums_of(first(ledger_.prices_of(ledger_.cards), max_freely_added), 2));
  for (const Quantity& low : first(sides, max_operands)) {
    for (const Quantity& high : first(sides, max_operands)) {
      if (!is_gap_between(low, high)) continue;
      const bool has_budget = low.offers.none() || high.offers.none();
      if (has_budget ? budget_side != Side::none && (budget_side == Side::low) != high.offers.none()
                     : is_from_budget)
        continue;
      // A total that the answer does not give is compared only with its like, or with a budget.
      const bool are_unlike =
          std::max(&low, &high) >= sides.data() + singles &&
          ledger_.with_siblings(low.offers) != ledger_.with_siblings(high.offers);
      // Nor is a total rounded against one price, unless that is named.
      const bool is_uneven = is_loose && segment_.products.empty() &&
                             (low.offers.count() > 1) != (high.offers.count() > 1);
      if (!has_budget && (is_uneven || (are_unlike && (is_loose || figure_.gap == Side::none))))
        continue;
      if (!may_compare(low, high)) continue;
      const std::string& currency = low.currency.empty() ? high.currency : low.currency;
      const Quantity gap{high.value - low.value, currency, low.offers | high.offers, 2, true};
      return is_loose ? Quantity() : gap;
    }
  }
  // A gap that the answer has given may be multiplied: "for four of them you save …".
  if (figure_.is_percent) return std::nullopt;
  return first_of(multiples_of(stated_totals(), counts()), false);
}

/// "$13.24 over budget", "45% of your $100".
bool FigureClaim::speaks_of_budget() const {
  constexpr std::size_t reach = 24;
  if (&figure_ != &segment_.figures.back())
    return ledger_.budget && (&figure_)[1].value == ledger_.budget->amount;
  const std::string_view after = prose_.words_of(segment_).substr(figure_.end - segment_.begin);
  const Cues& cues = prose_.cues();
  return !cues.has_postpositions() && cues.has(Signal::budget, clip(after, reach));
}

bool FigureClaim::is_gap_between(const Quantity& low, const Quantity& high) const {
  const double gap = high.value - low.value;
  if (gap <= 0 || low.value <= 0 || !share_a_currency(low, high)) return false;
  if (!figure_.is_percent)
    return measures(gap) && figure_.could_be_in(low.currency) && figure_.could_be_in(high.currency);
  return (figure_.gap != Side::high && measures(100 * gap / high.value)) ||
         (figure_.gap != Side::low && measures(100 * gap / low.value)) ||
         (figure_.gap == Side::none && measures(100 * low.value / high.value));
}

bool FigureClaim::measures(double gap) const {
  if (figure_.bound == Side::none) return figure_.stands_for(gap, is_rounded_);
  return figure_.admits(gap) && gap < 2 * figure_.number() + 1 && 2 * gap > figure_.number();
}

bool FigureClaim::may_compare(const Quantity& low, const Quantity& high) const {
  const OfferSet both = low.offers | high.offers;
  // With no offer on either side, it is between the user's figure and an insight's.
  if (both.none()) return figure_.gap != Side::none && !names_a_model(segment_.products);
  const OfferSet at_hand =
      subjects_.named | (meant_by(segment_.products).any() ? OfferSet() : subjects_.earlier);
  const bool tied = figure_.is_percent ? subjects_.named.any() : names_a_model(subjects_.products);
  if (tied && (at_hand & both).none()) return false;
  // "Buy it at alto and you save $3.50" names its subject before.
  const Segment* before = prose_.leading_up_to(segment_);
  const bool leans_back = meant_by(segment_.products).none() && segment_.shops.empty() &&
                          before != nullptr && before->figures.empty() &&
                          !prose_.has(Signal::none, *before);
  const Segment& naming = leans_back ? *before : segment_;
  const Names& products = meant_by(naming.products).any() ? naming.products : subjects_.products;
  // "The KT-410 is 8% cheaper at alto" compares that product's offers.
  const OfferSet product = meant_by(products);
  if (segment_.figures.size() == 1 && meant_by(naming.shops).any() &&
      (product & ledger_.priced).count() > 1 &&
      ((subjects_.named | subjects_.earlier) & ~product).none() && (both & ~product).any())
    return false;

  // The subject is on its side of the difference, and what it is compared with on the other.
  const auto fits = [&](const Quantity& own, const Quantity& other) {
    return all_of(std::array{&products, &naming.shops}, [&](const Names* names) {
      OfferSet compared;
      for (const Name& name : *names)
        compared |= name.place == Name::Place::compared ? name.means & ledger_.priced : OfferSet();
      const Names subjects = filtered(*names, [](const Name& name) { return name.is_subject(); });
      return (compared.none() || (compared & other.offers).any()) &&
             (meant_by(subjects).none() || left_by(subjects, own.offers).any());
    });
  };
  if (figure_.gap == Side::none || has(Signal::apart))
    return !contains(segment_.products, Name::Place::compared, &Name::place) || fits(low, high) ||
           fits(high, low);
  return figure_.gap == Side::low ? fits(low, high) : fits(high, low);
}

}  // namespace tine::shop
