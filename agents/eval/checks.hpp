#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "agents/node.hpp"
#include "tine/turn.hpp"

namespace tine::eval {

struct Observed {
  TurnResult result;
  std::set<std::string> tools_called;
};

/// Returns what is wrong, or "".
using Check = std::function<std::string(const Observed& turn)>;

/// From a map such as {says: [a, b], max_price: 20}.
std::vector<Check> read_checks(const agents::Node& node);

}  // namespace tine::eval
