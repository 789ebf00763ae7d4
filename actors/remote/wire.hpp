#pragma once

// Connections between runtimes and workers, on CAF's network layer, behind a header without CAF.

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "tine/cluster.hpp"
#include "tine/error.hpp"

namespace tine::remote {

/// A lane joins one event loop of a runtime to one of a worker.
struct Batch {
  std::uint32_t lane = 0;
  std::vector<std::string> notes;
};

/// The way to the other node. Any thread may use it, also after the connection has gone.
class Line {
 public:
  virtual ~Line() = default;
  virtual void send(Batch batch) = 0;
  /// For a worker, which then joins anew.
  virtual void hang_up() = 0;
};

/// Called in order, on the connection's own thread.
struct Peer {
  std::function<void(Batch)> on_batch;
  std::function<void()> on_gone;
};

/// Where workers join a runtime.
class WorkerListener {
 public:
  /// What it throws refuses the worker, which is told why.
  using OnHello = std::function<Peer(const std::string& hello, std::shared_ptr<Line> line)>;

  /// Throws `bad_setting`.
  WorkerListener(const ClusterOptions& options, OnHello on_hello);

  int port() const { return port_; }

 private:
  int port_ = 0;
  std::jthread thread_;
};

/// Keeps a worker joined to one runtime, for as long as it lives.
class Uplink {
 public:
  struct Handlers {
    std::function<std::string()> hello;
    std::function<Peer(std::shared_ptr<Line> line)> on_connected;
    /// Empty once it has joined. The code of a refusal is `bad_setting`.
    std::function<void(const std::optional<Error>&)> on_change;
  };

  /// Throws `bad_setting`.
  Uplink(const std::string& address, const ClusterOptions& options, Handlers handlers);

 private:
  std::jthread thread_;
};

}  // namespace tine::remote
