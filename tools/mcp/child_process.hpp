#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "net/loop.hpp"
#include "tine/mcp.hpp"

namespace tine::mcp {

/// A server's process and its three pipes. It leads a session of its own, so the terminal's Ctrl-C
/// does not reach it, and its process group dies with this process, however that ends.
///
/// The loop's thread must block SIGPIPE.
class ChildProcess {
 public:
  /// None of them may destroy or stop the process.
  struct Listener {
    std::function<void(std::string_view)> on_output;
    std::function<void(std::string_view)> on_error_output;
    net::Task on_gone;  ///< It has exited or closed its output. May come twice.
  };

  /// Runs `command` in `directory` with exactly `env`. Throws if it cannot.
  ChildProcess(net::Loop& loop, const McpServer& options, Listener listener);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  void write(std::string_view bytes);
  std::size_t unsent_bytes() const;

  enum class Manner { polite, prompt };

  /// Closes its input, and goes on to SIGTERM and SIGKILL. Blocks for a few seconds at most,
  /// passing on its last output. Returns how it ended, such as "exited with status 1".
  std::string stop(Manner manner);

 private:
  class Impl;
  std::shared_ptr<Impl> impl_;
};

}  // namespace tine::mcp
