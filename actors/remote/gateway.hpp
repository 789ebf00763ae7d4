#pragma once

#include <atomic>

#include "actors/live/loop_thread.hpp"
#include "actors/remote/protocol.hpp"

namespace tine::remote {

/// Checks the workers that join a runtime, and gives each of its loops the use of them.
class Gateway {
 public:
  using Loops = std::vector<std::unique_ptr<live::LoopThread>>;

  /// Throws `bad_setting`.
  Gateway(const ClusterOptions& options, const Loops& loops);

  int port() const { return listener_.port(); }
  int workers() const { return workers_; }

 private:
  Peer welcome(const std::string& hello, const std::shared_ptr<Line>& line);
  void tell(LogLevel level, const std::string& line) const;

  const Loops& loops_;
  double silence_s_;
  std::uint64_t joins_ = 0;
  std::string last_refusal_;
  std::atomic<int> workers_ = 0;
  WorkerListener listener_;
};

}  // namespace tine::remote
