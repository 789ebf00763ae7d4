#pragma once

#include <map>
#include <memory>

#include "actors/machines/rulebook.hpp"
#include "net/loop.hpp"
#include "protocols/effects.hpp"

namespace tine::live {

/// Takes the forks that one agent's tools ask for to its machine, and the results back. It is used
/// on the agent's loop. Whoever still waits when it goes gets an error.
class ForkCalls {
 public:
  ForkCalls(net::Loop& loop, const Rulebook& rules, std::function<void(Event)> deliver)
      : rules_(rules), deliver_(std::move(deliver)), inbox_(loop) {}

  /// For `ToolContext::fork_async`.
  std::function<void(ForkRequest, ForksDone)> entry_for(EffectId run, const Credentials& secrets);

  void answer(GiveForks effect);
  /// Fails the forks of the calls that have ended.
  void keep_only(const std::function<bool(EffectId)>& is_running);

 private:
  class Waiter;

  void take(EffectId run, ForkRequest request, const std::shared_ptr<Waiter>& waiter);

  const Rulebook& rules_;
  std::function<void(Event)> deliver_;
  /// Null once it is answered.
  std::map<std::pair<EffectId, std::string>, std::shared_ptr<Waiter>> waiters_;
  net::Inbox inbox_;
};

}  // namespace tine::live
