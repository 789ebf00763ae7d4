#pragma once

#include "shop/catalog/lexicon.hpp"
#include "tine/application.hpp"

namespace tine::shop {

/// Fills the draft's cards and formulas from tool results, and adds what it leaves out. Throws
/// `rejected`, with a reason for the model, if it has an item or a figure that they do not bear
/// out.
Answer check_answer(const Lexicon& lexicon, const TurnView& turn);

/// A plain summary of the draft's cards, or else of what this turn found. Empty if there was
/// neither a search nor a reply.
std::optional<Answer> fallback_answer(const Lexicon& lexicon, const TurnView& turn);

/// Adds what the answer leaves out: a basket's total, landed costs, evaluations, the date of the
/// rates, what came from the web, and what the planner assumed. Each card gets its landed cost.
Answer with_footnotes(Answer answer, const TurnView& turn, const Lexicon& lexicon);

}  // namespace tine::shop
