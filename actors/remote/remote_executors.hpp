#pragma once

#include <map>
#include <unordered_map>

#include "actors/remote/remote_executor.hpp"

namespace tine::remote {

/// The executors on one of a worker's loops. It is used on that loop only.
class RemoteExecutors {
 public:
  explicit RemoteExecutors(const live::Services& services) : services_(services) {}

  void receive(const std::shared_ptr<Line>& line, const Batch& batch);
  /// Stops all that came by that line, since their runtime goes on without them.
  void close(const std::shared_ptr<Line>& line);

 private:
  struct Lane {
    std::shared_ptr<Channel> channel;
    std::unordered_map<std::uint64_t, std::unique_ptr<RemoteExecutor>> executors;
    std::size_t reported_others = 0;
  };

  void take(Lane& lane, const Json& note);
  void report_load_soon();

  const live::Services& services_;
  std::map<std::pair<std::shared_ptr<Line>, std::uint32_t>, Lane> lanes_;
  std::unique_ptr<Pending> report_timer_;
  bool is_report_due_ = false;
};

}  // namespace tine::remote
