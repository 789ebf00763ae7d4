#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "actors/machines/join.hpp"
#include "actors/machines/outbox.hpp"

namespace tine {

/// One fork of any agent or tool, from its demands to the merge of its findings.
///
///     running ─ the join has enough ─▶ stopping the rest ─▶ joined ─▶ merging ─▶ the result
///        └────────── every executor has reported ────────────┘
///
/// At most `width` executors run at once. A demand may have several attempts: a twin beside
/// one that lags, and one on the main model after a failure. It gets exactly one finding.
class ForkMachine {
 public:
  struct Plan {
    int round = 1;
    int first_index = 0;
    ExecutorStarted start;  ///< Each executor gets it with its own demand.
    Join join;
    bool hedges = false;
    int width = 1;
  };

  ForkMachine(const Rulebook& rulebook, Plan plan, std::vector<Value> demands, Outbox& out);

  /// These are false, and have no effect, if the event is not this fork's.
  bool take(const ForkFinished& report, Outbox& out);
  bool take(const Lagging& event, Outbox& out);
  bool take(const HookReturned& verdict, Outbox& out);
  bool take(const TimerFired& timer, Outbox& out);

  /// Fails the queued executors, and asks the running ones, or the merge, for what they have.
  void stop(const Error& reason, Outbox& out);

  /// The reports whose citable material and limits have become the parent's since it last asked.
  std::vector<ForkFinished> take_counted() { return std::exchange(counted_, {}); }

  bool joined() const { return running_.empty() && judging_.empty() && started_ == forks_.size(); }
  /// In the order of the demands, whichever finished first.
  const std::vector<Fork>& forks() const { return forks_; }

  /// Starts the merge actor. Without one, the findings alone are the result, and it is returned.
  std::optional<MergeFinished> merge(MergeStarted start, bool with_actor, Outbox& out);
  bool is_merge(const AgentId& child) const { return merging_ && child == merging_->id; }
  /// Stands in for the report of a merge that crashed.
  MergeFinished without_merge(const Error& cause) const;

 private:
  struct Attempts {
    int running = 0;
    bool has_twin = false;
    bool has_escalated = false;
    bool is_settled = false;
  };

  struct Judging {
    std::size_t position = 0;
    bool is_for_best = false;
  };

  struct Merging {
    AgentId id;
    History history;
    OpenResults results;
  };

  AgentId child_id(std::size_t position, int attempt, const Outbox& out) const;
  void spawn(std::size_t position, int attempt, Outbox& out);
  bool may_escalate(std::size_t position, const ForkFinished& report) const;
  void settle(std::size_t position, const ForkFinished& report, Outbox& out);
  void judge(Judging step, Outbox& out);
  void announce(std::size_t position, Outbox& out) const;

  /// After each event: ends early, starts what there is room for, or joins.
  void go_on(Outbox& out);
  void start_queued(Outbox& out);
  void stop_the_rest(const Error& reason, bool are_losers, Outbox& out);
  void choose(Outbox& out);

  const Rulebook& rulebook_;
  Plan plan_;
  Scoreboard board_;
  std::vector<Fork> forks_;
  std::vector<Attempts> attempts_;
  std::size_t started_ = 0;
  std::map<AgentId, std::size_t> running_;
  std::deque<std::size_t> lagging_;
  std::size_t twins_left_;
  std::map<EffectId, Judging> judging_;
  std::optional<EffectId> deadline_;

  bool is_stopping_ = false;
  bool has_losers_ = false;  ///< The join stopped it, and not the agent.
  bool is_overdue_ = false;
  std::optional<std::size_t> fatal_;  ///< The failure that ended it.
  bool has_chosen_ = false;
  std::map<std::size_t, ForkFinished> uncounted_;
  std::vector<ForkFinished> counted_;
  std::optional<Merging> merging_;
};

}  // namespace tine
