#pragma once

#include <map>
#include <memory>

#include "actors/live/approvals.hpp"
#include "actors/live/children.hpp"
#include "actors/live/effect_runner.hpp"
#include "actors/live/fork_calls.hpp"
#include "actors/live/live_turn.hpp"
#include "actors/machines/agent.hpp"
#include "actors/remote/placement.hpp"
#include "actors/telemetry/agent_watch.hpp"

namespace tine::live {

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
  bool finished() const { return agent_->finished() || turn_->is_halted(); }

 private:
  void carry_out(Effect effect);
  void perform(CallModel effect);
  void perform(RunTool effect);
  void perform(AskApproval effect);
  void perform(CallHook effect);
  void perform(UseStore effect);
  void perform(const SetTimer& effect);
  void perform(Spawn effect);
  void perform(StopChild effect);
  void perform(GiveForks effect);
  void perform(Report effect);
  void perform(Emit effect);
  void perform(EndTurn effect);

  /// Once the effect is recorded: past the guard, and then to a worker or the runner.
  void start(const Effect& effect) override;
  void start(const CallModel& effect);
  void send(const CallModel& effect);
  /// Out of its job's cap. What an earlier attempt had set aside is spent.
  void pay_then(const net::Task& go_on);
  void send_here(const CallModel& effect, FileData files);
  void take(Event result) override;
  void wait_in_queue(bool waits) override;
  void take_answer(const AskApproval& question, std::optional<Decided> decision);
  void forget_settled_approvals();
  std::chrono::steady_clock::time_point deadline() const override;

  /// Wraps `work` so that it is skipped if this agent has finished by the time it runs.
  net::Task while_alive(net::Task work);
  void arm_timer();
  void watch_for_lag();
  /// Also tells the application's metrics.
  RequestFacts facts_of(const CallModel& call, const ModelOutcome& outcome) const;
  const Services& services() const { return turn_->services(); }

  std::shared_ptr<LiveTurn> turn_;
  std::unique_ptr<Agent> agent_;
  ActorLinks links_;
  bool is_curator_ = static_cast<bool>(services().use_store);
  std::unique_ptr<telemetry::AgentWatch> watch_ =
      telemetry::AgentWatch::begin(*turn_, agent_->id());
  Children children_{*turn_, links_};
  AgentGuard guard_{services().rulebook, turn_->ledger_of(agent_->id()), agent_->id().kind()};
  CallModel call_;  ///< The last one.
  bool races_ = false;
  bool was_held_ = false;  ///< That call, by its job or until a resume.
  std::unique_ptr<Pending> timer_;
  std::unique_ptr<Pending> lag_timer_;
  std::map<int, std::unique_ptr<Pending>> deadlines_;  ///< Of its forks, by round.
  std::unique_ptr<Throttle::Call> admitted_call_;
  std::unique_ptr<ForkCalls> fork_calls_;  ///< Null until a tool that forks has run.
  EffectRunner runner_{services(), *this, turn_->request(), agent_->id()};
  std::vector<EffectId> undecided_;
  std::unique_ptr<Approvals> approvals_;          ///< Null until it has asked for one.
  std::shared_ptr<remote::Placement> placement_;  ///< Null unless it began on a worker.
};

}  // namespace tine::live
