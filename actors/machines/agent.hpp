#pragma once

#include <memory>
#include <type_traits>
#include <vector>

#include "actors/machines/outbox.hpp"
#include "actors/machines/rulebook.hpp"

namespace tine {

/// A pure state machine: the same events in the same order give the same effects.
class Agent {
 public:
  Agent(const Agent&) = delete;
  Agent& operator=(const Agent&) = delete;
  virtual ~Agent() = default;

  /// The agent that `start` is the first event of; null if it starts none.
  static std::unique_ptr<Agent> make(const Event& start, AgentId id, const Rulebook& rulebook);

  std::vector<Effect> step(const Event& event);

  const AgentId& id() const { return out_.agent(); }

  /// False once that effect is answered or given up.
  bool awaits(EffectId effect) const { return out_.awaits(effect); }

  /// Once true, the host drops the agent's unanswered effects and the agent itself.
  bool finished() const { return finished_; }

 protected:
  Agent(AgentId id, const Rulebook& rulebook) : rulebook_(rulebook), out_(std::move(id)) {}

  virtual void handle(const Event& event) = 0;

  void finish(Effect last) {
    out_.tell(std::move(last));
    finished_ = true;
  }

  const Rulebook& rulebook_;
  Outbox out_;

 private:
  bool finished_ = false;
};

/// Passes each of `Events` to `Self::on`. The same list types the actor that hosts the machine.
template <class Self, class Base, class... Events>
class Machine : public Base {
 public:
  template <template <class...> class Target>
  using WithEvents = Target<Events...>;

 private:
  friend Self;
  Machine(AgentId id, const Rulebook& rulebook) : Base(std::move(id), rulebook) {}

  void handle(const Event& event) final { (handle_if<Events>(event), ...); }

  template <class Accepted>
  void handle_if(const Event& event) {
    if (const auto* accepted = std::get_if<Accepted>(&event)) {
      static_cast<Self*>(this)->on(*accepted);
    }
  }
};

}  // namespace tine
