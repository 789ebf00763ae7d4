#include "shop/answer/figure_check.hpp"

#include <algorithm>
#include <list>

#include "shop/answer/claim.hpp"

namespace tine::shop {

std::vector<std::string> false_figures(const Prose& prose, const Ledger& ledger,
                                       const Quantities& computed) {
  Quantities stated;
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
    if (meaning && meaning->offers.any() && meaning->currency != "%" &&
        std::ranges::none_of(stated, is_same))
      stated.push_back(*meaning);
    return meaning.has_value();
  };
  // A saving may come before the totals that it is worked out from.
  if (open.remove_if(holds) > 0) open.remove_if(holds);
  std::vector<std::string> faults;
  for (const FigureClaim& claim : open) faults.push_back(claim.fault());
  return faults;
}

}  // namespace tine::shop
