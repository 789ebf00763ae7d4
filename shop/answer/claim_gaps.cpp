// A figure as a difference, in money or in percent.

#include "shop/answer/claim.hpp"

namespace tine::shop {

/// With no word for it, only a figure that is exact and no price passes for a difference.
bool FigureClaim::may_be_gap() const {
  if (sentence_has(Signal::spare) || sentence_has(Signal::apart) || has(Signal::budget))
    return true;
  const bool is_total =
      has(Signal::total) || contains(prose_.words_of(segment_), "×") || figure_.range != Side::none;
  return !is_total && (!figure_.is_rounded || !prose_.cues().is_known()) &&
         ledger_.owners_of(figure_).none();
}

/// What a difference may be taken between: first single figures, then totals that the answer does
/// not give.
std::pair<Quantities, std::size_t> FigureClaim::sides(bool is_loose) const {
  constexpr std::size_t max_operands = 200;
  Quantities sides = stated_;
  std::erase_if(sides, [&](const Quantity& side) {
    return side.is_gap && (is_loose || (figure_.gap == Side::none && !sentence_has(Signal::spare) &&
                                        !sentence_has(Signal::apart)));
  });
  append(sides, ledger_.said);
  append(sides, ledger_.bands);
  const OfferSet further = is_loose ? OfferSet() : ledger_.in_view;
  append(sides, ledger_.prices_of(ledger_.cards | subjects_.named | subjects_.earlier | further));
  if (figure_.is_percent) append(sides, ledger_.fees);
  const std::size_t singles = sides.size();
  append(sides, totals());
  const Quantities parts = filtered(stated_, [](const Quantity& part) { return part.parts <= 1; });
  if (!is_loose) append(sides, sums_of(first(parts, max_freely_added / 2), max_freely_added));
  if (!is_loose && !figure_.is_whole() && side_of_remainder() != Side::none)
    append(sides, sums_of(first(ledger_.prices_of(ledger_.cards), max_freely_added), 2));
  sides.resize(std::min(sides.size(), max_operands));
  return {std::move(sides), singles};
}

std::optional<Quantity> FigureClaim::as_gap() const {
  const bool is_loose = is_rounded_ || figure_.is_percent || figure_.bound != Side::none;
  const auto [sides, singles] = this->sides(is_loose);
  const auto is_single = [end = sides.data() + singles](const Quantity& side) {
    return &side < end;
  };
  const bool is_from_budget =
      speaks_of_budget() || (side_of_remainder() != Side::none && !ledger_.said.empty());
  const Side budget_side =
      is_from_budget && figure_.gap != Side::none ? figure_.gap : side_of_remainder();
  const Figure* start = amount_compared();
  const Quantities restated = is_from_budget ? Quantities() : gaps_restated();
  for (const Quantity& low : sides) {
    for (const Quantity& high : sides) {
      if (!is_gap_between(low, high)) continue;
      const OfferSet both = low.offers | high.offers;
      const bool has_budget = low.offers.none() || high.offers.none();
      const bool is_stated = is_single(low) && is_single(high) && low.parts + high.parts > 2;
      if (is_from_budget && !has_budget) continue;
      if (start != nullptr && !start->stands_for(low.value, start->is_rounded) &&
          !start->stands_for(high.value, start->is_rounded))
        continue;
      if (has_budget && both.any() && budget_side != Side::none &&
          (budget_side == Side::low) != high.offers.none())
        continue;
      const auto is_same = [&](const Quantity& gap) {
        return std::abs(high.value - low.value - gap.value) < 0.005;
      };
      if (!restated.empty() && none_of(restated, is_same)) continue;
      // With no offer on either side, it is between the user's figure and an insight's.
      const bool is_in_scope = !is_loose || (both & scope()).any() || (has_budget && is_stated);
      if (both.none() ? figure_.gap == Side::none : !is_in_scope) continue;
      // A total that the answer does not give is compared only with its like, or with a budget.
      const bool are_unlike =
          !(is_single(low) && is_single(high)) && !has_budget &&
          ledger_.with_siblings(low.offers) != ledger_.with_siblings(high.offers);
      if (are_unlike && (is_loose || figure_.gap == Side::none || (low.offers & high.offers).any()))
        continue;
      // Nor is a total rounded against one price, unless that is named.
      const bool is_uneven = !has_budget && (low.offers.count() > 1) != (high.offers.count() > 1);
      if (is_loose && is_uneven && restated.empty() && segment_.products.empty() &&
          figure_.gap != Side::none)
        continue;
      if (restated.empty() && !may_compare(low, high)) continue;
      const std::string& currency = low.currency.empty() ? high.currency : low.currency;
      return is_loose ? Quantity() : Quantity{high.value - low.value, currency, both, 2, true};
    }
  }
  // A gap that the answer has given may be multiplied: "for four of them you save …".
  Quantities gaps = multiples_of(stated_, counts());
  std::erase_if(gaps, [&](const Quantity& gap) { return figure_.is_percent || gap.parts < 3; });
  return first_of(gaps, false);
}

/// "$13.24 over budget", "45% of your budget".
bool FigureClaim::speaks_of_budget() const {
  constexpr std::size_t reach = 24;
  if (prose_.cues().has_postpositions()) return false;
  if (&figure_ != &segment_.figures.back()) {
    const Figure& next = (&figure_)[1];
    return next.begin < figure_.end + reach && ledger_.budget &&
           next.value == ledger_.budget->amount;
  }
  const std::string_view after =
      clip(prose_.words_of(segment_).substr(figure_.end - segment_.begin), reach);
  return prose_.cues().has(Signal::budget, after);
}

/// Low for money that is said to be left.
Side FigureClaim::side_of_remainder() const {
  static const Pattern minus("[-−–]$");
  const bool is_left = has(Signal::spare) && !has(Signal::apart) && figure_.gap == Side::none &&
                       !minus.occurs_in(slice(prose_.text(), 0, figure_.begin));
  return is_left ? Side::low : Side::none;
}

/// In "It comes to $97.50, about $43 less" the first amount is one side of the difference.
const Figure* FigureClaim::amount_compared() const {
  const Segment* last = prose_.leading_up_to(segment_);
  if (last == nullptr || last->figures.size() != 1 || figure_.gap == Side::none ||
      figure_.cue_end == figure_.end || !segment_.products.empty() ||
      !prose_.is_bare_but_for({Signal::budget}, segment_) ||
      prose_.cues().has(Signal::join, prose_.words_of(segment_)))
    return nullptr;
  const Figure& amount = last->figures.front();
  const auto is_it = [&](const Quantity& known) {
    return !known.is_gap && amount.stands_for(known.value, false);
  };
  return !amount.is_percent && amount.gap == Side::none && any_of(stated_, is_it) ? &amount
                                                                                  : nullptr;
}

/// In "You save $3.50, or 8%" the percentage is that saving again, unless it names something new.
Quantities FigureClaim::gaps_restated() const {
  const bool names_more = !segment_.shops.empty() || has(Signal::than) || has(Signal::each) ||
                          segment_.figures.size() > 1;
  if (!figure_.is_percent || names_more) return {};
  std::span<const Segment> near(sentence_.data(), &segment_);
  const Segment* last = prose_.before(sentence_.front());
  const auto has_amount = [&](const Segment& one) {
    return &one != &segment_ && !one.figures.empty();
  };
  if (last != nullptr && none_of(sentence_, has_amount)) near = prose_.sentence_of(*last);
  const OfferSet own = meant_by(segment_.products);
  Quantities gaps;
  for (const Segment& one : near) {
    for (const Figure& amount : one.figures) {
      const auto is_it = [&](const Quantity& gap) {
        return gap.is_gap && amount.stands_for(gap.value, false) &&
               (own.none() || (own & gap.offers).any());
      };
      if (!amount.is_percent) append(gaps, filtered(stated_, is_it));
    }
  }
  return gaps;
}

bool FigureClaim::is_gap_between(const Quantity& low, const Quantity& high) const {
  const double gap = high.value - low.value;
  if (gap <= 0 || low.value <= 0 || !share_a_currency(low, high)) return false;
  if (!figure_.is_percent) {
    const std::string& currency = low.currency.empty() ? high.currency : low.currency;
    return measures(gap) && (currency.empty() || figure_.could_be_in(currency));
  }
  return (figure_.gap != Side::high && measures(100 * gap / high.value)) ||
         (figure_.gap != Side::low && measures(100 * gap / low.value)) ||
         (figure_.gap == Side::none &&
          (measures(100 * low.value / high.value) ||
           (low.offers.none() && measures(100 * high.value / low.value))));
}

bool FigureClaim::measures(double gap) const {
  if (figure_.bound == Side::none) return figure_.stands_for(gap, is_rounded_);
  return figure_.admits(gap) && gap < 2 * figure_.number() + 1 && 2 * gap > figure_.number();
}

bool FigureClaim::may_compare(const Quantity& low, const Quantity& high) const {
  if ((low.offers | high.offers).none()) return !names_a_model(segment_.products);
  if (!concerns(low.offers | high.offers)) return false;
  // "Buy it at alto and you save $3.50" names its subject before.
  const Segment* before = prose_.leading_up_to(segment_);
  const bool leans_back = meant_by(segment_.products).none() && segment_.shops.empty() &&
                          !contains(segment_.products, Name::Place::compared, &Name::place) &&
                          before != nullptr && before->figures.empty() &&
                          !prose_.has(Signal::none, *before) && !has(Signal::other);
  const Segment& naming = leans_back ? *before : segment_;
  const OfferSet product = meant_by(naming.products.empty() ? subjects_.products : naming.products);
  // "The KT-410 is 8% cheaper at alto" compares that product's offers.
  const bool is_within_product = segment_.figures.size() == 1 && meant_by(naming.shops).any() &&
                                 ledger_.by_product(product).size() == 1 &&
                                 (product & ledger_.priced).count() > 1 &&
                                 ((subjects_.named | subjects_.earlier) & ~product).none();
  if (is_within_product && ((low.offers | high.offers) & ~product).any()) return false;
  if (figure_.gap == Side::none || has(Signal::apart)) return true;

  const auto& [own, other] = figure_.gap == Side::low ? std::tie(low, high) : std::tie(high, low);
  // Less than what? If that is not said, a rounded figure is against something just spoken of.
  const OfferSet at_hand =
      ledger_.with_siblings(own.offers) | subjects_.named | subjects_.earlier | subjects_.opening;
  const bool says_than = prose_.cues().has(Signal::than, prose_.text_of(segment_)) ||
                         figure_.cue_end + 2 < segment_.end;
  const bool is_loose = is_rounded_ || figure_.is_percent;
  if (is_loose && !says_than && subjects_.earlier.any() && other.offers.any() &&
      (other.offers & at_hand).none())
    return false;
  const Names& products = meant_by(naming.products).any() ? naming.products : subjects_.products;
  for (const Names* names : {&products, &naming.shops}) {
    OfferSet compared;
    for (const Name& name : *names) {
      if (name.place == Name::Place::compared) compared |= name.means & ledger_.priced;
    }
    if (compared.any() && (compared & other.offers).none()) return false;
    // The subject is on its side of the difference.
    Names subjects = *names;
    std::erase_if(subjects, [](const Name& name) { return name.place != Name::Place::subject; });
    if ((meant_by(subjects) & ledger_.priced).any() && left_by(subjects, own.offers).none())
      return false;
  }
  return true;
}

}  // namespace tine::shop
