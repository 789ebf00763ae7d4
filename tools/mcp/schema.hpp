#pragma once

#include "tine/json.hpp"

namespace tine::mcp {

/// A server's input schema, in any draft, as the subset that our validator and every provider read
/// alike. It accepts all that the original does: what cannot be kept is left for the server to
/// check, and patterns and formats go to the description. References are written out.
Json portable_schema(const Json& schema);

}  // namespace tine::mcp
