#pragma once

#include <list>
#include <unordered_map>

#include "server/event_log.hpp"

namespace tine::server {

/// The events of the turns that ended last, for readers who come back. For one thread at a time.
class KeptLogs {
 public:
  explicit KeptLogs(std::size_t bytes) : most_bytes_(bytes) {}

  void add(std::shared_ptr<EventLog> log);
  /// Null if there is none.
  std::shared_ptr<EventLog> find(const std::string& turn) const;
  void erase_if(const std::function<bool(const EventLog&)>& goes);

 private:
  using Logs = std::list<std::shared_ptr<EventLog>>;

  void erase(Logs::iterator log);

  std::size_t most_bytes_;
  std::size_t bytes_ = 0;
  Logs oldest_first_;
  std::unordered_map<std::string, Logs::iterator> by_turn_;
};

}  // namespace tine::server
