#pragma once

#include <map>
#include <mutex>
#include <string>

#include "tine/runtime.hpp"

namespace tine::server {

/// Any thread may use it.
class Metrics {
 public:
  Metrics();

  void note(const CallReport& call);
  void note(const Progress& progress);
  void note(const TurnResult& result, double seconds);
  void note_response(int status);
  void note_resumed();
  void add_executors(int change);

  /// In Prometheus's text format.
  std::string text(std::size_t turns_in_flight, double curator_backlog, int workers) const;

 private:
  void add(const std::string& name, std::string_view label, double amount);
  void observe(const std::string& name, double seconds);

  mutable std::mutex mutex_;
  std::map<std::string, std::map<std::string, double, std::less<>>>
      values_;  ///< By name and label.
};

}  // namespace tine::server
