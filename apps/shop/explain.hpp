#pragma once

#include <string>
#include <vector>

#include "shop/market.hpp"
#include "trace/timeline.hpp"

namespace tine::shop {

/// What one stage of a turn did with an item.
struct Fate {
  std::string agent;
  std::string stage;
  std::string outcome;  ///< returned, removed, not_matched, unknown, shown or not_shown.
  std::string reason;   ///< As in a search's `rejected`; empty unless it was removed.
  std::string text;
};

/// Follows an item through the searches, the executors, the picker and the answer. Where the trace
/// names too few of a search's removals, the search runs again on `market`, if there is one.
std::vector<Fate> explain(const trace::Timeline& timeline, const std::string& item,
                          const Market* market);

}  // namespace tine::shop
