#pragma once

// All that a machine ever learns. `tag` names the event in a trace.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "protocols/agent_id.hpp"
#include "protocols/files.hpp"
#include "protocols/provider.hpp"
#include "tine/application.hpp"

namespace tine {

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
  Value citable;            ///< Likewise.
  std::optional<int> token_scale;  ///< Tokens that the provider counts for 1,000 estimated ones.
};

/// What an agent's tools get to know besides their arguments.
struct CallScope {
  Value demand;
  Value state;
  Value memory;
};

/// The limits that an agent and those below it have reached.
struct Shortfalls {
  std::vector<LimitReached> limits;
  bool lost_work = false;  ///< One of them left something undone or unread.

  bool empty() const { return limits.empty() && !lost_work; }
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
  std::string turn_id;
  bool defers_approvals = false;
  std::optional<ForkRequest> fork;
  Value files;  ///< References to those that were attached; or null.
  std::string traceparent;
};

struct ExecutorStarted {
  static constexpr std::string_view tag = "executor_started";
  CallScope scope;
  History inherited;
  Value sections;  ///< The texts of the user's and the turn's, by name, unless it inherits them.
  /// In a fork that hedges: how many must have finished before one can be said to lag.
  std::optional<int> quorum;
  std::optional<bool> races;  ///< Its fork may end without it, so it waits for no sibling's cache.
};

/// The results of one reply's calls, in call order, with the dispatch call's still to be written.
struct OpenResults {
  std::vector<Message> messages;
  std::size_t dispatch_slot = 0;
  std::size_t first_fork = 0;  ///< The forks of this round start here in the turn's forks.
  std::optional<std::int64_t> room_tokens;  ///< In the model's window.
};

struct MergeStarted {
  static constexpr std::string_view tag = "merge_started";
  TurnView turn;
  OpenResults results;
  bool summarise = true;  ///< The rest is for that model call.
  std::optional<int> token_scale;
  std::vector<int> passages;
  ReplyShape shape;
  bool stream_text = false;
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
  FileData files;  ///< Of its result. The host takes them out before the step.
};

struct Decided {
  static constexpr std::string_view tag = "decided";
  EffectId id;
  bool approved = false;
  Value arguments;  ///< If the user edited them.
  std::string reason;
  std::optional<Error> error;  ///< If nobody could be asked.
};

/// What a turn's request is put together from.
struct TurnContext {
  Value tags;
  Value user_sections;  ///< Each one's text, by name.
  Value turn_sections;
  Value passages;  ///< Best first.
};

/// Holds what its kind of hook gives, or an error.
struct HookReturned {
  static constexpr std::string_view tag = "hook_returned";
  EffectId id;
  Value output;  ///< Of a brief, a merge step or a judge.
  std::optional<TurnContext> context;
  std::optional<Finding> finding;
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
  Value
      citable;  ///< The citable material that its tools supplied, in an application with documents.
  Shortfalls shortfalls;
  /// Only where failures escalate: true if a second attempt could repeat a side effect.
  std::optional<bool> has_written;
};

/// Has neither a reply nor an error if it asked for no summary.
struct MergeFinished {
  static constexpr std::string_view tag = "merge_finished";
  AgentId child;
  History history;
  std::map<std::string, Value> steps;
  std::optional<Message> reply;
  std::optional<Error> error;
  std::string cut_by;  ///< The limit, if the model is not shown all of the results.
};

/// From the host: the child's actor ended without a report, or was not allowed to start.
struct ChildCrashed {
  static constexpr std::string_view tag = "child_crashed";
  AgentId child;
  Error error;
};

/// From the host: an executor has worked far longer than its siblings did.
struct Lagging {
  static constexpr std::string_view tag = "lagging";
  AgentId executor;
};

/// From a tool while it runs. After a resume, the same `name` comes again.
struct ToolForked {
  static constexpr std::string_view tag = "tool_forked";
  EffectId run;
  std::string name;
  ForkRequest request;
};

struct Stop {
  static constexpr std::string_view tag = "stop";
  Error reason;
};

using Event =
    std::variant<TurnStarted, ExecutorStarted, MergeStarted, CuratorStarted, ModelFinished,
                 StoreReplied, ToolFinished, HookReturned, TimerFired, ForkFinished, MergeFinished,
                 ChildCrashed, Stop, Decided, Lagging, ToolForked>;

/// The id of an effect that is answered, or of the event that answers it.
template <class Variant>
std::optional<EffectId> id_of(const Variant& message) {
  return std::visit(
      [](const auto& alternative) -> std::optional<EffectId> {
        if constexpr (requires { alternative.id; }) return alternative.id;
        return std::nullopt;
      },
      message);
}

}  // namespace tine
