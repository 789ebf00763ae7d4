#pragma once

// What a host decides, because it takes more than one agent's knowledge, or a clock. It does no I/O
// and is told the time, so that the simulation runs the same code as the live host.

#include <map>
#include <optional>
#include <set>

#include "actors/machines/rulebook.hpp"
#include "protocols/effects.hpp"

namespace tine::live {

/// What the agents of one turn have spent, sent and written.
struct TurnLedger {
  /// A reply that gave no counts is charged its estimate.
  void charge(const Usage& usage, std::int64_t estimated_tokens = 0);

  std::int64_t spent_tokens = 0;
  std::int64_t reserved_tokens = 0;
  double cost = 0;
  History last_request;      ///< Of the conversation that the main agent and its merge share.
  int write_edges = 0;       ///< Rises when a call with side effects starts, and when it ends.
  int writes_under_way = 0;  ///< One whose agent has gone stays so, since it may still be running.
  int executors = 0;
  /// How long the executors that have finished worked, in order, by their parent and round.
  std::map<std::pair<AgentId, int>, std::vector<std::int64_t>> paces;
};

/// One agent's part in that.
class AgentGuard {
 public:
  AgentGuard(const Rulebook& rulebook, TurnLedger& ledger, AgentId::Kind kind)
      : rulebook_(rulebook), ledger_(ledger), is_executor_(kind == AgentId::Kind::executor) {}
  AgentGuard(const AgentGuard&) = delete;
  AgentGuard& operator=(const AgentGuard&) = delete;
  ~AgentGuard() { abandon_call(); }

  /// Sets the call's share of the budget aside, or says why it may not go out.
  std::optional<Error> begin_call(const CallModel& call, std::int64_t estimated_tokens);
  /// Fails a reply without a cost if the turn's cost is limited.
  void end_call(ModelOutcome& outcome);

  /// The result of an earlier read, if that still stands. If not, the tool runs.
  std::optional<ToolFinished> begin_tool(const RunTool& call);
  void end_tool(EffectId id);

  /// Counts a child, or says why it may not start.
  std::optional<Error> begin_child(const AgentId& child);

  /// For an executor of a fork that hedges. Time in a queue is no lag.
  void watch_pace(const AgentId& executor, int quorum, std::int64_t now_ms);
  /// When to ask again; 0 if it lags.
  std::int64_t ms_until_lag(std::int64_t now_ms) const;
  /// It has a result, and so sets the pace for its siblings.
  void add_to_pace(std::int64_t now_ms);

  void set_timer(const SetTimer& timer, std::int64_t now_ms);
  /// In pairs. A rate limit slows a fork down, and should not time its executors out, so their time
  /// stands still meanwhile. The turn's runs on.
  void wait_in_queue(bool waits, std::int64_t now_ms);
  /// Empty while there is no timer, or its time stands still.
  std::optional<std::int64_t> timer_due_ms() const;
  TimerFired fire_timer();
  /// When the agent's whole time is over, if it does not wait from now on.
  std::int64_t deadline_ms(std::int64_t now_ms) const;

 private:
  History& last_request() { return is_executor_ ? own_request_ : ledger_.last_request; }
  std::optional<Error> check_budget(std::int64_t tokens) const;
  void abandon_call();
  std::int64_t worked_ms(std::int64_t now_ms) const;

  const Rulebook& rulebook_;
  TurnLedger& ledger_;
  bool is_executor_;

  History own_request_;
  History request_before_;
  std::int64_t reserved_tokens_ = 0;

  std::map<EffectId, int> reads_;  ///< `write_edges` when each began.
  std::set<EffectId> writes_;

  std::optional<EffectId> timer_;
  std::int64_t due_ms_ = 0;
  std::int64_t then_ms_ = 0;
  std::int64_t paused_ms_ = 0;
  int waits_ = 0;

  std::vector<std::int64_t>* pace_ = nullptr;
  int quorum_ = 0;
  std::int64_t work_began_ms_ = 0;  ///< Moved on by each wait.
};

}  // namespace tine::live
