// A figure as a difference, a unit price, a bound, a range, a mean, a repetition or a suggestion.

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
  const auto fits = [&](OfferSet own, OfferSet other) {
    // An offer in both of two totals cancels out, and so is not what they compare.
    if ((own & ~other).any() && (other & ~own).any())
      std::tie(own, other) = std::pair(own & ~other, other & ~own);
    return all_of(std::array{&products, &naming.shops}, [&](const Names* names) {
      OfferSet compared;
      for (const Name& name : *names)
        compared |= name.place == Name::Place::compared ? name.means & ledger_.priced : OfferSet();
      const Names subjects = filtered(*names, [](const Name& name) { return name.is_subject(); });
      return (compared.none() || (compared & other).any()) &&
             (meant_by(subjects).none() || left_by(subjects, own).any());
    });
  };
  const bool is_lower = fits(low.offers, high.offers);
  const bool is_higher = fits(high.offers, low.offers);
  if (figure_.gap != Side::none && !has(Signal::apart))
    return figure_.gap == Side::low ? is_lower : is_higher;
  return is_lower || is_higher || !contains(segment_.products, Name::Place::compared, &Name::place);
}

Meant FigureClaim::as_unit_price() const {
  // Nobody rounds a price to the cent.
  if (!sentence_has(Signal::each) &&
      (figure_.is_whole() || (!is_rounded_ && figure_.number() >= 1)))
    return std::nullopt;
  // A division seldom comes out even, so its last digit needs no mark.
  const bool is_round = figure_.value.units % (Money::scale / 2) == 0;
  for (const Quantity& unit : units()) {
    const bool is_near =
        !figure_.is_whole() && std::abs(unit.value - figure_.number()) < figure_.precision * 0.99;
    if (figure_.could_be_in(unit.currency) &&
        (is_near || figure_.stands_for(unit.value, figure_.is_rounded && is_round)))
      return unit;
  }
  return std::nullopt;
}

bool FigureClaim::holds_as_bound() const {
  const bool is_users = first_of(ledger_.said, false).has_value();
  const OfferSet subject = subjects_.allow(meant_by(subjects_.products) & ledger_.priced);
  if (has(Signal::none)) {
    // What else the sentence asks of them, such as a colour, is the model's to judge.
    const auto beyond = [&](auto& one) {
      return figure_.admits(one.value) && !is(one, is_rounded_);
    };
    return is_users || !prose_.is_bare_but_for({Signal::none}, segment_) ||
           none_of(ledger_.prices_of(subject.any() ? subject : ledger_.cards), beyond);
  }
  Quantities sums = totals();
  append(sums, stated_totals());
  std::erase_if(sums, [&](const Quantity& sum) { return !may_add_up(sum); });
  const auto admits = [&](const Quantity& sum) { return figure_.admits(sum.value); };
  const auto admits_near = [&](const Quantity& amount) { return measures(amount.value); };
  if (has(Signal::total) && !sums.empty()) return any_of(sums, admits);
  if (has(Signal::each) && !has(Signal::all) && any_of(units(), admits_near)) return true;
  const OfferSet group = (subject & ledger_.cards).any() ? subject & ledger_.cards : subject;
  if (has(Signal::all) || has(Signal::pair)) {
    // "All three cost at least $123.24" is about their total.
    const auto is_close = [&](auto& sum) {
      return admits(sum) && std::abs(sum.value / figure_.number() - 1) < 0.1;
    };
    return any_of(sums, is_close) ||
           holds_for(group.any() ? group : subjects_.allow(ledger_.cards), true) ||
           (group.none() && holds_for(subjects_.allow(subjects_.topic), true));
  }
  if (is_users && !names_a_model(segment_.products)) return true;
  if (holds_for(subject.any() ? subject : subjects_.allow(ledger_.in_view), false)) return true;
  append(sums, ledger_.fees);
  append(sums, ledger_.bands);
  return !(subjects_.is_one_product && prose_.is_bare_but_for({}, segment_)) &&
         (any_of(sums, admits_near) || (subject.none() && as_gap()));
}

/// For some product among them, or for all, at its best offer.
bool FigureClaim::holds_for(const OfferSet& offers, bool for_all) const {
  const auto holds = [&](const OfferSet& product) {
    return any_of(ledger_.prices_of(product), [&](const Quantity& price) {
      return figure_.could_be_in(price.currency) && figure_.admits(price.value);
    });
  };
  const std::vector<OfferSet> products = ledger_.by_product(offers & ledger_.priced);
  return for_all ? !products.empty() && all_of(products, holds) : any_of(products, holds);
}

/// In a language with no cues, any round figure may be a bound.
bool FigureClaim::holds_as_range() const {
  const Quantities prices = ledger_.prices_of(subjects_.allow(scope()));
  if (prices.empty() || !is_rounded_ || (figure_.range == Side::none && prose_.cues().is_known()))
    return false;
  const auto [least, most] = std::ranges::minmax(prices, {}, &Quantity::value);
  if (figure_.range == Side::none && ledger_.owners_of(figure_).any()) return false;
  Figure end = figure_;
  if (end.range == Side::none) end.range = end.number() < least.value ? Side::low : Side::high;
  return end.encloses(end.range == Side::low ? least.value : most.value);
}

bool FigureClaim::is_mean() const {
  const auto is_mean_of = [&](const OfferSet& offers) {
    const Quantities prices = ledger_.prices_of(offers);
    double sum = 0;
    for (const Quantity& price : prices) sum += price.value;
    const double mean = sum / static_cast<double>(std::max<std::size_t>(prices.size(), 1));
    return figure_.stands_for(mean, is_rounded_ || figure_.is_whole());
  };
  return sentence_has(Signal::mean) &&
         (is_mean_of(subjects_.allow(scope() & ledger_.cards)) || is_mean_of(ledger_.cards));
}

/// From the user, from an insight or from a shop's own words.
bool FigureClaim::is_repeated() const {
  if (figure_.is_percent) {
    if (figure_.number() == 100 && figure_.gap == Side::none) return true;
    const std::string text = ledger_.users_words + '\n' + ledger_.descriptions;
    std::vector<Figure> theirs = find_figures(text);
    read_cues(theirs, text, prose_.cues());
    return any_of(theirs, [&](const Figure& other) {
      return other.is_percent && other.value == figure_.value &&
             (figure_.gap == Side::none || other.gap != Side::none);
    });
  }
  if (figure_.mark.empty() &&
      contains(numbers_in(ledger_.descriptions + ledger_.users_counts), figure_.number()))
    return true;
  if (subjects_.is_plain) return false;
  // A kind's price must not pass for that of a product which was not found.
  const bool names_a_missing_one =
      names_a_model(subjects_.products) && (meant_by(subjects_.products) & ledger_.priced).none();
  return first_of(ledger_.said, false) ||
         (!names_a_missing_one && first_of(ledger_.bands, is_rounded_)) || is_quoted();
}

/// A shop's text may give the price of something else, which then has to be named with it.
bool FigureClaim::is_quoted() const {
  constexpr std::size_t reach = 30;
  const std::string_view text = ledger_.descriptions;
  const Texts own = split_words(prose_.words_of(segment_));
  const auto is_shared = [&](const std::string& word) {
    return word.size() > 3 && !prose_.cues().has(Signal::glue, word) && contains(own, word);
  };
  return any_of(find_amounts(text), [&](const Amount& one) {
    const auto near = slice(text, one.begin - std::min(one.begin, reach), one.end + reach);
    return one.value == figure_.value && any_of(split_words(to_utf8(std::string(near))), is_shared);
  });
}

/// "Shall I look under $20?" and "if you can go to $45" claim nothing.
bool FigureClaim::is_suggestion() const {
  if (!figure_.is_whole()) return false;
  if (has(Signal::wish))
    return !names_a_model(segment_.products) || figure_.bound != Side::none ||
           first_of(ledger_.said, false);
  return prose_.stop_of(segment_) == '?' && !names_a_model(subjects_.products);
}

}  // namespace tine::shop
