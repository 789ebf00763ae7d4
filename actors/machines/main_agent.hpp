#pragma once

#include <optional>

#include "actors/machines/agent.hpp"
#include "actors/machines/call_runner.hpp"
#include "actors/machines/window.hpp"
#include "prompts/grounds.hpp"

namespace tine {

/// Owns one turn, and alone ends it.
///
///     started ─▶ context ─▶ model ─ calls ─▶ tools and executors ─▶ model …
///                             │                    └─▶ merge, whose reply is taken as the model's
///                             └─ draft ─▶ answer check ─▶ end
///
/// An error, a rejected draft, the step limit or the timer leads to the fallback and then the end.
/// A stop leads straight to the end. Either way every call gets its result first.
/// Only a question stays open: the next turn takes its answer and goes on from there.
class MainAgent final
    : public Machine<MainAgent, TurnStarted, ContextReady, ModelFinished, ToolFinished,
                     ForkFinished, MergeFinished, ChildCrashed, AnswerReady, TimerFired, Stop> {
 public:
  MainAgent(AgentId id, const Rulebook& rules) : Machine(std::move(id), rules) {}

  void on(const TurnStarted& event);
  void on(const ContextReady& event);
  void on(const ModelFinished& event);
  void on(const ToolFinished& event);
  void on(const ForkFinished& event);
  void on(const MergeFinished& event);
  void on(const ChildCrashed& event);
  void on(const AnswerReady& event);
  void on(const TimerFired& event);
  void on(const Stop& event);

 private:
  struct RunningMerge {
    AgentId id;
    OpenResults results;  ///< In case the merge crashes.
  };

  void add_request(const ContextReady& context);
  void take_answer(const ToolCall& question, const std::string& text);
  void call_model();
  void send_request();
  void take_reply(const Message& reply);
  void go_on_if_calls_done();
  std::optional<OpenResults> adopt(CallsDone done);
  void start_merge(OpenResults results);
  void check_draft();
  void interrupt(Error reason);
  void fall_back(std::optional<Error> cause);
  void end(Answer answer);

  TurnView turn_;
  SessionState session_;
  std::optional<CallRunner> calls_;
  std::optional<Window> window_;
  prompts::Grounds grounds_;
  std::optional<Rewrite> unsent_rewrite_;  ///< For a change of the user's sections.
  std::optional<RunningMerge> merge_;
  Message last_reply_;
  std::optional<ToolCall> question_;
  int steps_ = 0;
  bool is_pinned_ = false;
  bool reply_is_summary_ = false;
  bool falling_back_ = false;
  bool stopped_ = false;
  std::optional<Error> cause_;  ///< Why the model will not give this turn's answer.
};

}  // namespace tine
