#pragma once

#include <condition_variable>
#include <mutex>
#include <unordered_map>

#include "actors/turn_state.hpp"

namespace tine::turns {

using Handle = std::shared_ptr<Turn::State>;

/// The turns that this process has in hand: being opened, running, or watched. Any thread may use
/// it.
class LocalTurns {
 public:
  explicit LocalTurns(int limit) : limit_(limit) {}

  /// Returns the one that is here under the same id, or else takes this one on. It is refused if
  /// there is no room or it is closed, or if `session` is set and has another turn here.
  Handle enter(const Handle& turn, const std::string& session = "");
  /// Throws as `enter` would if there is no room or it is closed.
  void check_room() const;
  /// Takes it on under no id.
  void enter_beside(const Handle& turn);
  /// For a turn that was accepted earlier: there is no limit, and it takes its id over.
  void reenter(const Handle& turn);
  /// From now on, it is the one that runs in that session.
  void seat(const Handle& turn, const std::string& session);
  /// It is no longer in flight. With `lingers`, it is still found until `forget`.
  void leave(const Handle& turn, bool lingers = false);
  void forget(const Handle& turn);

  Handle find(const std::string& id) const;
  Handle in_session(const std::string& session) const;
  bool has_seated() const;
  bool is_full() const;
  bool is_closed() const;
  /// Whether it lingers.
  bool has_ended(const std::string& id) const;
  std::vector<Handle> in_flight() const;
  /// None of theirs is found by its id any more.
  void forget_owner(const std::string& owner);

  /// Takes no more.
  void close();
  void wait_until_empty();

 private:
  void require_open() const;
  void require_room() const;
  void forget_locked(const Handle& turn);

  const int limit_;
  mutable std::mutex mutex_;
  std::condition_variable empty_;
  bool is_closed_ = false;
  std::unordered_map<Handle, std::string> in_flight_;  ///< With the session that each has.
  std::unordered_map<std::string, Handle> by_id_;
  std::unordered_map<std::string, Handle> by_session_;
};

}  // namespace tine::turns
