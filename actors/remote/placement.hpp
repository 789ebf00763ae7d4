#pragma once

#include "actors/live/live_turn.hpp"
#include "actors/remote/crew.hpp"
#include "llm/gate.hpp"

namespace tine::remote {

/// An executor's stay on workers, as the session's owner keeps it. Destroying it stops the
/// executor there.
class Placement : public std::enable_shared_from_this<Placement> {
 public:
  /// The executor's driver.
  class Home {
   public:
    virtual ~Home() = default;
    /// Through the actor's mailbox.
    virtual void post(Event event) = 0;
    virtual void carry_out(Effect effect) = 0;

    /// Sets the call's share of the budget aside, or says why it may not go out.
    virtual std::optional<Error> begin_call(const CallModel& call) = 0;
    virtual RequestFacts end_call(const CallModel& call, const ModelOutcome& outcome) = 0;
    virtual void abandon_call() = 0;
    virtual void wait_in_queue(bool waits) = 0;
    virtual std::chrono::steady_clock::time_point deadline() const = 0;
  };

  /// Null if the executor stays local.
  static std::shared_ptr<Placement> begin(Home& home, live::LiveTurn& turn, const AgentId& agent);

  Placement(Home& home, live::LiveTurn& turn, AgentId agent)
      : home_(home), turn_(turn), agent_(std::move(agent)) {}
  Placement(const Placement&) = delete;
  Placement& operator=(const Placement&) = delete;
  ~Placement();

  /// Sees each recorded step, and takes out the effects that are a worker's.
  void follow(const Event& event, std::vector<Effect>& effects);

  /// Throws if the note is malformed.
  void hear(Say kind, const Json& body);
  void lose_worker();

 private:
  const live::Services& services() const { return turn_.services(); }
  std::int64_t ms_left() const;
  void send(Say kind, std::string_view body) const;
  /// Wraps `work` so that it is skipped unless the executor is still on the same worker.
  net::Task during_stay(net::Task work);

  void move_on();
  void settle_on(std::shared_ptr<Station> station);
  void come_home();
  void leave_station();

  void release(const Effect& effect);
  void take_step(const Json& parcel);
  void enter(const Json& ticket);
  void admit();
  void refuse(EffectId id, Error error) const;
  void leave_gate(std::optional<std::int64_t> counted_tokens = {});

  Home& home_;
  live::LiveTurn& turn_;
  AgentId agent_;

  std::vector<Event> past_;
  std::vector<Effect> unanswered_;
  std::set<EffectId> released_;  ///< The tools that a worker was told to run.
  int in_mailbox_ = 0;           ///< The worker's events that the machine has yet to see.
  int stays_ = 0;
  bool is_home_ = false;

  std::shared_ptr<Station> station_;
  std::uint64_t number_ = 0;
  bool has_ended_there_ = false;
  std::optional<CallModel> call_;
  llm::Gate::Ticket ticket_;
  bool is_queued_ = false;
};

}  // namespace tine::remote
