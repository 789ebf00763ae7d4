#pragma once

#include "trace/reader.hpp"
#include "trace/timeline.hpp"

namespace tine::trace {

/// Follows the forks of one turn: who waited for a place, and what each join made of whom.
class ForkLog {
 public:
  /// The children that the step starts must be in `turn` already.
  void take(TurnRun& turn, const RecordedStep& step, const std::vector<Effect>& effects,
            const Policy& policy);

 private:
  /// What is known of an agent's next fork.
  struct Plan {
    ForkRequest request;
    std::size_t demands = 0;
    std::string tool;
  };

  void plan(const AgentRun& agent, const Event& event);
  void add(AgentRun& parent, AgentRun& child, const Policy& policy);

  std::map<AgentId, Plan> plans_;
  std::map<std::tuple<AgentId, EffectId, std::string>, int> tools_rounds_;
};

}  // namespace tine::trace
