#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "protocols/pending.hpp"

namespace boost::asio {
class io_context;  // NOLINT(readability-identifier-naming): Asio's name
}

namespace tine::net {

using Task = std::function<void()>;

/// An Asio event loop for one thread, behind a header that is cheap to include.
class Loop {
 public:
  Loop();
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;
  ~Loop();

  /// Runs tasks until `stop`.
  void run();

  /// These two may be called from any thread.
  void stop();
  void post(Task task);

  [[nodiscard]] std::unique_ptr<Pending> after(std::chrono::milliseconds delay, Task task);

  boost::asio::io_context& context() { return *context_; }

 private:
  std::unique_ptr<boost::asio::io_context> context_;
};

/// Lets code that may outlive a loop post to it. Create and destroy it on that loop.
class Inbox {
 public:
  /// Any thread may call it, at any time. Once the inbox is gone, tasks are dropped.
  using Sender = std::function<void(Task)>;

  explicit Inbox(Loop& loop);
  Inbox(const Inbox&) = delete;
  Inbox& operator=(const Inbox&) = delete;
  ~Inbox();

  Sender sender() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// Threads for work that blocks, with a bound on what may wait for them.
class BlockingPool {
 public:
  BlockingPool(int threads, int max_queued);
  BlockingPool(const BlockingPool&) = delete;
  BlockingPool& operator=(const BlockingPool&) = delete;

  /// Waits for all tasks.
  ~BlockingPool();

  /// False if the queue is full. The task must not throw.
  [[nodiscard]] bool try_post(Task task);

  /// For the runtime's own work, which is bounded by the turns in flight.
  void post(Task task);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace tine::net
