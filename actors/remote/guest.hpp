#pragma once

#include "actors/live/services.hpp"
#include "actors/machines/executor.hpp"
#include "actors/remote/protocol.hpp"
#include "llm/gate.hpp"

namespace tine::remote {

/// Runs another node's executor on one of a worker's loops. Destroying it cancels what is under
/// way.
class Guest final : public std::enable_shared_from_this<Guest>, private llm::Gate {
 public:
  /// `on_end` is called once it has nothing more to do here, and may destroy it.
  Guest(const live::Services& services, std::shared_ptr<Channel> channel, std::uint64_t number,
        net::Task on_end);
  Guest(const Guest&) = delete;
  Guest& operator=(const Guest&) = delete;
  ~Guest() override;

  /// If anything goes wrong, the runtime gets the executor back.
  void hear(Say kind, const Json& body);

 private:
  void arrive(const Json& body);
  void step(const Event& event);
  void post(Event event);
  void guarded(const net::Task& work);
  void set_time_left(const Json& ms);

  void start(const Effect& effect);
  void call_model(const CallModel& effect);
  void run_tool(const RunTool& effect);
  /// False if the pool's queue is full.
  bool run_blocking(std::function<Event()> work);

  // Its calls take their turn in the runtime's scheduler.
  Verdict enter(Ticket& ticket) override;
  void written(Ticket& ticket) override;
  void throttled(const Ticket& ticket, std::chrono::milliseconds pause) override;
  void leave(Ticket& ticket, std::optional<std::int64_t> counted_tokens) override;
  std::uint64_t successes() const override { return successes_; }

  const live::Services& services_;
  std::shared_ptr<Channel> channel_;
  std::uint64_t number_;
  net::Task on_end_;

  TurnRequest request_;
  ToolNames lacks_;
  Clock::time_point deadline_;
  std::optional<Executor> machine_;
  std::vector<Effect> unanswered_;

  Ticket* ticket_ = nullptr;
  std::uint64_t successes_ = 0;
  std::stop_source abandoned_;
  std::unique_ptr<Pending> model_call_;
  std::vector<std::unique_ptr<Pending>> tool_runs_;
};

}  // namespace tine::remote
