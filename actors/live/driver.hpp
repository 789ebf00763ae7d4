#pragma once

#include <map>
#include <memory>
#include <stop_token>

#include "actors/live/live_turn.hpp"
#include "actors/live/pausable_timer.hpp"
#include "actors/machines/agent.hpp"
#include "actors/remote/placement.hpp"

namespace tine::live {

/// What a driver needs of the actor that holds it.
struct ActorLinks {
  Address self;
  Address parent;  ///< Empty for the main agent.
  /// `suspended` is null for a new child.
  std::function<Address(const AgentId& child, std::shared_ptr<replay::Suspended> suspended)> spawn;
};

/// Steps one machine, records each step and carries out its effects. Destroying it cancels all
/// that is still under way: sockets, timers, tools and children.
class Driver final : public std::enable_shared_from_this<Driver>, private remote::Placement::Home {
 public:
  Driver(std::shared_ptr<LiveTurn> turn, std::unique_ptr<Agent> agent, ActorLinks links);
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  ~Driver() override;

  /// Brings back the children, and starts again what was under way.
  void resume(replay::Suspended& suspended);

  void deliver(const Event& event);
  bool finished() const { return agent_->finished(); }

 private:
  void post(Event event) override { links_.self(std::move(event)); }
  void carry_out(Effect effect) override;
  void perform(CallModel effect);
  void perform(RunTool effect);
  void perform(RunStep effect);
  void perform(const GetBrief& effect);
  void perform(UseStore effect);
  void perform(const SetTimer& effect);
  void perform(Spawn effect);
  void perform(StopChild effect);
  void perform(Report effect) const;
  void perform(Emit effect);
  void perform(EndTurn effect);

  void perform(const GetContext& effect);

  /// The application's quick hooks.
  void perform(const CheckResult& effect);
  void perform(const CheckAnswer& effect);
  void perform(const MakeFallback& effect);

  /// Wraps `work` so that it is skipped if this agent has finished by the time it runs.
  net::Task while_alive(net::Task work);
  void call_model(const CallModel& effect);
  std::optional<Error> begin_call(const CallModel& call) override;
  /// Also tells the application's metrics.
  RequestFacts end_call(const CallModel& call, const ModelOutcome& outcome) override;
  void abandon_call() override;
  void run_tool(const Tool& tool, const RunTool& effect);
  /// Wraps `work` for a pool's thread: its event comes back to this agent, if that is still there.
  net::Task off_loop(std::function<Event()> work);
  /// False if the pool's queue is full.
  bool run_application_code(bool blocking, std::function<Event()> work);

  void wait_in_queue(bool waits) override;
  std::chrono::steady_clock::time_point deadline() const override;
  bool is_executor() const;
  const Application& application() const { return turn_->services().application; }

  std::shared_ptr<LiveTurn> turn_;
  std::unique_ptr<Agent> agent_;
  ActorLinks links_;
  std::map<AgentId, Address> children_;
  std::unique_ptr<Pending> model_call_;
  History last_request_;
  std::int64_t reserved_tokens_ = 0;
  PausableTimer timer_{turn_->services().loop};
  std::stop_source abandoned_;
  int waits_ = 0;
  std::vector<std::unique_ptr<Pending>> tool_runs_;
  std::shared_ptr<remote::Placement> placement_;  ///< Null unless it began on a worker.
};

}  // namespace tine::live
