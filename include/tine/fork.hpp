#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tine/json.hpp"

namespace tine {

/// What an executor reads after the prefix.
enum class ForkMode {
  fresh,    ///< Its demand alone.
  inherit,  ///< Its parent's history, and then its demand.
};

/// Rates one result. It may block, as a tool may. If it throws, that executor has failed.
using Judge = std::function<double(const Json& demand, const Json& result)>;

/// When a fork ends, and which results count. By default it waits for all. The parts combine.
struct Join {
  enum class Best { none, vote, highest, lowest };

  int first = 0;          ///< Ends once so many results are good.
  double deadline_s = 0;  ///< Ends with what has arrived by then.
  bool stop_on_failure = false;

  /// A result is good if it was found, meets this JSON Schema, and the judge that `good` names
  /// gives it more than 0. Either may be left out.
  Json schema;
  std::string good;

  /// Only one good result counts: the most frequent, or that with the highest or lowest number.
  Best best = Best::none;
  /// A judge's name, or else a member of the result. Empty: the whole result.
  std::string by;
};

/// A fork whose demands come from the program. What it leaves out is the application's.
struct ForkRequest {
  std::vector<Json> demands;  ///< Objects. A string stands for {"task": …}.
  std::optional<Join> join;
  std::optional<ForkMode> mode;
  std::optional<bool> hedge;
  std::optional<int> width;  ///< In place of `Limits::fork_width`.
  /// False ends a turn with its forks alone: no merge step runs, and the main agent calls no model.
  /// A tool's fork never has either.
  bool summarise = true;
};

}  // namespace tine
