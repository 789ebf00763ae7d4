#pragma once

#include <chrono>
#include <unordered_map>

#include "server/http.hpp"
#include "server/settings.hpp"

namespace tine::server {

/// Decides who is asking, and whether they may. For one thread.
class Guard {
 public:
  /// Throws `bad_setting` for a bad file of tokens, or for an address off loopback without one.
  explicit Guard(const Settings& settings);

  /// These throw `Refusal`. The first keeps out pages of other sites, also by DNS rebinding.
  void check_source(const Request& request) const;
  void admit(Request& request);

  bool allows_origin(const std::string& origin) const;

 private:
  Settings settings_;
  std::unordered_map<std::string, std::string> users_;  ///< By the token's hash.
  std::unordered_map<std::string, std::chrono::steady_clock::time_point> paid_until_;
  std::size_t sweep_at_ = 0;
};

}  // namespace tine::server
