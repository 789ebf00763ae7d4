#pragma once

#include <map>
#include <set>

#include "actors/live/standstill.hpp"
#include "actors/live/turn_guard.hpp"
#include "actors/replay/replay.hpp"
#include "actors/simulation/dice.hpp"
#include "actors/simulation/simulation.hpp"
#include "trace/session_trace.hpp"

namespace tine::simulation {

/// The simulation's own tool, which is not safe to repeat.
inline constexpr std::string_view unsafe_tool = "side_effect";
/// Its tool that forks, and returns what comes of that.
inline constexpr std::string_view forking_tool = "fan_out";
inline constexpr const char* judge_name = "judge";

/// Of any kind, or else the plain one.
Join roll_join(Dice& dice);

struct Setting {
  Setting(Application variant, Blueprint blueprint)
      : application(std::move(variant)),
        rulebook(std::move(blueprint)),
        preamble(rulebook.blueprint()) {}

  Application application;
  Rulebook rulebook;
  trace::Preamble preamble;
};

/// The host of one simulated session: a clock, a queue of deliveries and a trace in memory.
class World {
 public:
  World(const Subject& subject, const Setting& setting, Dice dice, Tally& tally);

  /// Throws if a turn does not end exactly once and in time, or a call is wrongly repeated.
  void run_session();

  std::string trace() const;

 private:
  enum class Conduct { good, erratic, forks_without_end, loops, invents };

  /// The chance of each fault, per mille. Most seeds have few kinds, so that those reach far.
  struct Odds {
    int error, silence, late, duplicate, actor_crash, kill, cancel, queue;
  };

  struct Delivery {
    enum class Kind { event, end_of_wait, look_at_timer, look_at_pace };

    AgentId to;
    Event event;
    Kind kind = Kind::event;
  };

  struct Hosted {
    std::unique_ptr<Agent> machine;
    std::int64_t starts_ms = 0;
    std::unique_ptr<live::AgentGuard> guard;
  };

  Odds roll_odds();
  bool strikes(int odds, std::string_view fault);

  void run_turn(const Event& start);
  void open_trace();
  void host(std::unique_ptr<Agent> machine, std::int64_t starts_ms);
  void deliver(Delivery delivery);
  /// False if it is not for the machine.
  bool pass_guard(Delivery& delivery, live::AgentGuard& guard);
  /// Cuts the last write short anywhere, as a kill may, and resumes from the trace.
  void kill_and_resume(std::uint64_t written_before);
  /// Forgets all that the process held.
  void lose_process();
  void resume();
  /// Days later, some of the calls are decided in another process.
  void suspend_and_decide(const std::vector<PendingCall>& calls);
  Decided decide(const AskApproval& question);
  void restore(replay::Suspended& suspended);
  void crash_actor(const AgentId& id);

  void post(const AgentId& to, Event event, std::int64_t after_ms);
  /// A result from outside: it may be late, come twice or, if `may_hang`, never.
  void post_result(const AgentId& to, const Event& event, bool may_hang, int wait_ms = 0);
  Message reply_to(const History& history);
  ForkRequest roll_fork();
  void start_forking(const AgentId& agent, const RunTool& effect);

  void perform(const AgentId& agent, const Effect& effect);
  void start(const AgentId& agent, const CallModel& effect);
  void start(const AgentId& agent, const RunTool& effect);
  void start(const AgentId& agent, const AskApproval& effect);
  void start(const AgentId& agent, const CallHook& effect);
  void start(const AgentId& agent, const UseStore& effect);
  void start(const AgentId& agent, const SetTimer& effect);
  void start(const AgentId& agent, const Spawn& effect);
  void start(const AgentId& agent, const StopChild& effect);
  void start(const AgentId& agent, const Report& effect);
  void start(const AgentId& agent, const GiveForks& effect);
  void start(const AgentId& agent, const Emit& effect);
  void start(const AgentId& agent, const EndTurn& effect);

  const Subject& subject_;
  const Setting& setting_;
  Dice dice_;
  Tally& tally_;
  Odds odds_;
  Conduct conduct_;
  std::unique_ptr<JournalStore> journals_;
  std::optional<trace::SessionTrace> trace_;
  std::int64_t now_ms_ = 0;

  // Of the turn in hand.
  Event start_;
  TurnRequest request_;
  AgentId root_;
  std::int64_t began_ms_ = 0;
  std::int64_t deadline_ms_ = 0;
  std::multimap<std::int64_t, Delivery> queue_;
  live::TurnLedger ledger_;
  live::Standstill standstill_;
  bool defers_ = false;
  std::set<std::string> to_decide_;  ///< Of the calls that it was suspended at.
  std::set<std::pair<AgentId, EffectId>> under_way_;
  std::map<AgentId, Hosted> agents_;
  std::optional<EndTurn> ending_;
  bool had_side_effect_ = false;
  int side_effects_ = 0;
  std::map<std::pair<AgentId, EffectId>, int> reads_;  ///< `side_effects_` when each really ran.
  std::set<std::pair<AgentId, EffectId>> not_to_repeat_;
  std::map<std::pair<AgentId, EffectId>, std::string> forking_calls_;  ///< With their ids.
};

}  // namespace tine::simulation
