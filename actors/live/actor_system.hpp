#pragma once

#include <cstddef>
#include <memory>

#include "actors/live/live_turn.hpp"
#include "tine/store.hpp"

namespace tine::live {

using Subscriber = std::function<void(const SessionRow& ended)>;

/// Returns the number of subscribers. Destroying it ends the publisher's actors.
using Publish = std::function<int(const SessionRow& ended)>;

/// A CAF actor system whose actors run on `loop`. Create and destroy it on the loop's thread: CAF
/// ties its logger to the thread that made the system.
class ActorSystem {
 public:
  explicit ActorSystem(net::Loop& loop);
  ActorSystem(const ActorSystem&) = delete;
  ActorSystem& operator=(const ActorSystem&) = delete;
  ~ActorSystem();

  Address spawn_main_agent(const std::shared_ptr<LiveTurn>& turn);
  Address spawn_curator(const std::shared_ptr<LiveTurn>& run);

  /// An actor that passes each session's end on to one actor for each subscriber.
  Publish spawn_publisher(const std::vector<Subscriber>& subscribers);

  /// CAF's own count, without the publisher's. Any thread may ask.
  std::size_t live_actors() const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace tine::live
