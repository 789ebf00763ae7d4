#pragma once

#include "tine/application.hpp"

namespace tine::shop {

/// The searches that an answer accounts for: the turn's forks, and one that stands for the main
/// agent's own searches if it made no fork. After several rounds, a miss counts only if the user
/// named the thing and no round found it.
std::vector<Fork> searches_of(const TurnView& turn);

/// Of an answer that has cards, or that has none.
TurnStatus status_of_answer(const TurnView& turn, const std::vector<Fork>& searches,
                            bool has_cards);

}  // namespace tine::shop
