#pragma once

#include "shop/answer/ledger.hpp"

namespace tine::shop {

struct Filled {
  std::string text;
  /// The totals that were worked out, also on the way, and the unit prices, which have no `parts`.
  /// Differences and percentages are left to be judged by their words.
  std::vector<Quantity> figures;
};

/// Works out each formula in double braces: {{alto:1}}, {{2 * alto:1 + brio:6}},
/// {{budget - alto:1}}, {{(brio:2 - alto:1) / brio:2 %}}. Throws `rejected`, with the reason, for
/// one that cannot be read or that brings in an amount of its own.
Filled fill_formulas(std::string_view text, const Ledger& ledger);

}  // namespace tine::shop
