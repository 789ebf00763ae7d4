#pragma once

#include "actors/machines/agent_loop.hpp"

namespace tine {

/// Works on one demand and reports one finding. It prepares the demand and its first search, runs
/// the loop, and has the result checked. If a limit stops it, it reports what it had gathered.
class Executor final : public LoopMachine<Executor, ExecutorStarted> {
 public:
  Executor(AgentId id, const Rulebook& rulebook) : Machine(std::move(id), rulebook) {}

  using AgentLoop::on;
  void on(const ExecutorStarted& event);
  void on(const HookReturned& event);

 private:
  void conclude() override;
  void fall_back() override;
  Value sections() const override { return sections_; }

  void begin_work(const Value& additions);
  void check(Message last_reply);
  void report(Finding finding);

  Value sections_;
};

}  // namespace tine
