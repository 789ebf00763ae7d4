#pragma once

// A turn in a few lines, for the viewer and for `tine trace show`.

#include "trace/critical_path.hpp"

namespace tine::trace {

/// Failures that are alike.
struct Cause {
  std::string_view of;  ///< "agent", "attempt" or "tool".
  Error error;          ///< The first of them.
  bool varies = false;  ///< Their messages differ.
  std::size_t count = 0;
  std::vector<const AgentRun*> agents;
};

struct Summary {
  std::map<std::string, std::size_t> outcomes;  ///< Of executors, and of demands that have none.
  std::vector<Cause> causes;                    ///< Agents' first, and the most frequent.
  std::vector<const AgentRun*> slowest;         ///< Executors.
  std::vector<Phase> path;
  std::string waited_for;  ///< One sentence.
};

/// It points into `turn`.
Summary summary_of(const TurnRun& turn);

/// What failures that are alike have in common: a message without its ids, counts and times.
std::string pattern_of(const std::string& message);

/// Its status, or "replaced" or "set_aside" if that did not count.
std::string outcome_of(const AgentRun& agent);

/// Such as "512 ms" or "3 min 5 s".
std::string time_text(std::int64_t us);

}  // namespace tine::trace
