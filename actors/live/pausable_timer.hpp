#pragma once

#include <chrono>
#include <utility>

#include "net/loop.hpp"

namespace tine::live {

/// A timer whose time can stand still.
class PausableTimer {
 public:
  explicit PausableTimer(net::Loop& loop) : loop_(loop) {}

  void set(std::chrono::milliseconds time, net::Task on_time) {
    left_ = time;
    on_time_ = std::move(on_time);
    waiting_.reset();
    pause(is_paused_);
  }

  void pause(bool is_paused) {
    const auto now = std::chrono::steady_clock::now();
    if (waiting_) left_ -= now - since_;
    waiting_.reset();
    since_ = now;
    is_paused_ = is_paused;
    if (is_paused || !on_time_) return;
    waiting_ = loop_.after(std::chrono::ceil<std::chrono::milliseconds>(left_),
                           [this] { std::exchange(on_time_, {})(); });
  }

  /// If it were not paused from now on.
  std::chrono::steady_clock::time_point deadline() const {
    return (waiting_ ? since_ : std::chrono::steady_clock::now()) + left_;
  }

 private:
  net::Loop& loop_;
  net::Task on_time_;
  std::chrono::steady_clock::duration left_{};
  std::chrono::steady_clock::time_point since_;
  bool is_paused_ = false;
  std::unique_ptr<Pending> waiting_;
};

}  // namespace tine::live
