#pragma once

#include <unordered_map>

#include "trace/timeline.hpp"

namespace tine::server {

/// The messages and prefixes of a trace's requests, each given once.
class RequestTables {
 public:
  /// The position of its last message, which names the one before; -1 if it is empty.
  int add(const History& history);
  int add(const Blueprint& blueprint);

  Json messages = Json::array();
  Json prefixes = Json::array();

 private:
  std::unordered_map<std::uint64_t, int> positions_{{0, -1}};
  std::map<const Blueprint*, int> blueprints_;
};

/// Its agents, their calls and its summary, as server/page/viewer_data.js describes them.
Json viewer_turn(const trace::TurnRun& turn, RequestTables& tables);

}  // namespace tine::server
