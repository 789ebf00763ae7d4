#pragma once

#include <map>
#include <set>

#include "actors/replay/replay.hpp"
#include "actors/simulation/simulation.hpp"

namespace tine::simulation {

[[noreturn]] void violated(std::string_view rule, const std::string& detail);

/// Watches a session's steps from outside, and throws at the first that breaks a rule of
/// docs/architecture.md. It shares no code with the machines that keep those rules.
class Invariants {
 public:
  Invariants(const Subject& subject, const Rulebook& rulebook)
      : subject_(subject), rulebook_(rulebook) {}

  void check(const trace::RecordedStep& step, const std::vector<Effect>& effects);

 private:
  struct Watched {
    bool is_executor = false;
    bool is_curator = false;
    bool was_stopped = false;
    int depth = 0;
    Value demand;
    Value demand_additions;
    History last_request;
    History request_before;
    bool has_asked = false;
    std::size_t inherited = 0;
    std::uint64_t inherited_digest = 0;
    bool had_overflow = false;
    int model_calls = 0;
    std::map<std::string, int> searches;
    std::set<EffectId> answered;
    std::set<std::string> heard;  ///< The texts of its own replies and results.
    std::set<AgentId> running;
    std::set<AgentId> finished;
    std::set<int> rounds;
    std::set<int> tool_rounds;
    bool may_stop_children = false;  ///< It has had a fork with a join, a twin or a tool.
    bool has_written = false;
    bool ends_with_forks = false;
    std::optional<Join> join;  ///< Of the program's fork.
    std::set<EffectId> reads;
    std::optional<EffectId> write;
    std::map<EffectId, Value> asked;  ///< The arguments of each call that it has asked about.
    std::map<EffectId, Value> approved;
  };

  void take(const Event& event);
  void take(const ModelOutcome& outcome);
  void see(const CallModel& effect);
  void see(const RunTool& effect);
  void see(const AskApproval& effect);
  void see(const UseStore& effect);
  void see(const Spawn& effect);
  void see(const StopChild& effect);
  void see(const Report& effect);
  void see(const Emit& effect);
  void see(const EndTurn& effect);
  template <class Other>
  void see(const Other& /*effect*/) {}

  void check_join(const Join& join, std::span<const Fork> forks) const;
  void check_isolation(const History& request) const;
  void check_results(const History& history, bool may_ask) const;
  void check_typed(const Value& result, std::string_view tool) const;
  bool is_interruption() const;
  void require(bool holds, std::string_view rule, std::string_view detail) const;

  const Subject& subject_;
  const Rulebook& rulebook_;
  const trace::RecordedStep* step_ = nullptr;
  Watched* agent_ = nullptr;
  Watched* root_ = nullptr;
  std::map<AgentId, Watched> agents_;
  SessionState session_;
  std::set<std::string> planned_states_;
  std::string results_;
};

}  // namespace tine::simulation
