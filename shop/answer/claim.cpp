#include "shop/answer/claim.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

#include <fmt/format.h>

#include "protocols/text.hpp"
#include "shop/numbers.hpp"

namespace tine::shop {
namespace {

/// Any of this many prices may be added up; of more, only two or three.
constexpr std::size_t max_freely_added = 10;
constexpr std::size_t max_added = 24;
constexpr std::size_t max_counts = 6;
constexpr std::size_t max_operands = 200;
constexpr std::array spelt_counts{2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 15, 20, 25, 30, 50, 100};

bool names_a_model(const Names& names) {
  return std::ranges::any_of(names, [](const Name& name) {
    return name.is_subject() && name.sort >= Name::Sort::brand && !name.is_kind;
  });
}

std::span<const Quantity> first(const Quantities& quantities, std::size_t most) {
  return std::span(quantities).first(std::min(quantities.size(), most));
}

}  // namespace

FigureClaim::FigureClaim(const Figure& figure, const Segment& segment, const Prose& prose,
                         const Ledger& ledger, const Quantities& stated)
    : figure_(figure),
      segment_(segment),
      prose_(prose),
      ledger_(ledger),
      stated_(stated),
      subjects_(segment, prose, ledger),
      is_rounded_(figure.is_rounded || (!prose.cues().is_known() && !subjects_.is_plain)) {
  subjects_.is_plain = subjects_.is_plain && !figure.is_percent && figure.bound == Side::none &&
                       figure.gap == Side::none && figure.range == Side::none;
}

std::optional<Quantity> FigureClaim::meaning() const {
  const auto unless_false = [](bool holds) {
    return holds ? std::optional(Quantity()) : std::nullopt;
  };
  if (figure_.is_percent) return unless_false(is_repeated() || as_gap() || is_suggestion());
  if (figure_.gap != Side::none) {
    if (auto gap = as_gap()) return gap;
    // In "$41.00 over at alto" the word is no cue.
    if (is_rounded_ || figure_.bound != Side::none) return unless_false(is_suggestion());
    if (auto price = as_price()) return price;
    return unless_false(is_suggestion());
  }
  if (figure_.bound != Side::none) return unless_false(is_suggestion() || holds_as_bound());
  if (auto price = as_price()) return price;
  if (subjects_.is_plain) return unless_false(figure_.mark.empty() && is_repeated());
  if (auto sum = as_sum()) return sum;
  if (auto gap = may_be_gap() ? as_gap() : std::nullopt) return gap;
  if (auto unit = as_unit_price()) return unit;
  return unless_false(is_repeated() || is_suggestion() || is_mean() || holds_as_range());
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
  const OfferSet owners = owners_of(figure_, ledger_) & ledger_.in_view;
  for (std::size_t at = 0; at < ledger_.offers.size(); ++at) {
    if (owners[at])
      return fmt::format("{} is the price of {}, not of the product or shop named with it", written,
                         ledger_.offers[at].id);
  }
  return fmt::format("{} is neither that item's price nor worked out from prices", written);
}

// -- What all readings share ---------------------------------------------------------------------

bool FigureClaim::is(const Quantity& quantity, bool as_rounded) const {
  return (quantity.currency.empty() || figure_.could_be_in(quantity.currency)) &&
         figure_.stands_for(quantity.value, as_rounded);
}

std::optional<Quantity> FigureClaim::first_of(const Quantities& quantities, bool as_rounded) const {
  const auto found =
      std::ranges::find_if(quantities, [&](const Quantity& one) { return is(one, as_rounded); });
  return found == quantities.end() ? std::nullopt : std::optional(*found);
}

bool FigureClaim::concerns(const OfferSet& offers) const {
  const OfferSet earlier = meant_by(segment_.products).any() ? OfferSet() : subjects_.earlier;
  // "Drop the KT-430 and the total falls to …" names what is not in it.
  const bool leaves_out = meant_by(subjects_.products).none() && sentence_has(Signal::aside);
  return subjects_.named.none() || leaves_out || ((subjects_.named | earlier) & offers).any();
}

bool FigureClaim::sentence_has(Signal signal) const {
  return std::ranges::any_of(prose_.sentence_of(segment_),
                             [&](const Segment& one) { return prose_.has(signal, one); });
}

OfferSet FigureClaim::scope() const {
  return subjects_.topic.any() ? subjects_.topic : ledger_.cards;
}

/// How many of a thing the sentence, what it goes on from, or the user speaks of.
std::vector<double> FigureClaim::counts() const {
  std::string words;
  if (const Segment* last = prose_.before(prose_.sentence_of(segment_).front());
      last != nullptr && subjects_.named.none())
    words = prose_.words_of(*last);
  for (const Segment& one : prose_.sentence_of(segment_)) words += prose_.words_of(one);
  std::vector<double> counts;
  for (const std::string& text : {words, ledger_.users_counts}) {
    if (prose_.cues().has(Signal::pair, text)) counts.push_back(2);
    for (const int count : spelt_counts) {
      if (spells(text, count, prose_.cues().language())) counts.push_back(count);
    }
    for (const double number : numbers_in(text)) {
      if (number >= 2 && number == std::floor(number)) counts.push_back(number);
    }
  }
  std::vector<double> distinct;
  for (const double count : counts) {
    if (distinct.size() < max_counts && std::ranges::count(distinct, count) == 0)
      distinct.push_back(count);
  }
  return distinct;
}

/// The sums that an answer would name with no more said: of what it speaks of, or of all its cards.
Quantities FigureClaim::totals() const {
  Quantities totals = baskets_of(subjects_.topic, ledger_);
  append(totals, baskets_of(subjects_.named | subjects_.earlier, ledger_));
  append(totals, baskets_of(ledger_.cards, ledger_));
  append(totals, baskets_of(ledger_.cards & meant_by(segment_.shops), ledger_));
  append(totals, baskets_of(ledger_.shown, ledger_));
  // "A kettle and a toaster" are one of each kind.
  std::vector<OfferSet> kinds;
  for (const Segment& one : prose_.sentence_of(segment_)) {
    for (const Name& name : one.products) {
      const OfferSet offers = name.means & ledger_.cards;
      if (name.is_kind && offers.any() && std::ranges::count(kinds, offers) == 0)
        kinds.push_back(offers);
    }
  }
  append(totals, baskets_of(kinds, ledger_));
  // "All three" are not three of one.
  if (subjects_.named.any() || !prose_.has(Signal::all, segment_))
    append(totals, multiples_of(prices_of(scope(), ledger_), counts()));
  return totals;
}

Quantities FigureClaim::units() const {
  Quantities units;
  const std::vector<double> counts = this->counts();
  std::vector<double> sizes;
  for (const Segment& one : prose_.segments())
    std::ranges::copy(numbers_in(prose_.words_of(one)), std::back_inserter(sizes));
  sizes.insert(sizes.end(), counts.begin(), counts.end());
  for (std::size_t at = 0; at < ledger_.offers.size(); ++at) {
    if (!scope()[at]) continue;
    const Quantities prices = prices_of(OfferSet().set(at), ledger_);
    append(units, unit_prices(prices, numbers_in(ledger_.offers[at].title + ' ' +
                                                 ledger_.offers[at].size)));
    append(units, unit_prices(prices, sizes));
  }
  append(units, unit_prices(stated_, counts));
  return units;
}

// -- A price -------------------------------------------------------------------------------------

std::optional<Quantity> FigureClaim::as_price() const {
  // A name that another figure beside this one belongs to has had its price.
  OfferSet served;
  for (const Figure& other : segment_.figures) {
    if (&other != &figure_ && figure_.range == Side::none)
      served |= subjects_.allow(owners_of(other, ledger_));
  }
  Subjects open = subjects_;
  for (Names* names : {&open.products, &open.shops}) {
    for (Name& name : *names) {
      if ((name.means & served).any()) name.place = Name::Place::aside;
    }
  }
  // Among all that was ever found, some price is near any round figure.
  const OfferSet near = meant_by(subjects_.products) | scope() | ledger_.cards;
  for (const Quantity& price : ledger_.prices) {
    if (is(price, is_rounded_ && (price.offers & near).any()) && open.allow(price.offers).any() &&
        !is_out_of_order(price.offers))
      return price;
  }
  return std::nullopt;
}

/// "A and B cost x and y" gives the prices in the order of the names.
bool FigureClaim::is_out_of_order(const OfferSet& own) const {
  const auto is_swapped = [&](const Names& names, const Figure& other, const OfferSet& theirs) {
    const auto only_of = [&](const OfferSet& these, const OfferSet& those) {
      return std::ranges::find_if(names, [&](const Name& name) {
        return (name.means & these).any() && (name.has & those).none();
      });
    };
    const auto mine = only_of(own, theirs);
    const auto yours = only_of(theirs, own);
    if (mine == names.end() || yours == names.end()) return false;
    const auto [early, late] = std::minmax(figure_.begin, other.begin);
    const std::size_t second = std::max(mine->begin, yours->begin);
    // After "cheaper than", two figures in a row may come in either order.
    const bool are_listed = mine->is_subject() && yours->is_subject();
    return (are_listed || (second > early && second < late)) &&
           (mine->begin < yours->begin) != (figure_.begin < other.begin);
  };
  return std::ranges::any_of(segment_.figures, [&](const Figure& other) {
    const OfferSet theirs = owners_of(other, ledger_);
    return &other != &figure_ && other.range == Side::none && other.gap == Side::none &&
           theirs.any() &&
           (is_swapped(subjects_.products, other, theirs) ||
            is_swapped(subjects_.shops, other, theirs));
  });
}

// -- A sum ---------------------------------------------------------------------------------------

std::optional<Quantity> FigureClaim::as_sum() const {
  Quantities sums = totals();
  const auto best = [&](bool as_rounded) {
    std::erase_if(sums,
                  [&](const Quantity& sum) { return !is(sum, as_rounded) || !may_add_up(sum); });
    return first_of(sums, as_rounded);
  };
  if (auto total = best(is_rounded_)) return total;

  const bool is_of_all = prose_.has(Signal::all, segment_) && subjects_.topic.none();

  Quantities prices = prices_of(subjects_.named & ledger_.shown, ledger_);
  append(prices, prices_of(subjects_.named & ~ledger_.shown, ledger_));
  append(prices, prices_of(ledger_.shown & ~subjects_.named, ledger_));
  append(prices, prices_of(ledger_.cards & ~ledger_.shown & ~subjects_.named, ledger_));
  sums = sums_of(first(prices, max_freely_added), max_freely_added);
  append(sums, sums_of(first(prices, max_added), 3));
  // "All three" are not three of one.
  const std::vector<double> counts = is_of_all ? std::vector<double>() : this->counts();
  Quantities several = multiples_of(first(prices, max_freely_added / 2), counts);
  append(sums, multiples_of(first(prices, max_added), counts));
  if (!several.empty())
    std::ranges::copy(first(prices, max_freely_added), std::back_inserter(several));
  append(sums, sums_of(several, 3));
  if (auto sum = best(false)) return sum;

  // The figures that the answer has given may be added up further, and rounded.
  sums = sums_of(first(stated_, max_freely_added), is_rounded_ ? 2 : max_freely_added);
  append(sums, multiples_of(stated_, counts));
  append(sums, ledger_.fees);
  for (const Quantity& earlier : stated_) {
    if (earlier.parts > 1) sums.push_back(earlier);
  }
  return best(is_rounded_);
}

bool FigureClaim::may_add_up(const Quantity& sum) const {
  const OfferSet at_shops = meant_by(segment_.shops);
  const auto is_left_out = [&](const Name& name) {
    const bool tells_apart = name.sort == Name::Sort::code || name.sort == Name::Sort::trait;
    return name.is_subject() && tells_apart && (name.has & sum.offers).none();
  };
  // Beside an offer's price, a total has that offer and not another of the same product.
  const OfferSet unpriced = ledger_.with_siblings(subjects_.priced) & ~subjects_.priced;
  if (at_shops.none() && segment_.figures.size() == 1 && !prose_.has(Signal::other, segment_) &&
      (sum.offers & unpriced).any())
    return false;
  return concerns(sum.offers) && (at_shops.none() || (at_shops & sum.offers).any()) &&
         (segment_.figures.size() > 1 || std::ranges::none_of(subjects_.products, is_left_out));
}

// -- A difference, in money or in percent --------------------------------------------------------

/// With no word for it, only a figure that is exact and no price passes for a difference.
bool FigureClaim::may_be_gap() const {
  if (sentence_has(Signal::spare) || sentence_has(Signal::apart) ||
      prose_.has(Signal::budget, segment_))
    return true;
  const bool is_total = prose_.has(Signal::total, segment_) ||
                        prose_.words_of(segment_).find("×") != std::string_view::npos ||
                        figure_.range != Side::none;
  return !is_total && (!figure_.is_rounded || !prose_.cues().is_known()) &&
         owners_of(figure_, ledger_).none();
}

/// What a difference may be taken between: first single figures, then totals that the answer does
/// not give.
std::pair<Quantities, std::size_t> FigureClaim::sides(bool is_loose) const {
  Quantities sides = stated_;
  append(sides, ledger_.said);
  append(sides, ledger_.bands);
  const OfferSet further = is_loose ? OfferSet() : ledger_.in_view;
  append(sides, prices_of(ledger_.cards | subjects_.named | subjects_.earlier | further, ledger_));
  if (figure_.is_percent) append(sides, ledger_.fees);
  const std::size_t singles = sides.size();
  append(sides, totals());
  Quantities parts = stated_;
  std::erase_if(parts, [](const Quantity& part) { return part.parts > 1; });
  if (!is_loose) append(sides, sums_of(first(parts, max_freely_added / 2), max_freely_added));
  sides.resize(std::min(sides.size(), max_operands));
  return {std::move(sides), singles};
}

std::optional<Quantity> FigureClaim::as_gap() const {
  const bool is_loose = is_rounded_ || figure_.is_percent || figure_.bound != Side::none;
  const auto [sides, singles] = this->sides(is_loose);
  const auto position = [first = sides.data()](const Quantity& side) {
    return static_cast<std::size_t>(&side - first);
  };
  const bool is_from_budget = speaks_of_budget();
  const Side budget_side =
      is_from_budget && figure_.gap != Side::none ? figure_.gap : side_of_remainder();
  const Figure* restated = amount_restated();
  for (const Quantity& low : sides) {
    for (const Quantity& high : sides) {
      if (!is_gap_between(low, high)) continue;
      const OfferSet both = low.offers | high.offers;
      const bool has_budget = low.offers.none() || high.offers.none();
      const bool is_stated =
          std::min(position(low), position(high)) < stated_.size() && low.parts + high.parts > 2;
      if (is_from_budget && !has_budget) continue;
      if (has_budget && budget_side != Side::none &&
          (budget_side == Side::low) != high.offers.none())
        continue;
      if (restated && !restated->stands_for(high.value - low.value, restated->is_rounded)) continue;
      if (is_loose ? (both & scope()).none() && !(has_budget && is_stated) : both.none()) continue;
      // A total that the answer does not give is compared only with its like, or with a budget.
      const bool are_unlike =
          std::max(position(low), position(high)) >= singles && !has_budget &&
          ledger_.with_siblings(low.offers) != ledger_.with_siblings(high.offers);
      if (are_unlike && (is_loose || figure_.gap == Side::none || (low.offers & high.offers).any()))
        continue;
      if (!may_compare(low, high)) continue;
      return is_loose ? Quantity()
                      : Quantity{high.value - low.value,
                                 low.currency.empty() ? high.currency : low.currency, both, 2};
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
Figure::Side FigureClaim::side_of_remainder() const {
  static const Pattern minus("[-−–]$");
  const bool is_left = prose_.has(Signal::spare, segment_) &&
                       !prose_.has(Signal::apart, segment_) && figure_.gap == Side::none &&
                       !minus.occurs_in(std::string_view(prose_.text()).substr(0, figure_.begin));
  return is_left ? Side::low : Side::none;
}

/// The saving in "$3.50 (8%)", if this is that percentage.
const Figure* FigureClaim::amount_restated() const {
  const Segment* last = prose_.before(segment_);
  if (!figure_.is_percent || !segment_.is_bare || !segment_.shops.empty() || last == nullptr ||
      last->figures.empty() || prose_.text()[last->end - 1] != '(')
    return nullptr;
  const Figure& amount = last->figures.back();
  const auto is_it = [&](const Quantity& known) {
    return known.parts > 1 && known.offers.count() == 2 && amount.stands_for(known.value, false);
  };
  const bool is_gap = amount.gap != Side::none && amount.bound == Side::none;
  return amount.end + 2 >= last->end && is_gap && std::ranges::any_of(stated_, is_it) ? &amount
                                                                                      : nullptr;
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
  if (!concerns(low.offers | high.offers)) return false;
  // "Buy it at alto and you save $3.50" names its subject before.
  const Segment* before = prose_.before(segment_);
  const bool leans_back =
      meant_by(segment_.products).none() && segment_.shops.empty() &&
      std::ranges::count(segment_.products, Name::Place::compared, &Name::place) == 0 &&
      before != nullptr && before->sentence == segment_.sentence && before->figures.empty() &&
      !prose_.has(Signal::none, *before) && !prose_.has(Signal::other, segment_);
  const Segment& naming = leans_back ? *before : segment_;
  const OfferSet product = meant_by(naming.products.empty() ? subjects_.products : naming.products);
  // "The KT-410 is 8% cheaper at alto" compares that product's offers.
  const bool is_within_product = segment_.figures.size() == 1 && meant_by(naming.shops).any() &&
                                 ledger_.by_product(product).size() == 1 &&
                                 (product & ledger_.priced).count() > 1 &&
                                 ((subjects_.named | subjects_.earlier) & ~product).none();
  if (is_within_product && ((low.offers | high.offers) & ~product).any()) return false;
  if (figure_.gap == Side::none) return true;

  const auto& [own, other] = figure_.gap == Side::low ? std::tie(low, high) : std::tie(high, low);
  for (const Names* names : {&naming.products, &naming.shops}) {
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

// -- The other readings --------------------------------------------------------------------------

std::optional<Quantity> FigureClaim::as_unit_price() const {
  // Nobody rounds a price to the cent.
  const bool is_divided = sentence_has(Signal::each) || (figure_.is_rounded && !figure_.is_whole());
  if (prose_.cues().is_known() && !is_divided) return std::nullopt;
  // A division seldom comes out even, so its last digit needs no mark.
  for (const Quantity& unit : units()) {
    const bool is_near =
        !figure_.is_whole() && std::abs(unit.value - figure_.number()) < figure_.precision * 0.99;
    if (figure_.could_be_in(unit.currency) &&
        (is_near || figure_.stands_for(unit.value, figure_.is_rounded)))
      return unit;
  }
  return std::nullopt;
}

bool FigureClaim::holds_as_bound() const {
  const bool is_users = first_of(ledger_.said, false).has_value();
  const bool is_for_all = prose_.has(Signal::all, segment_);
  const OfferSet subject = subjects_.allow(meant_by(subjects_.products) & ledger_.priced);
  if (prose_.has(Signal::none, segment_)) {
    // What else the sentence asks of them, such as a colour, is the model's to judge.
    const auto is_beyond = [&](const Quantity& price) {
      return figure_.admits(price.value) && !is(price, figure_.is_rounded);
    };
    return is_users || !prose_.is_bare_but_for({Signal::none}, segment_) ||
           std::ranges::none_of(prices_of(subject.any() ? subject : ledger_.cards, ledger_),
                                is_beyond);
  }
  const auto admits_near = [&](const Quantity& amount) {
    return figure_.could_be_in(amount.currency) && measures(amount.value);
  };
  const auto admits = [&](const Quantity& sum) {
    return figure_.could_be_in(sum.currency) && figure_.admits(sum.value) && may_add_up(sum);
  };
  Quantities sums = totals();
  std::ranges::copy_if(stated_, std::back_inserter(sums),
                       [](const Quantity& one) { return one.parts > 1; });
  if (prose_.has(Signal::total, segment_) && !sums.empty())
    return std::ranges::any_of(sums, admits);
  if (prose_.has(Signal::each, segment_) && !is_for_all &&
      std::ranges::any_of(units(), admits_near))
    return true;
  if (is_users && !is_for_all && !names_a_model(segment_.products)) return true;
  OfferSet listed;
  for (const Segment* item : prose_.list_under(segment_)) {
    for (const Figure& price : item->figures)
      listed |= price.gap == Side::none ? owners_of(price, ledger_) & ledger_.cards : OfferSet();
  }
  if (listed.any() && !names_a_model(subjects_.products)) return holds_for(listed, true);

  const OfferSet cards = subjects_.allow(ledger_.cards);
  const OfferSet group = (subject & ledger_.cards).any() ? subject & ledger_.cards : subject;
  if (is_for_all || (prose_.has(Signal::pair, segment_) &&
                     ledger_.by_product(group.any() ? group : scope()).size() <= 2)) {
    // "All three cost at least $123.24" is about their total.
    const auto is_close = [&](const Quantity& sum) {
      return admits(sum) && std::abs(sum.value / figure_.number() - 1) < 0.1;
    };
    if (std::ranges::any_of(sums, is_close)) return true;
    if (group.any()) return holds_for(group, true);
    return holds_for(cards, true) ||
           (subjects_.topic.any() && holds_for(subjects_.allow(subjects_.topic), true));
  }
  const auto holds_for_named = [&](const Name& name) {
    return !name.is_subject() || name.sort != Name::Sort::code ||
           holds_for(subject & name.has, false);
  };
  if (subject.any() && holds_for(subject, false) &&
      std::ranges::all_of(subjects_.products, holds_for_named))
    return true;
  if (subject.none() && !names_a_model(subjects_.products) &&
      holds_for(subjects_.allow(ledger_.in_view), false))
    return true;
  if (subjects_.is_one_product && prose_.is_bare_but_for({}, segment_)) return false;
  append(sums, ledger_.fees);
  std::erase_if(sums, [&](const Quantity& sum) { return !may_add_up(sum); });
  append(sums, ledger_.bands);
  return std::ranges::any_of(sums, admits_near) || (subject.none() && as_gap());
}

/// For some product among them, or for all, at its best offer.
bool FigureClaim::holds_for(const OfferSet& offers, bool for_all) const {
  const auto holds = [&](const OfferSet& product) {
    return std::ranges::any_of(prices_of(product, ledger_), [&](const Quantity& price) {
      return figure_.could_be_in(price.currency) && figure_.admits(price.value);
    });
  };
  const std::vector<OfferSet> products = ledger_.by_product(offers & ledger_.priced);
  return for_all ? !products.empty() && std::ranges::all_of(products, holds)
                 : std::ranges::any_of(products, holds);
}

/// In a language with no cues, any round figure may be a bound.
bool FigureClaim::holds_as_range() const {
  const Quantities prices = prices_of(subjects_.allow(scope()), ledger_);
  if (prices.empty() || !is_rounded_ || (figure_.range == Side::none && prose_.cues().is_known()))
    return false;
  const auto [least, most] = std::ranges::minmax(prices, {}, &Quantity::value);
  if (!figure_.could_be_in(least.currency) ||
      (figure_.range == Side::none && owners_of(figure_, ledger_).any()))
    return false;
  Figure end = figure_;
  if (end.range == Side::none) end.range = end.number() < least.value ? Side::low : Side::high;
  return end.encloses(end.range == Side::low ? least.value : most.value);
}

bool FigureClaim::is_mean() const {
  const auto is_mean_of = [&](const OfferSet& offers) {
    const Quantities prices = prices_of(offers, ledger_);
    double sum = 0;
    for (const Quantity& price : prices) sum += price.value;
    const double mean = sum / static_cast<double>(std::max<std::size_t>(prices.size(), 1));
    return figure_.stands_for(mean, is_rounded_) ||
           std::abs(mean - figure_.number()) < figure_.precision / 2 + 0.005;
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
    return std::ranges::any_of(theirs, [&](const Figure& other) {
      return other.is_percent && other.value == figure_.value &&
             (figure_.gap == Side::none || other.gap != Side::none);
    });
  }
  if (figure_.mark.empty() &&
      std::ranges::count(numbers_in(ledger_.descriptions + ledger_.users_counts),
                         figure_.number()) > 0)
    return true;
  if (subjects_.is_plain) return false;
  // A kind's price must not pass for that of a product which was not found.
  const bool names_a_missing_one = (meant_by(subjects_.products) & ~ledger_.priced).any() &&
                                   (meant_by(subjects_.products) & ledger_.priced).none() &&
                                   names_a_model(subjects_.products);
  return first_of(ledger_.said, false) ||
         (!names_a_missing_one && first_of(ledger_.bands, is_rounded_)) || is_quoted();
}

/// A shop's text may give the price of something else, which then has to be named with it.
bool FigureClaim::is_quoted() const {
  constexpr std::size_t reach = 30;
  constexpr std::size_t least_letters = 4;
  const std::string_view text = ledger_.descriptions;
  const std::vector<std::string> own = split_words(prose_.words_of(segment_));
  const auto is_shared = [&](const std::string& word) {
    return word.size() >= least_letters && !prose_.cues().has(Signal::glue, word) &&
           std::ranges::count(own, word) > 0;
  };
  return std::ranges::any_of(find_amounts(text), [&](const Amount& amount) {
    const std::size_t begin = clip(text, amount.begin - std::min(amount.begin, reach)).size();
    return amount.value == figure_.value &&
           std::ranges::any_of(split_words(clip(text.substr(begin), amount.end - begin + reach)),
                               is_shared);
  });
}

/// "Shall I look under $20?" and "if you can go to $45" claim nothing.
bool FigureClaim::is_suggestion() const {
  if (!figure_.is_whole()) return false;
  if (prose_.has(Signal::wish, segment_))
    return !names_a_model(segment_.products) || figure_.bound != Side::none ||
           first_of(ledger_.said, false);
  return prose_.is_question(segment_) && !names_a_model(subjects_.products);
}

}  // namespace tine::shop
