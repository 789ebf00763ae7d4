#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "net/loop.hpp"
#include "protocols/effects.hpp"
#include "protocols/pending.hpp"

namespace tine::llm {
class Scheduler;
}

namespace tine::live {

struct Services;

/// What stands between a call and its tool: the user's approval and the tool's own limits. All the
/// loops of a runtime share it.
class ToolGates {
 public:
  /// Throws `bad_setting` for a limit that is out of range.
  ToolGates(const Application& application, const Limits& limits, Approver approve, bool defers,
            int threads);

  const Approver& approve() const { return approve_; }
  bool defers() const { return defers_; }
  /// Its own, so that users who are slow to answer hold up no tool.
  net::BlockingPool& approval_pool() const { return *approval_pool_; }
  /// Null for a tool whose calls never wait for each other.
  std::shared_ptr<llm::Scheduler> queue_of(const Tool& tool) const;
  /// A tool that forks holds its thread until those below it are done, so each depth has its own.
  net::BlockingPool& forking_pool(int depth) const;

 private:
  Approver approve_;
  bool defers_;
  std::map<std::string, std::shared_ptr<llm::Scheduler>> queues_;
  std::unique_ptr<net::BlockingPool> approval_pool_;
  int threads_;
  int most_queued_;
  mutable std::mutex mutex_;
  mutable std::map<int, net::BlockingPool> forking_pools_;
};

struct ToolRequest {
  const Tool& tool;
  RunTool effect;
  ToolContext context;
  const void* flow =
      nullptr;    ///< The same for all calls of a turn, which share its place in a queue.
  int depth = 0;  ///< Of the caller.

  /// These are called on the loop.
  std::function<void(bool)> on_waiting;  ///< For a place; always in pairs.
  std::function<std::chrono::steady_clock::time_point()> callers_deadline;
  std::function<void(ToolFinished)> on_done;
};

/// False for a synchronous tool with no limit and no fork, which needs none of this.
bool needs_supervision(const Tool& tool);

/// Takes one call through its tool's queue and its time limit.
std::unique_ptr<Pending> supervise(const Services& services, ToolRequest request);

}  // namespace tine::live
