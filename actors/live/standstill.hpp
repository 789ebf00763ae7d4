#pragma once

// When a turn may be suspended. It does no I/O, so that the simulation runs the same code as the
// live host.

#include <map>
#include <set>
#include <span>

#include "actors/replay/replay.hpp"

namespace tine::live {

/// Follows a turn's steps, to tell when nothing is under way but approvals that were left for
/// later.
class Standstill {
 public:
  /// Starts from a resumed agent and those below it.
  void resume(const replay::Suspended& agent);

  /// After each step.
  void note(const Agent& agent, const Event& event, std::span<const Effect> effects);
  void defer(std::int64_t began_ms, const AgentId& agent, const AskApproval& question);

  /// Empty while anything else can go on.
  std::vector<PendingCall> pending() const;

 private:
  struct Waits {
    std::vector<EffectId> work;
    std::set<std::pair<EffectId, std::string>> forks;  ///< That its tools wait for.
    std::size_t mail = 0;                              ///< From other agents, and not yet taken.
    std::map<EffectId, PendingCall> deferred;
  };

  void expect(const AgentId& agent, const Effect& effect);

  std::map<AgentId, Waits> agents_;
};

}  // namespace tine::live
