#pragma once

// All that a machine can ask of its host. An effect with an `id` is answered by one event.

#include "protocols/events.hpp"

namespace tine {

/// Raised whenever a machine would answer the same events with other effects, wording aside.
inline constexpr int behaviour_version = 2;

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
  ReplyShape shape;
  /// If the budget is nearly spent, it is refused, and the agent asks for a conclusion instead.
  bool can_conclude = false;
};

/// An earlier run of the same read, whose result stands unless anyone has written since.
struct EarlierRead {
  EffectId run;
  Message result;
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
  std::optional<EarlierRead> repeats;
  std::optional<EffectId> approval;  ///< Names the call from then on.
};

/// Answered by Decided, perhaps days later and in another process.
struct AskApproval {
  static constexpr std::string_view tag = "ask_approval";
  EffectId id;
  std::string name;
  Value arguments;
  CallScope scope;
  History history;
};

/// The parts of an application that are neither tools nor data.
enum class Hook { context, brief, check_result, step, check_answer, fallback, judge, validate };

/// Answered by HookReturned.
struct CallHook {
  static constexpr std::string_view tag = "call_hook";
  EffectId id;
  Hook hook = Hook::context;
  std::string name;  ///< Of a merge step, a judge or a tool.
  Value demand;      ///< Of an executor.
  TurnView turn;
  Value arguments;  ///< To validate.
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
  std::int64_t then_ms = 0;  ///< That the agent still has after this one.
  std::optional<int> round;  ///< Set for a fork's deadline, which runs beside the agent's timer.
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

/// Answers a ToolForked.
struct GiveForks {
  static constexpr std::string_view tag = "give_forks";
  EffectId run;
  std::string name;
  std::vector<Fork> forks;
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
  std::vector<LimitReached> limits;
};

using Effect = std::variant<CallModel, RunTool, CallHook, UseStore, SetTimer, Spawn, StopChild,
                            Report, Emit, EndTurn, AskApproval, GiveForks>;

}  // namespace tine
