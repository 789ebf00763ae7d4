#pragma once

#include <string>

#include "tine/json.hpp"

namespace tine::mcp {

/// What the model reads of a tools/call result: its structured content, or its text as one string,
/// or {"structured"?, "content"} if it has more to say. A picture or a PDF is a `File`, and other
/// binary data is only described.
Json result_for_model(const Json& result);

/// The message of a result that has isError.
std::string error_text(const Json& result);

}  // namespace tine::mcp
