#pragma once

// What happened when, read from a trace without running any machine.

#include <cstdint>
#include <istream>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "protocols/effects.hpp"

namespace tine::trace {

/// A model call, a tool call or a merge step. All times count from the start of the turn.
struct Span {
  enum class Kind { model, tool, step };

  Kind kind = Kind::model;
  std::string name;
  std::size_t step = 0;  ///< That started it.
  std::int64_t start_us = 0;
  std::optional<std::int64_t> end_us;  ///< Empty if it never finished.
  std::optional<Error> error;
  Usage usage;
  std::string call_id;
  std::string input;   ///< A tool's arguments.
  std::string output;  ///< A result, or a reply with its calls.
  CallScope scope;
  Value notes;

  int request = 0;  ///< A model call's number in the trace, from 1.
  History history;
  std::shared_ptr<const Blueprint> blueprint;
  const ModelIdentity* model = nullptr;  ///< Within `blueprint`.
  std::int64_t queued_us = 0;            ///< A length of time, as is the next.
  std::int64_t first_byte_us = 0;
  std::optional<RequestFacts> facts;
  std::optional<Rewrite> rewrite;
  std::optional<int> turns_to_compact;
  std::vector<int> passages;
  std::size_t end_step = 0;  ///< That took its result; 0 if none did.

  EffectId effect;
  std::optional<std::int64_t> given_up_us;  ///< When its agent went on without it.
  bool is_approval = false;
  int attempts = 1;                     ///< With no outcome, only those that went out.
  std::vector<FailedAttempt> retried;   ///< Older traces only count them.
  std::int64_t began_us = 0;            ///< When the provider got the call.
  std::optional<std::int64_t> sent_us;  ///< Of the last attempt.
  std::int64_t first_token_us = 0;      ///< After that. 0: none came, or it was not recorded.
  /// When the attempt after those in `retried` began to wait for admission.
  std::optional<std::int64_t> queued_at_us;
};

/// The executors that an agent started for one list of demands.
struct ForkRun {
  int round = 0;
  std::string tool;  ///< If a tool forked.
  Join join;
  int width = 0;
  std::size_t demands = 0;
  std::int64_t start_us = 0;
  std::vector<AgentId> executors;
  std::size_t unstarted = 0;  ///< Demands that were still queued when it ended.
  std::optional<Error> why_unstarted;
  std::size_t queued = 0;  ///< Those that still are, where the trace ends.
};

struct AgentRun {
  AgentId id;
  std::string role;  ///< main, executor, merge or curator.
  std::string task;
  std::string status = "unfinished";
  std::int64_t start_us = 0;
  std::int64_t end_us = 0;
  std::vector<Span> spans;
  std::vector<AgentId> children;
  Value result;              ///< An executor's.
  bool is_critical = false;  ///< The turn waited for it.

  std::optional<Error> error;
  std::vector<std::string> notices;  ///< Limits that it reached, and answers that were replaced.
  std::vector<Span> hooks;           ///< The application's checks, and the curator's store.
  std::vector<ForkRun> forks;
  Value demand;
  std::string label;          ///< What tells its demand from its siblings'.
  std::int64_t asked_us = 0;  ///< From then until its start it waited for a place.
  bool has_begun = false;
  bool has_ended = false;
  bool is_lost = false;      ///< Its join set it aside.
  bool is_replaced = false;  ///< Another attempt at its demand counted.
  bool is_outrun = false;    ///< It was stopped because a sibling had finished.
  std::optional<double> score;

  Usage usage() const;
  /// When it stopped waiting for one of its spans.
  std::int64_t end_of(const Span& span) const;
};

struct TurnRun {
  AgentId id;
  std::int64_t unix_ms = 0;
  std::string request_id;
  std::string answer;
  std::string request;  ///< With the answers to its questions.
  Value items;
  std::map<AgentId, AgentRun> agents;
  bool is_shard = false;  ///< Of a job: its executors are rows.

  const AgentRun& root() const { return agents.at(id); }

  /// Each agent before its children, and those in the order in which they were started.
  std::vector<const AgentRun*> in_tree_order() const;
  Usage usage() const;
};

struct Timeline {
  std::string session;
  std::string user;
  std::vector<TurnRun> turns;
  bool was_torn = false;
  std::string damage;  ///< Why the rest of the trace could not be read.
};

/// Throws as `read` does, unless some turn came before the damage.
Timeline read_timeline(std::istream& trace);

/// A trace does not say whether its writer lives. For one who knows that it does: what is
/// unfinished in the last turn is "running" or "queued", up to that time.
void mark_running(Timeline& timeline, std::int64_t now_unix_ms);

}  // namespace tine::trace
