#pragma once

#include "apps/cli/invocation.hpp"
#include "tine/tool.hpp"

namespace tine::cli {

/// All of them, so that nothing is approved unseen. Characters that a terminal would obey, hide or
/// reorder the text by are written as their numbers.
std::string shown_safely(const Json& arguments);

/// Approves the tools that --approve names, and asks about others on the terminal, one call at a
/// time. With no terminal it refuses them. It has decided when it returns, unless --defer-approvals
/// leaves the others for later.
Approver terminal_approver(const Invocation& invocation);

}  // namespace tine::cli
