#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>

#include "net/loop.hpp"

namespace tine::server {

/// A question to a store that may be away. However many ask, it is put at most five times a second.
class Probe {
 public:
  using Answer = std::optional<std::string>;

  explicit Probe(std::function<std::string()> question) : question_(std::move(question)) {}

  /// Calls `on_answer` within a second, on another thread. With none, the question threw or waits.
  void ask(std::function<void(const Answer&)> on_answer);

 private:
  using Clock = std::chrono::steady_clock;

  void put_question();

  std::function<std::string()> question_;
  std::mutex mutex_;
  std::condition_variable answered_;
  bool is_asking_ = false;
  Clock::time_point last_asked_;
  Answer answer_;
  net::BlockingPool asking_{1, 0};
  net::BlockingPool answering_{1, 0};
};

}  // namespace tine::server
