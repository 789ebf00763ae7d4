#pragma once

// How results are put before the model.

#include <map>
#include <span>
#include <string>

#include "protocols/events.hpp"

namespace tine {

/// A tool message with `json` as its content, or with its start if it is longer than `max_bytes`.
Message tool_result(std::string call_id, std::string tool, std::string json, std::size_t max_bytes);

Message error_result(std::string call_id, std::string tool, const Error& error);

/// Follows the reason for which a call with side effects was given up.
std::string unknown_effect(std::string_view tool);

/// The results of the forks that found something, at any depth, one a line.
std::string findings_as_text(std::span<const Fork> forks);

/// The results in `history` from position `first` on, as [{"tool", "result"}]; null for none.
Value results_since(const History& history, std::size_t first);

Finding failed_finding(Error error);

inline LimitReached unshown(std::string limit) {
  return {std::move(limit), "some results were too long to show to the model whole"};
}

/// Extends `history` with `results`. The dispatch call's is made of the forks and the steps, and
/// kept within `dispatch_result_bytes` and the window in stages: without the demands, with the
/// longest results cut short, and at last with only the results that fit.
MergeFinished close_results(History history, OpenResults results, std::span<const Fork> forks,
                            std::map<std::string, Value> steps, const Policy& policy);

}  // namespace tine
