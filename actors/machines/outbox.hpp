#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "protocols/effects.hpp"

namespace tine {

/// Collects the effects of an agent's step, gives them ids, and knows which are unanswered.
class Outbox {
 public:
  explicit Outbox(AgentId agent) : agent_(std::move(agent)) {}

  const AgentId& agent() const { return agent_; }

  /// Adds an effect that an event will answer.
  template <class Question>
  EffectId ask(Question effect) {
    effect.id = {step_, static_cast<int>(effects_.size())};
    awaited_.push_back(effect.id);
    effects_.emplace_back(std::move(effect));
    return awaited_.back();
  }

  void tell(Effect effect) { effects_.push_back(std::move(effect)); }

  void emit(Progress progress) {
    progress.agent = progress.agent.empty() ? agent_.text() : progress.agent;
    tell(Emit{std::move(progress)});
  }

  /// True once for each id that was asked: a late or repeated result finds false.
  bool settle(EffectId id) { return std::erase(awaited_, id) > 0; }

  bool awaits(EffectId id) const { return std::ranges::count(awaited_, id) > 0; }

  void abandon_all() { awaited_.clear(); }

  std::vector<Effect> end_step() {
    ++step_;
    return std::exchange(effects_, {});
  }

 private:
  AgentId agent_;
  int step_ = 0;
  std::vector<Effect> effects_;
  std::vector<EffectId> awaited_;
};

}  // namespace tine
