#pragma once

#include "tools/mcp/channel.hpp"

namespace tine::mcp {

using OnLost = std::function<void(const std::string& cause)>;

/// Starts the server's process, or throws. After `on_lost`, open requests get no reply.
std::unique_ptr<Channel> open_stdio(net::Loop& loop, const Setup& setup, OnLost on_lost);

}  // namespace tine::mcp
