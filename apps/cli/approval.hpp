#pragma once

#include "apps/cli/commands.hpp"
#include "tine/tool.hpp"

namespace tine::cli {

/// Approves the tools that --approve names, and asks about others on the terminal, one call at a
/// time. With no terminal it refuses them. It has decided when it returns.
Approver terminal_approver(const Invocation& invocation);

}  // namespace tine::cli
