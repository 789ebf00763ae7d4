#pragma once

#include "actors/live/effect_runner.hpp"
#include "actors/remote/protocol.hpp"
#include "llm/gate.hpp"
#include "trace/decoder.hpp"

namespace tine::remote {

/// Performs the effects of another node's executor on one of a worker's loops. Destroying it
/// cancels what is under way.
class RemoteExecutor final : private live::EffectRunner::Owner, private llm::Gate {
 public:
  RemoteExecutor(const live::Services& services, std::shared_ptr<Channel> channel,
                 std::uint64_t number, const Json& place);
  RemoteExecutor(const RemoteExecutor&) = delete;
  RemoteExecutor& operator=(const RemoteExecutor&) = delete;
  ~RemoteExecutor() override { ticket_ = nullptr; }

  /// If anything goes wrong, the runtime gets the executor back.
  void hear(Say kind, const Json& body);

 private:
  void run(const Effect& effect);
  void give_up(const Error& cause) const;

  void take(Event result) override;
  void wait_in_queue(bool /*waits*/) override {}
  Clock::time_point deadline() const override { return deadline_; }

  // Its calls take their turn in the runtime's scheduler.
  Verdict enter(Ticket& ticket) override;
  void written(Ticket& ticket) override;
  void throttled(const Ticket& ticket, std::chrono::milliseconds pause) override;
  void leave(Ticket& ticket, std::optional<std::int64_t> counted_tokens) override;
  std::uint64_t successes() const override { return successes_; }

  const live::Services& services_;
  std::shared_ptr<Channel> channel_;
  std::uint64_t number_;
  TurnRequest request_;
  AgentId agent_;
  Clock::time_point deadline_;
  trace::Decoder decoder_;
  Ticket* ticket_ = nullptr;
  std::uint64_t successes_ = 0;
  live::EffectRunner runner_{services_, *this, request_, agent_};
};

}  // namespace tine::remote
