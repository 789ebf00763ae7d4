#pragma once

#include "tools/mcp/channel.hpp"

namespace tine::mcp {

/// Agrees on a revision: `protocol` if that is set, else the current one if `server/discover` finds
/// it, else what `initialize` gives. `on_done` may destroy the result, which the channel must
/// outlive.
[[nodiscard]] std::unique_ptr<Pending> shake_hands(
    net::Loop& loop, Channel& channel, const McpServer& options, std::string_view protocol,
    std::function<void(const std::optional<Error>&)> on_done);

}  // namespace tine::mcp
