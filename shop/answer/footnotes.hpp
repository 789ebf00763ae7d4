#pragma once

// What code adds to an answer that leaves it out: a basket's total, landed costs, evaluations, the
// date of the rates, what came from the web, and what the planner assumed.

#include "shop/answer/summary.hpp"

namespace tine::shop {

/// Adds the lines that the answer's cards call for, and gives each card its landed cost.
Answer with_footnotes(Answer answer, const TurnView& turn, const Lexicon& lexicon);

/// One line from a result of category_insight.
std::string describe_insight(const Json& insight, Language language);

}  // namespace tine::shop
