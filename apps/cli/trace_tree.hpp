#pragma once

// A turn as `tine trace show` gives it.

#include "trace/timeline.hpp"

namespace tine::cli {

inline constexpr std::size_t max_label_bytes = 60;

inline double to_ms(std::int64_t us) {
  return static_cast<double>(us) / 1000;
}

/// Its summary, and then each agent with its calls.
void print_tree(const trace::TurnRun& turn);

/// The members "agents" and "summary".
Json tree_json(const trace::TurnRun& turn);

}  // namespace tine::cli
