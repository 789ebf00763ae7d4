#pragma once

#include <condition_variable>
#include <filesystem>

#include "net/loop.hpp"
#include "tine/store.hpp"

namespace tine::server {

/// Whether a turn could be stored now. It tries, however many ask, at most five times a second.
class Readiness {
 public:
  /// `folder` holds the traces, unless it is empty.
  Readiness(std::shared_ptr<Store> database, std::filesystem::path folder)
      : database_(std::move(database)), folder_(std::move(folder)) {}

  /// Calls `on_known` within a second, on another thread: with what is wrong, or "".
  void ask(std::function<void(const std::string& trouble)> on_known);

 private:
  using Clock = std::chrono::steady_clock;

  std::string try_to_write() const;

  std::shared_ptr<Store> database_;
  std::filesystem::path folder_;
  std::mutex mutex_;
  std::condition_variable tried_;
  bool is_trying_ = false;
  Clock::time_point last_try_;
  std::string trouble_;
  net::BlockingPool trying_{1, 0};
  net::BlockingPool answering_{1, 0};
};

}  // namespace tine::server
