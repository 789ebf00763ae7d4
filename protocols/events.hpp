#pragma once

// All that a machine ever learns. `tag` names the event in a trace.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "protocols/provider.hpp"
#include "tine/application.hpp"

namespace tine {

/// Within a session: "2" is the main agent of turn 2, "2/1/0" the first executor of its first
/// fork round, and "2/1/merge" that round's merge.
using AgentId = std::string;

/// Names an effect within its agent. The event that answers it carries the same id.
struct EffectId {
  int step = 0;
  int ordinal = 0;
  auto operator<=>(const EffectId&) const = default;
};

/// What a session carries from one turn to the next.
struct SessionState {
  History history;
  Value shown_items;
  Value state;                                  ///< The application's.
  Value memory;                                 ///< The entries that were recalled for this epoch.
  std::optional<std::int64_t> memory_revision;  ///< The user's, at that time.
  std::int64_t serial = 0;                      ///< Tells apart sessions that had the same name.
  int epoch = 0;            ///< Rises whenever the history is rewritten rather than extended.
  std::vector<Fork> forks;  ///< Of a turn that waits for the answer to its question.
  Value grounds;            ///< Likewise.
  std::optional<int> token_scale;  ///< Tokens that the provider counts for 1,000 estimated ones.
};

/// What an agent's tools get to know besides their arguments.
struct CallScope {
  Value demand;
  Value state;
  Value memory;
};

// -- The first event of each kind of agent -------------------------------------------------------

struct TurnStarted {
  static constexpr std::string_view tag = "turn_started";
  std::string text;
  std::string user;
  std::int64_t unix_ms = 0;
  SessionState session;
  std::string request_id;
  bool pinned = false;
};

struct ExecutorStarted {
  static constexpr std::string_view tag = "executor_started";
  int depth = 1;
  CallScope scope;
  History inherited;
};

/// The results of one reply's calls, in call order, with the dispatch call's still to be written.
struct OpenResults {
  std::vector<Message> messages;
  std::size_t dispatch_slot = 0;
  std::size_t first_fork = 0;  ///< The forks of this round start here in the turn's forks.
};

struct MergeStarted {
  static constexpr std::string_view tag = "merge_started";
  TurnView turn;
  OpenResults results;
  bool summarise = true;
  std::optional<int> token_scale;
  std::vector<int> passages;
};

struct CuratorStarted {
  static constexpr std::string_view tag = "curator_started";
  std::int64_t session = 0;
  std::int64_t unix_ms = 0;
};

// -- Results of effects --------------------------------------------------------------------------

struct ModelFinished {
  static constexpr std::string_view tag = "model_finished";
  EffectId id;
  ModelOutcome outcome;
  std::optional<RequestFacts> request;
};

struct ToolFinished {
  static constexpr std::string_view tag = "tool_finished";
  EffectId id;
  Message result;
  std::optional<Value> state;  ///< From a planning tool that succeeded.
  Value notes;
};

struct ContextReady {
  static constexpr std::string_view tag = "context_ready";
  EffectId id;
  Value tags;
  std::optional<Error> error;
  Value user_sections;  ///< Each one's text, by name.
  Value turn_sections;
  Value passages;  ///< Best first.
};

struct ResultChecked {
  static constexpr std::string_view tag = "result_checked";
  EffectId id;
  Finding finding;
};

struct StepFinished {
  static constexpr std::string_view tag = "step_finished";
  EffectId id;
  Value output;
};

/// From the answer check or the fallback.
struct AnswerReady {
  static constexpr std::string_view tag = "answer_ready";
  EffectId id;
  std::optional<Answer> answer;
  std::optional<Error> error;
};

struct StoreReplied {
  static constexpr std::string_view tag = "store_replied";
  EffectId id;
  Value output;
  std::optional<Error> error;
};

struct TimerFired {
  static constexpr std::string_view tag = "timer_fired";
  EffectId id;
};

// -- Between agents ------------------------------------------------------------------------------

struct ForkFinished {
  static constexpr std::string_view tag = "fork_finished";
  AgentId child;
  Finding finding;
  Value grounds;  ///< What its tools supplied, in an application with documents.
};

/// Has neither a reply nor an error if no summary was asked for.
struct MergeFinished {
  static constexpr std::string_view tag = "merge_finished";
  History history;
  std::map<std::string, Value> steps;
  std::optional<Message> reply;
  std::optional<Error> error;
};

/// From a monitor: the child's actor ended without a report.
struct ChildCrashed {
  static constexpr std::string_view tag = "child_crashed";
  AgentId child;
  Error error;
};

struct Stop {
  static constexpr std::string_view tag = "stop";
  Error reason;
};

using Event =
    std::variant<TurnStarted, ExecutorStarted, MergeStarted, CuratorStarted, ModelFinished,
                 StoreReplied, ToolFinished, ContextReady, ResultChecked, StepFinished, AnswerReady,
                 TimerFired, ForkFinished, MergeFinished, ChildCrashed, Stop>;

}  // namespace tine
