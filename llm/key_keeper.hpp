#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "tine/error.hpp"

namespace tine::llm {

/// Asks a user's function for a key, once for all the calls that need one. Any thread may use it.
class KeyKeeper {
 public:
  /// Called on any thread.
  using Renewed = std::function<void(std::optional<Error> failure)>;

  explicit KeyKeeper(std::function<std::string()> source) : source_(std::move(source)) {}

  /// Empty if there is none yet, or it is old.
  std::string key() const;
  /// Gets another, unless it has a fresh one that is not `refused`.
  void renew(const std::string& refused, Renewed on_done);

 private:
  void ask_source();

  std::function<std::string()> source_;
  mutable std::mutex mutex_;
  std::string key_;
  std::chrono::steady_clock::time_point expires_;
  std::vector<Renewed> waiting_;
  std::jthread thread_;
};

}  // namespace tine::llm
