#include <algorithm>
#include <list>

#include "shop/answer/claim.hpp"

namespace tine::shop {
namespace {

/// "It comes to $70.99, within your budget."
std::optional<std::string> false_verdict(const Segment& segment, const Prose& prose,
                                         const Ledger& ledger) {
  const auto is_budget = [&](const Figure& figure) {
    return figure.value == ledger.budget->amount;
  };
  if (!ledger.budget || !prose.has(Signal::budget, segment) || prose.has(Signal::none, segment) ||
      prose.has(Signal::wish, segment))
    return std::nullopt;
  const bool says_within = prose.has(Signal::under, segment) ||
                           std::ranges::any_of(segment.figures, [&](const Figure& figure) {
                             return is_budget(figure) && figure.bound == Figure::Side::low;
                           });
  const Segment* last = prose.before(segment);
  if (!says_within || !std::ranges::all_of(segment.figures, is_budget) ||
      meant_by(segment.products).any() || last == nullptr || last->sentence != segment.sentence ||
      last->figures.size() != 1 || !prose.is_bare_but_for({Signal::under, Signal::budget}, segment))
    return std::nullopt;
  const Figure& cost = last->figures.front();
  if (cost.is_percent || cost.gap != Figure::Side::none ||
      !cost.could_be_in(ledger.budget->currency) || cost.value <= ledger.budget->amount)
    return std::nullopt;
  return std::string(prose.text_of(cost)) + " is over the budget";
}

}  // namespace

std::vector<std::string> false_figures(const Prose& prose, const Ledger& ledger,
                                       const Quantities& computed) {
  Quantities stated = computed;
  std::erase_if(stated, [](const Quantity& figure) { return figure.parts == 0; });
  std::list<FigureClaim> open;
  for (const Segment& segment : prose.segments()) {
    for (const Figure& figure : segment.figures)
      open.emplace_back(figure, segment, prose, ledger, stated);
  }
  const auto holds = [&](const FigureClaim& claim) {
    std::optional<Quantity> meaning = claim.meaning();
    for (const Quantity& figure : computed) {
      if (!meaning && claim.takes(figure)) meaning = figure;
    }
    const auto is_same = [&](const Quantity& known) {
      return known.value == meaning->value && known.offers == meaning->offers;
    };
    if (meaning && meaning->offers.any() && std::ranges::none_of(stated, is_same))
      stated.push_back(*meaning);
    return meaning.has_value();
  };
  // A saving may come before the totals that it is worked out from.
  if (open.remove_if(holds) > 0) open.remove_if(holds);
  std::vector<std::string> faults;
  for (const FigureClaim& claim : open) faults.push_back(claim.fault());
  for (const Segment& segment : prose.segments()) {
    if (auto fault = false_verdict(segment, prose, ledger)) faults.push_back(std::move(*fault));
  }
  return faults;
}

}  // namespace tine::shop
