#pragma once

#include "apps/python/bridge.hpp"
#include "apps/python/mailbox.hpp"
#include "tine/agent_file.hpp"

namespace tine::python {

/// What `tine.Agent` describes, with its functions behind the mailbox. Starts its MCP servers.
LoadedAgent read_agent(const Json& definition, const Model* model, const Model* executor_model,
                       Mailbox& mailbox, const std::stop_token& closing);

/// The shopping application with its limits.
LoadedAgent shop_agent(const Json& options, const Log& log);

}  // namespace tine::python
