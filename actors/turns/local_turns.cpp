#include "actors/turns/local_turns.hpp"

#include <fmt/format.h>

namespace tine::turns {
namespace {

using Index = std::unordered_map<std::string, Handle>;

Handle look_up(const Index& index, const std::string& name) {
  const auto found = index.find(name);
  return found == index.end() ? nullptr : found->second;
}

}  // namespace

Handle LocalTurns::enter(const Handle& turn, const std::string& session) {
  const std::scoped_lock lock(mutex_);
  require_open();
  if (Handle known = look_up(by_id_, turn->id)) return known;
  require_room();
  if (!session.empty() && !by_session_.emplace(session, turn).second)
    throw Exception(ErrorCode::session_busy,
                    fmt::format("session {} is running another turn", session));
  in_flight_[turn] = session;
  return by_id_[turn->id] = turn;
}

void LocalTurns::check_room() const {
  const std::scoped_lock lock(mutex_);
  require_open();
  require_room();
}

void LocalTurns::enter_beside(const Handle& turn) {
  const std::scoped_lock lock(mutex_);
  require_open();
  require_room();
  in_flight_.try_emplace(turn);
}

void LocalTurns::reenter(const Handle& turn) {
  const std::scoped_lock lock(mutex_);
  require_open();
  in_flight_.try_emplace(turn);
  by_id_[turn->id] = turn;
}

void LocalTurns::seat(const Handle& turn, const std::string& session) {
  const std::scoped_lock lock(mutex_);
  in_flight_.at(turn) = session;
  by_session_[session] = turn;
}

void LocalTurns::leave(const Handle& turn, bool lingers) {
  const std::scoped_lock lock(mutex_);
  const auto place = in_flight_.extract(turn);
  if (place && look_up(by_session_, place.mapped()) == turn) by_session_.erase(place.mapped());
  if (!lingers) forget_locked(turn);
  if (in_flight_.empty()) empty_.notify_all();
}

void LocalTurns::forget(const Handle& turn) {
  const std::scoped_lock lock(mutex_);
  forget_locked(turn);
}

void LocalTurns::forget_locked(const Handle& turn) {
  if (look_up(by_id_, turn->id) == turn) by_id_.erase(turn->id);
}

Handle LocalTurns::find(const std::string& id) const {
  const std::scoped_lock lock(mutex_);
  return look_up(by_id_, id);
}

Handle LocalTurns::in_session(const std::string& session) const {
  const std::scoped_lock lock(mutex_);
  return look_up(by_session_, session);
}

bool LocalTurns::has_seated() const {
  const std::scoped_lock lock(mutex_);
  return !by_session_.empty();
}

bool LocalTurns::is_full() const {
  const std::scoped_lock lock(mutex_);
  return std::ssize(in_flight_) >= limit_;
}

bool LocalTurns::has_ended(const std::string& id) const {
  const std::scoped_lock lock(mutex_);
  const Handle turn = look_up(by_id_, id);
  return turn && !in_flight_.contains(turn);
}

std::vector<Handle> LocalTurns::in_flight() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Handle> turns;
  turns.reserve(in_flight_.size());
  for (const auto& [turn, session] : in_flight_) turns.push_back(turn);
  return turns;
}

void LocalTurns::forget_owner(const std::string& owner) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(by_id_, [&](const auto& entry) { return entry.second->owner == owner; });
}

void LocalTurns::close() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
}

void LocalTurns::wait_until_empty() {
  std::unique_lock lock(mutex_);
  empty_.wait(lock, [this] { return in_flight_.empty(); });
}

bool LocalTurns::is_closed() const {
  const std::scoped_lock lock(mutex_);
  return is_closed_;
}

void LocalTurns::require_room() const {
  if (std::ssize(in_flight_) < limit_) return;
  throw Exception(ErrorCode::overloaded,
                  fmt::format("{} turns are running (limits.turns_in_flight)", limit_));
}

void LocalTurns::require_open() const {
  if (is_closed_) throw Exception(ErrorCode::cancelled, "the runtime is closing");
}

}  // namespace tine::turns
