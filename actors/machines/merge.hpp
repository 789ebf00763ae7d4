#pragma once

#include <optional>

#include "actors/machines/agent.hpp"

namespace tine {

/// Turns the findings of one fork into the dispatch call's result and a summary.
///
///     started ─▶ each step that the tasks need ─▶ one model call ─▶ report
///
/// A stop reports at once, with the steps so far, so that the dispatch call still has its result.
/// A request that would not fit the window is left to the main agent, which can make room.
class Merge final : public Machine<Merge, Agent, MergeStarted, HookReturned, ModelFinished, Stop> {
 public:
  Merge(AgentId id, const Rulebook& rulebook) : Machine(std::move(id), rulebook) {}

  void on(const MergeStarted& event);
  void on(const HookReturned& event);
  void on(const ModelFinished& event);
  void on(const Stop& event);

 private:
  void go_on();
  void write_results();
  void report(std::optional<Message> reply, std::optional<Error> error);

  MergeStarted work_;
  std::size_t next_step_ = 0;
  std::optional<MergeFinished> merged_;
};

}  // namespace tine
