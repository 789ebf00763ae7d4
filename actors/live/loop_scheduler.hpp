#pragma once

#include <deque>

#include <caf/actor_system.hpp>
#include <caf/detail/simple_actor_clock.hpp>
#include <caf/execution_unit.hpp>
#include <caf/resumable.hpp>
#include <caf/scheduler/abstract_coordinator.hpp>

#include "net/loop.hpp"

namespace tine::live {

/// Runs CAF's actors on the thread that also serves their sockets, because waking another thread
/// costs more than a whole HTTP call. Messages must be sent from that thread.
class LoopScheduler final : public caf::scheduler::abstract_coordinator,
                            private caf::execution_unit {
 public:
  LoopScheduler(caf::actor_system& system, net::Loop& loop)
      : abstract_coordinator(system), execution_unit(&system), loop_(loop) {}

  void enqueue(caf::resumable* job) override {
    ready_.push_back(job);
    schedule();
  }

  /// Timers are Asio's, which can be cancelled, so this clock is never set and needs no thread.
  caf::actor_clock& clock() noexcept override { return clock_; }

  /// Leaves out CAF's printer thread: no actor prints.
  void start() override {}

  void stop() override {
    while (!ready_.empty()) resume_next();
  }

 private:
  /// Bounds how long the sockets wait for the actors, and the actors for each other.
  static constexpr int jobs_per_visit = 64;
  static constexpr std::size_t messages_per_job = 64;

  void exec_later(caf::resumable* job) override { enqueue(job); }

  void schedule() {
    if (std::exchange(scheduled_, true)) return;
    loop_.post([this] {
      for (int i = 0; i < jobs_per_visit && !ready_.empty(); ++i) resume_next();
      scheduled_ = false;
      if (!ready_.empty()) schedule();
    });
  }

  void resume_next() {
    caf::resumable* job = ready_.front();
    ready_.pop_front();
    if (job->resume(this, messages_per_job) == caf::resumable::resume_later) {
      ready_.push_back(job);
    } else {
      intrusive_ptr_release(job);
    }
  }

  net::Loop& loop_;
  std::deque<caf::resumable*> ready_;
  bool scheduled_ = false;
  caf::detail::simple_actor_clock clock_;
};

}  // namespace tine::live
