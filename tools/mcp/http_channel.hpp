#pragma once

#include "tools/mcp/channel.hpp"

namespace tine::mcp {

/// The way to a server's URL, shared by all its sessions.
struct Endpoint {
  /// Throws `ServerException`.
  static std::unique_ptr<Endpoint> open(net::Loop& loop, const Setup& setup);

  std::string target;
  net::HttpClient pooled;
  /// The client sends a request again if a kept connection closes without a reply. A server that
  /// died during the call looks just the same, so what is unsafe to repeat gets a new connection.
  net::HttpClient unpooled;
};

std::unique_ptr<Channel> open_http(net::Loop& loop, const Setup& setup, Endpoint& endpoint);

}  // namespace tine::mcp
