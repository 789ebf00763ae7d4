#include "server/kept_logs.hpp"

namespace tine::server {

void KeptLogs::add(std::shared_ptr<EventLog> log) {
  if (const auto earlier = by_turn_.find(log->turn()); earlier != by_turn_.end())
    erase(earlier->second);
  if (log->bytes() > most_bytes_) return;
  bytes_ += log->bytes();
  const auto added = oldest_first_.insert(oldest_first_.end(), std::move(log));
  by_turn_[(*added)->turn()] = added;
  while (bytes_ > most_bytes_) erase(oldest_first_.begin());
}

std::shared_ptr<EventLog> KeptLogs::find(const std::string& turn) const {
  const auto found = by_turn_.find(turn);
  return found == by_turn_.end() ? nullptr : *found->second;
}

void KeptLogs::erase_if(const std::function<bool(const EventLog&)>& goes) {
  for (auto next = oldest_first_.begin(); next != oldest_first_.end();) {
    if (const auto log = next++; goes(**log)) erase(log);
  }
}

void KeptLogs::erase(Logs::iterator log) {
  bytes_ -= (*log)->bytes();
  by_turn_.erase((*log)->turn());
  oldest_first_.erase(log);
}

}  // namespace tine::server
