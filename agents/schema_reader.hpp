#pragma once

#include "agents/node.hpp"

namespace tine::agents {

/// Fails at the node unless it is a JSON Schema with no unknown keyword.
void read_schema(const Node& node, Json& schema);

}  // namespace tine::agents
