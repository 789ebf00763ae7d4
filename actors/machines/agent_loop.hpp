#pragma once

#include <memory>
#include <optional>

#include "actors/machines/agent.hpp"
#include "actors/machines/call_runner.hpp"
#include "actors/machines/tool_forks.hpp"
#include "actors/machines/window.hpp"
#include "prompts/citable_material.hpp"

namespace tine {

/// The loop that the main agent and the executors share.
///
///     preparing ─▶ asking ─ calls ─▶ working ─ a fork ─▶ merging
///                   │ ▲ ▲              │                   │
///                   │ │ └──────────────┴───────────────────┘
///                   │ └─ sent back: empty, early, off its schema or rejected
///                   └─ last word ─▶ checking ─▶ end           any failure ─▶ falling back ─▶ end
///
/// Shortly before a limit on steps, tokens or time, the model is told to conclude. At the limit, or
/// at a stop, every call still gets its result and every child reports, and then it falls back.
class AgentLoop : public Agent {
 public:
  void on(const ModelFinished& event);
  void on(const ToolFinished& event);
  void on(const Decided& event);
  void on(const ForkFinished& event);
  void on(const MergeFinished& event);
  void on(const ChildCrashed& event);
  void on(const TimerFired& event);
  void on(const Stop& event);
  void on(const Lagging& event);
  void on(const ToolForked& event);

 protected:
  enum class Phase { preparing, asking, working, merging, checking, falling_back };

  AgentLoop(AgentId id, const Rulebook& rulebook);

  /// The model's last word is in `turn_.draft`, and has met its schema if there is one.
  virtual void conclude() = 0;
  /// The model will not give one. `cause_` says why, unless it was not to be asked.
  virtual void fall_back() = 0;
  /// The texts of the sections that its executors work under.
  virtual Value sections() const = 0;

  void start_timer();
  void ask();
  void run_calls(Message reply, bool is_models);
  void run_fork(const ForkRequest& request);
  /// False if it is no judge's.
  bool take_verdict(const HookReturned& event);
  /// The application's check would not have `turn_.draft`.
  void take_rejection(const Error& reason);
  void give_up(std::optional<Error> cause);

  /// The typed result in `turn_.draft`.
  Value typed_result() const;

  Phase phase_ = Phase::preparing;
  TurnView turn_;
  CallRunner calls_;
  Window window_;
  prompts::CitableMaterial citable_;
  Shortfalls shortfalls_;
  std::optional<Error> cause_;
  std::optional<ToolCall> last_word_;      ///< The call behind `turn_.draft`, while that stands.
  std::string reasoning_;                  ///< Of the last word, to go back with it.
  std::optional<Rewrite> unsent_rewrite_;  ///< For a change of the user's sections.
  int rewrites_ = 0;
  bool is_cancelled_ = false;
  bool was_silent_ = false;       ///< It gave up on empty replies.
  bool ends_with_forks_ = false;  ///< The program wants no summary.

 private:
  bool is_main() const { return id().depth() == 0; }
  int most_steps() const;
  double most_seconds() const;
  LimitReached step_limit() const;
  LimitReached time_limit() const;

  /// Counts a step. Returns what the model must be told before it, or "".
  std::string begin_step();
  std::string take_warning();
  void send(const std::string& note);
  bool may_stream() const;

  void take_failure(const Error& error);
  void take_reply(Message reply);
  void take_draft(Draft draft, std::optional<ToolCall> call);
  void send_back(Message reply, const Error& reason);
  bool may_retry(const Error& reason);

  void go_on_working();
  // In agent_forks.cpp.
  /// False if the event is no fork's.
  template <class Input>
  bool pass_to_fork(const Input& event);
  void go_on_after(ForkMachine& fork);
  bool take_deadline(const TimerFired& event);
  void stop_working(const Error& reason);
  ForkMachine::Plan plan_for(const ForkRequest& request) const;
  void start_fork(std::vector<Value> demands);
  void take_calls(CallsDone done);
  void start_merge(OpenResults results);
  void take_merged(const MergeFinished& merged);
  bool has_nothing_to_sum_up() const;

  void interrupt(Error reason);
  /// Notes a limit, and tells the listeners if it is news.
  void reach(LimitReached limit, bool loses_work);
  /// What a limit cost replaces the warning of it.
  bool note(const LimitReached& limit, bool replaces);

  std::unique_ptr<ForkMachine> fork_;
  int forks_so_far_ = 0;
  std::unique_ptr<ForkRequest> next_fork_;  ///< Null unless the program has chosen for it.
  ToolForks tool_forks_;
  int tool_rounds_ = 0;
  int steps_ = 0;
  int retries_ = 0;
  ReplyShape shape_;
  std::string repeated_;                 ///< The tool of a call that its last reply repeated.
  std::optional<LimitReached> warning_;  ///< That the model has yet to hear.
  bool must_conclude_ = false;
  bool was_rejected_ = false;
  bool is_time_short_ = false;
  bool could_conclude_ = false;  ///< As the last request said.
  bool has_refused_dispatch_ = false;
};

/// The events of a machine that runs the loop, after its own first one.
template <class Self, class Start>
using LoopMachine =
    Machine<Self, AgentLoop, Start, HookReturned, ModelFinished, ToolFinished, Decided,
            ForkFinished, MergeFinished, ChildCrashed, TimerFired, Stop, Lagging, ToolForked>;

}  // namespace tine
