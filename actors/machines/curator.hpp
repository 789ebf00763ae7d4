#pragma once

#include <optional>

#include "actors/machines/agent.hpp"

namespace tine {

/// The operations that the curator asks of the store.
inline constexpr std::string_view next_task_operation = "next_task";
inline constexpr std::string_view commit_operation = "commit";

/// Works off what is queued for one session. The model proposes, and the store's code decides.
///
///     started ─▶ next task ─▶ model ─▶ commit ─▶ next task … ─ none ─▶ end
///
/// An error, the timer or a stop ends the run, and leaves its task queued.
class Curator final : public Machine<Curator, Agent, CuratorStarted, StoreReplied, ModelFinished,
                                     TimerFired, Stop> {
 public:
  Curator(AgentId id, const Rulebook& rulebook) : Machine(std::move(id), rulebook) {}

  void on(const CuratorStarted& event);
  void on(const StoreReplied& event);
  void on(const ModelFinished& event);
  void on(const TimerFired& event);
  void on(const Stop& event);

 private:
  void ask_for_task();
  void end(std::optional<Error> error);

  std::int64_t session_ = 0;
  std::optional<Value> task_;
  int tasks_ = 0;
};

}  // namespace tine
