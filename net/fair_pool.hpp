#pragma once

#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

#include "net/loop.hpp"

namespace tine::net {

/// Threads for work that blocks, shared among lanes that take turns. No lane has more than
/// `per_lane` of them, so one that is stuck or crowded holds up no other. They start on first use.
class FairPool {
 public:
  FairPool(int threads, int per_lane) : threads_(threads), per_lane_(per_lane) {}

  /// The task must not throw. False if `most_waiting` tasks of that lane are waiting already.
  bool post(const std::string& lane, Task task, std::size_t most_waiting = SIZE_MAX);

 private:
  struct Lane {
    std::deque<Task> waiting;
    int places = 0;  ///< That it has in the pool's queue, or on a thread.
  };

  void queue(const std::string& lane);
  void serve(const std::string& name);

  const int threads_;
  const int per_lane_;
  std::mutex mutex_;
  std::unordered_map<std::string, Lane> lanes_;
  std::optional<BlockingPool> started_;  ///< Last, since its end waits for all tasks.
  BlockingPool* pool_ = nullptr;
};

}  // namespace tine::net
