#pragma once

#include <optional>

#include "actors/machines/agent.hpp"
#include "actors/machines/call_runner.hpp"
#include "actors/machines/window.hpp"
#include "prompts/grounds.hpp"

namespace tine {

/// Works on one demand and reports one finding.
///
///     started ─▶ brief ─▶ model ─ calls ─▶ tools ─▶ model … ─ no calls ─▶ result check ─▶ report
///
/// An error, the step limit, the timer or a stop reports a failure from any state.
class Executor final
    : public Machine<Executor, ExecutorStarted, ContextReady, ModelFinished, ToolFinished,
                     ResultChecked, ForkFinished, ChildCrashed, TimerFired, Stop> {
 public:
  Executor(AgentId id, const Rulebook& rules) : Machine(std::move(id), rules) {}

  void on(const ExecutorStarted& event);
  void on(const ContextReady& event);
  void on(const ModelFinished& event);
  void on(const ToolFinished& event);
  void on(const ResultChecked& event);
  void on(const ForkFinished& event);
  void on(const ChildCrashed& event);
  void on(const TimerFired& event);
  void on(const Stop& event);

 private:
  void call_model();
  void send_request();
  void conclude(const Message& reply);
  void go_on_if_calls_done();
  void fail(Error error);
  void report(Finding finding);

  Value demand_;
  History history_;
  std::optional<CallRunner> calls_;
  Window window_{rules_, Window::Owner::executor};
  prompts::Grounds grounds_;
  std::vector<Fork> forks_;
  int steps_ = 0;
};

}  // namespace tine
