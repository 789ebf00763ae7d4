#pragma once

#include <string>

#include "protocols/blueprint.hpp"

namespace tine::llm {

/// How a server is asked for a reply of a known shape. profiles.yaml explains them.
enum class Constrain { none, tool_choice, schema };

/// Further members of a request, with a comma before them; or "". They follow the messages, so the
/// prefix stays the same bytes.
std::string constraint(Constrain way, std::string_view dialect, const Prefix& prefix,
                       const ReplyShape& shape);

}  // namespace tine::llm
