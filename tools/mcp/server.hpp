#pragma once

#include <future>
#include <thread>

#include "tools/mcp/channel.hpp"

namespace tine::mcp {

/// One MCP server, behind a thread of its own: it may serve several runtimes or none, and whatever
/// it does holds up no turn and no other server. Any thread may call these functions.
class Server {
 public:
  /// Throws `ServerException`.
  explicit Server(Setup setup);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  /// Fails the calls that are left, and waits until the server has been shut down.
  ~Server();

  const Setup& setup() const;

  /// All pages of its list, as one array; or a `ServerException`.
  std::future<Json> list_tools();

  void call_tool(Request request, const ToolContext& context, ToolReply reply);

 private:
  class Impl;
  std::shared_ptr<Impl> impl_;
  std::thread thread_;
};

}  // namespace tine::mcp
