#pragma once

#include "shop/answer/ledger.hpp"

namespace tine::shop {

struct Filled {
  std::string text;
  std::vector<Quantity> figures;  ///< A percentage has the currency "%".
};

/// Works out each formula in double braces: {{alto:1}}, {{2 * alto:1 + brio:6}},
/// {{budget - alto:1}}, {{(brio:2 - alto:1) / brio:2 %}}. Throws `rejected`, with the reason, for
/// one that cannot be read or that brings in an amount of its own.
Filled fill_formulas(std::string_view text, const Ledger& ledger,
                     const std::optional<Price>& budget);

}  // namespace tine::shop
