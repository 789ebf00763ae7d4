#pragma once

#include "shop/answer/arithmetic.hpp"
#include "shop/answer/prose.hpp"

namespace tine::shop {

/// Why each false figure of an answer is so, in order. `computed` are those that code filled in.
std::vector<std::string> false_figures(const Prose& prose, const Ledger& ledger,
                                       const Quantities& computed);

}  // namespace tine::shop
