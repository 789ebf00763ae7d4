#pragma once

#include <map>
#include <optional>
#include <vector>

#include "actors/machines/outbox.hpp"
#include "actors/machines/rulebook.hpp"

namespace tine {

/// One fork of any agent, from its demands to the merge of its findings.
///
///     running ─ every executor has reported ─▶ joined ─▶ merging ─▶ the agent has its result
///
/// At most `fork_width` executors run at once, and each finishes exactly once.
class ForkMachine {
 public:
  struct Plan {
    int round = 1;
    int first_index = 0;
    ExecutorStarted start;  ///< Each executor gets it with its own demand.
  };

  ForkMachine(const Rulebook& rules, Plan plan, std::vector<Value> demands, Outbox& out);

  /// False, and no effect, for a child that is not running, as after a second report.
  bool finish(const AgentId& child, Finding finding, Outbox& out);

  /// Fails the queued executors, and asks the running ones, or the merge, for what they have.
  void stop(const Error& reason, Outbox& out);

  bool joined() const { return running_.empty() && started_ == forks_.size(); }
  /// In the order of the demands, whichever finished first.
  const std::vector<Fork>& forks() const { return forks_; }

  /// Starts the merge actor. Without one, the findings alone are the result, and it is returned.
  std::optional<MergeFinished> merge(MergeStarted start, bool with_actor, Outbox& out);
  bool is_merge(const AgentId& child) const { return merging_ && child == merging_->id; }
  /// Stands in for the report of a merge that crashed.
  MergeFinished without_merge(const Error& cause) const;

 private:
  struct Merging {
    AgentId id;
    History history;
    OpenResults results;
  };

  AgentId child_id(const Fork& fork, const Outbox& out) const;
  void start_queued(Outbox& out);
  void record(Fork& fork, Finding finding, Outbox& out) const;

  const Rulebook& rules_;
  Plan plan_;
  std::vector<Fork> forks_;
  std::size_t started_ = 0;
  std::map<AgentId, std::size_t> running_;
  std::optional<Merging> merging_;
};

}  // namespace tine
