#pragma once

#include <map>
#include <unordered_map>

#include "actors/remote/protocol.hpp"

namespace tine::remote {

class Placement;

/// One event loop of one worker, as one of the runtime's loops sees it.
struct WorkerLoop {
  std::shared_ptr<Channel> channel;
  ToolNames lacks;
  std::int64_t capacity = 0;
  std::int64_t others = 0;                            ///< Executors that came by other lanes.
  std::chrono::steady_clock::time_point rests_until;  ///< After it gave an executor back.
  std::unordered_map<std::uint64_t, Placement*> placed;
};

/// The workers that one loop may give executors to. It is used on that loop only.
class WorkerPool {
 public:
  using Key = std::pair<std::uint64_t, std::uint32_t>;  ///< The worker's number and the lane.

  void add(Key key, WorkerLoop worker_loop);
  /// Its executors go on elsewhere.
  void remove_worker(std::uint64_t worker);
  void receive(Key key, const std::vector<std::string>& notes);

  /// Null if none has room.
  std::shared_ptr<WorkerLoop> least_loaded() const;
  std::uint64_t next_number() { return ++placements_; }

 private:
  std::map<Key, std::shared_ptr<WorkerLoop>> worker_loops_;
  std::uint64_t placements_ = 0;
};

}  // namespace tine::remote
