#pragma once

#include <map>
#include <memory>

#include "actors/live/live_turn.hpp"
#include "protocols/secrets.hpp"

namespace tine::live {

/// Takes the forks that one agent's tools ask for to its machine, and the results back. It is used
/// on the agent's loop. Whoever still waits when it goes gets an error.
class ForkCalls {
 public:
  ForkCalls(LiveTurn& turn, std::function<void(Event)> deliver)
      : turn_(turn), deliver_(std::move(deliver)), inbox_(turn.services().loop) {}

  /// For `ToolContext::fork_async`.
  std::function<void(ForkRequest, ForksDone)> entry_for(EffectId run, const Credentials& secrets);

  void answer(GiveForks effect);
  /// Fails the forks of the calls that have ended.
  void keep_only(const std::function<bool(EffectId)>& is_running);

 private:
  class Waiter;

  void take(EffectId run, ForkRequest request, const Secrets& secrets,
            const std::shared_ptr<Waiter>& waiter);

  LiveTurn& turn_;
  std::function<void(Event)> deliver_;
  /// Null once it is answered.
  std::map<std::pair<EffectId, std::string>, std::shared_ptr<Waiter>> waiters_;
  net::Inbox inbox_;
};

}  // namespace tine::live
