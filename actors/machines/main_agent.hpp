#pragma once

#include "actors/machines/agent_loop.hpp"

namespace tine {

/// Owns one turn, and alone ends it. It prepares the request, runs the loop, and has the answer
/// checked. Only a question stays open: the next turn takes its answer and goes on from there.
class MainAgent final : public LoopMachine<MainAgent, TurnStarted> {
 public:
  MainAgent(AgentId id, const Rulebook& rulebook) : Machine(std::move(id), rulebook) {}

  using AgentLoop::on;
  void on(const TurnStarted& event);
  void on(const HookReturned& event);

 private:
  void conclude() override;
  void fall_back() override;
  Value sections() const override;

  void take_context(const HookReturned& event);
  void add_request(const TurnContext& context);
  void begin_work();
  void take_answer(const ToolCall& question, const std::string& text);
  bool asks() const;
  void end_with_forks();
  void end(Answer answer);

  SessionState session_;
  std::optional<ForkRequest> programs_fork_;
  Value output_;
  bool has_request_ = false;
  bool is_pinned_ = false;
  Value files_;
};

}  // namespace tine
