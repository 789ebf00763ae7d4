#include "actors/machines/agent.hpp"

#include "actors/machines/curator.hpp"
#include "actors/machines/executor.hpp"
#include "actors/machines/main_agent.hpp"
#include "actors/machines/merge.hpp"

namespace tine {

std::unique_ptr<Agent> Agent::make(const Event& start, AgentId id, const Rulebook& rulebook) {
  if (std::holds_alternative<TurnStarted>(start)) {
    return std::make_unique<MainAgent>(std::move(id), rulebook);
  }
  if (std::holds_alternative<ExecutorStarted>(start)) {
    return std::make_unique<Executor>(std::move(id), rulebook);
  }
  if (std::holds_alternative<MergeStarted>(start)) {
    return std::make_unique<Merge>(std::move(id), rulebook);
  }
  if (std::holds_alternative<CuratorStarted>(start)) {
    return std::make_unique<Curator>(std::move(id), rulebook);
  }
  return nullptr;
}

std::vector<Effect> Agent::step(const Event& event) {
  const auto is_current = [this](const auto& input) {
    if constexpr (requires { input.id; }) return out_.settle(input.id);
    return true;
  };
  if (!finished_ && std::visit(is_current, event)) handle(event);
  return out_.end_step();
}

}  // namespace tine
