#pragma once

#include <map>
#include <memory>

#include "actors/live/live_turn.hpp"

namespace tine::live {

/// What a driver needs of the actor that holds it.
struct ActorLinks {
  Address self;
  Address parent;  ///< Empty for the main agent.
  /// `suspended` is null for a new child.
  std::function<Address(const AgentId& child, std::shared_ptr<replay::Suspended> suspended)> spawn;
};

/// One agent's children. A job's rows start only once it has room for them.
class Children {
 public:
  Children(LiveTurn& turn, const ActorLinks& links) : turn_(turn), links_(links) {}
  Children(const Children&) = delete;
  Children& operator=(const Children&) = delete;
  /// A machine waits for its own children, so those that this stops are of one that crashed.
  ~Children();

  void start(Spawn effect);
  void resume(std::shared_ptr<replay::Suspended> child);
  void stop(StopChild effect);
  /// It has reported, or crashed.
  void forget(const AgentId& child) { children_.erase(child); }

 private:
  struct Child {
    Address address;  ///< Empty while it waits.
    std::unique_ptr<Pending> place;
    std::unique_ptr<Event> start;
    std::shared_ptr<replay::Suspended> suspended;
  };

  void admit(const AgentId& id, Child child);
  void spawn(const AgentId& id);

  LiveTurn& turn_;
  const ActorLinks& links_;
  std::map<AgentId, Child> children_;
};

}  // namespace tine::live
