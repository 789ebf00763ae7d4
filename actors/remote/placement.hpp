#pragma once

#include "actors/live/effect_runner.hpp"
#include "actors/live/live_turn.hpp"
#include "actors/remote/worker_pool.hpp"
#include "llm/gate.hpp"
#include "trace/packer.hpp"

namespace tine::remote {

/// Has a worker perform an executor's effects, in place of the runtime's own runner. Destroying it
/// cancels them there.
class Placement : public std::enable_shared_from_this<Placement> {
 public:
  /// The executor's driver.
  class Home : public live::EffectRunner::Owner {
   public:
    /// Again, for an effect that a worker was lost with.
    virtual void start(const Effect& effect) = 0;
  };

  /// Null if the executor stays local.
  static std::shared_ptr<Placement> begin(Home& home, live::LiveTurn& turn, const AgentId& agent);

  Placement(Home& home, live::LiveTurn& turn, AgentId agent)
      : home_(home), turn_(turn), agent_(std::move(agent)) {
    move_on();
  }
  Placement(const Placement&) = delete;
  Placement& operator=(const Placement&) = delete;
  ~Placement() { leave_worker(); }

  /// False if no worker takes it.
  bool send(const Effect& effect);

  /// Throws if the note is malformed.
  void hear(Say kind, const Json& body);
  void lose_worker();

 private:
  const live::Services& services() const { return turn_.services(); }
  std::int64_t ms_left() const;
  void say(Say kind, std::string_view body = "null") const;

  void move_on();
  void leave_worker();
  void take_result(Event result);

  void enter(const Json& ticket);
  void admit();
  void leave_gate(std::optional<std::int64_t> counted_tokens = {});

  Home& home_;
  live::LiveTurn& turn_;
  AgentId agent_;
  int stays_ = 0;

  // Of the stay on one worker.
  std::shared_ptr<WorkerLoop> worker_loop_;
  std::uint64_t number_ = 0;
  trace::Packer packer_;
  std::map<EffectId, Effect> unanswered_;
  EffectId model_call_;
  llm::Gate::Ticket ticket_;
  bool is_queued_ = false;
};

}  // namespace tine::remote
