#pragma once

#include "server/run_index.hpp"

namespace tine::server {

/// What a request for the list of runs asks for.
struct RunQuery {
  /// Throws `Refusal`, which names the parameter.
  explicit RunQuery(const Request& request);

  /// The wanted page of those that match, and how many do.
  Json answer(std::vector<const ListedRun*> runs) const;

  std::vector<std::string> words;  ///< Normalised. A run must have each.
  std::string group;
  std::string show;
  std::string order;
  std::size_t offset = 0;
  std::size_t limit = 0;
};

/// As the list has it, and with its most frequent causes of failure.
Json group_json(const ListedRun& group);

}  // namespace tine::server
