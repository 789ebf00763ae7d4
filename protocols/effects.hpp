#pragma once

// All that a machine can ask of its host. An effect with an `id` is answered by one event.

#include "protocols/events.hpp"

namespace tine {

/// Raised whenever a machine would answer the same events with other effects.
inline constexpr int behaviour_version = 1;

/// Answered by ModelFinished.
struct CallModel {
  static constexpr std::string_view tag = "call_model";
  EffectId id;
  History history;
  bool stream_text = false;
  std::optional<Rewrite> rewrite;
  std::optional<int>
      turns_to_compact;       ///< Set if it asks for a brief, aside from the conversation.
  std::vector<int> passages;  ///< That the turn has supplied so far.
};

/// Answered by ToolFinished.
struct RunTool {
  static constexpr std::string_view tag = "run_tool";
  EffectId id;
  std::string name;
  std::string call_id;
  Value arguments;
  CallScope scope;
  History history;
};

/// Answered by ContextReady.
struct GetContext {
  static constexpr std::string_view tag = "get_context";
  EffectId id;
  TurnView turn;
};

/// Answered by ContextReady.
struct GetBrief {
  static constexpr std::string_view tag = "get_brief";
  EffectId id;
  Value demand;
};

/// Answered by ResultChecked.
struct CheckResult {
  static constexpr std::string_view tag = "check_result";
  EffectId id;
  Value demand;
  History history;
};

/// Answered by StepFinished.
struct RunStep {
  static constexpr std::string_view tag = "run_step";
  EffectId id;
  std::string name;
  TurnView turn;
};

/// Answered by AnswerReady.
struct CheckAnswer {
  static constexpr std::string_view tag = "check_answer";
  EffectId id;
  TurnView turn;
};

/// Answered by AnswerReady.
struct MakeFallback {
  static constexpr std::string_view tag = "make_fallback";
  EffectId id;
  TurnView turn;
};

/// Answered by StoreReplied.
struct UseStore {
  static constexpr std::string_view tag = "use_store";
  EffectId id;
  std::string operation;
  std::int64_t session = 0;
  Value task;
  Value proposal;
};

/// Answered by TimerFired, unless the agent finishes first.
struct SetTimer {
  static constexpr std::string_view tag = "set_timer";
  EffectId id;
  std::int64_t after_ms = 0;
};

/// Starts and monitors a child, whose kind follows from its first event.
struct Spawn {
  static constexpr std::string_view tag = "spawn";
  AgentId child;
  Event start;
};

struct StopChild {
  static constexpr std::string_view tag = "stop_child";
  AgentId child;
  Error reason;
};

/// A child's last effect: its message to its parent.
struct Report {
  static constexpr std::string_view tag = "report";
  Event event;
};

struct Emit {
  static constexpr std::string_view tag = "emit";
  Progress progress;
};

/// The last effect of a main agent or a curator.
struct EndTurn {
  static constexpr std::string_view tag = "end_turn";
  Answer answer;
  std::optional<Error> error;
  std::vector<Fork> forks;
  SessionState session;
};

using Effect =
    std::variant<CallModel, RunTool, GetContext, GetBrief, CheckResult, RunStep, CheckAnswer,
                 MakeFallback, UseStore, SetTimer, Spawn, StopChild, Report, Emit, EndTurn>;

}  // namespace tine
