#pragma once

#include <chrono>
#include <memory>
#include <stop_token>

#include "actors/live/services.hpp"

namespace tine::live {

/// Performs one agent's model calls, tools and hooks in this process, be it a runtime or a worker.
/// It is used on one loop, and destroying it cancels what is under way.
class EffectRunner {
 public:
  /// It is called on the loop, perhaps before `run` returns, and must not destroy the runner.
  class Owner {
   public:
    virtual ~Owner() = default;
    virtual void take(Event result) = 0;
    /// For a place at the provider or a tool. Always in pairs.
    virtual void wait_in_queue(bool waits) = 0;
    virtual std::chrono::steady_clock::time_point deadline() const = 0;
  };

  /// The request and the agent's id must outlive the runner. Calls with one `request` share their
  /// place in each queue.
  EffectRunner(const Services& services, Owner& owner, const TurnRequest& request,
               const AgentId& agent)
      : services_(services), owner_(owner), request_(request), agent_(agent) {}
  EffectRunner(const EffectRunner&) = delete;
  EffectRunner& operator=(const EffectRunner&) = delete;
  ~EffectRunner() { abandoned_.request_stop(); }

  /// `call` may bring a reader of its text, or a gate.
  void run(const CallModel& effect, ModelCall call = {});
  void run(const RunTool& effect, std::function<void(ForkRequest, ForksDone)> fork = {});
  void run(const CallHook& effect);
  void cancel_model_call() { model_call_.reset(); }

  /// Wraps `work` for another thread. Its result comes back to the owner, if that is still there.
  net::Task off_loop(std::function<Event()> work);

 private:
  /// False if the pool's queue is full.
  bool run_code(bool blocking, std::function<Event()> work);

  const Services& services_;
  Owner& owner_;
  const TurnRequest& request_;
  const AgentId& agent_;
  std::stop_source abandoned_;
  std::unique_ptr<Pending> model_call_;
  std::vector<std::unique_ptr<Pending>> tool_runs_;
};

}  // namespace tine::live
