#include "net/loop.hpp"

#include <atomic>
#include <mutex>
#include <utility>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>

#include "tine/error.hpp"

namespace tine::net {
namespace asio = boost::asio;
namespace {

class Timer final : public Pending {
 public:
  Timer(asio::io_context& context, std::chrono::milliseconds delay, Task task)
      : timer_(context, delay), task_(std::make_shared<Task>(std::move(task))) {
    // Weak, because a timer that has already expired can no longer be cancelled.
    timer_.async_wait([weak = std::weak_ptr(task_)](boost::system::error_code) {
      if (const auto alive = weak.lock()) (*alive)();
    });
  }

 private:
  asio::steady_timer timer_;
  std::shared_ptr<Task> task_;
};

}  // namespace

Loop::Loop() : context_(std::make_unique<asio::io_context>(1)) {
  try {
    // Opens the loop's descriptors now, and not at its first timer, when there may be none left.
    const asio::steady_timer first(*context_);
  } catch (const boost::system::system_error& cause) {
    throw Exception(ErrorCode::overloaded, "cannot make an event loop: " + cause.code().message());
  }
}

Loop::~Loop() = default;

void Loop::run() {
  const auto keep_running = asio::make_work_guard(*context_);
  context_->run();
}

void Loop::stop() {
  context_->stop();
}

void Loop::post(Task task) {
  asio::post(*context_, std::move(task));
}

std::unique_ptr<Pending> Loop::after(std::chrono::milliseconds delay, Task task) {
  return std::make_unique<Timer>(*context_, delay, std::move(task));
}

struct Inbox::State {
  Loop* loop;
  std::mutex mutex;
};

Inbox::Inbox(Loop& loop) : state_(std::make_shared<State>(&loop)) {}

Inbox::~Inbox() {
  const std::scoped_lock lock(state_->mutex);
  state_->loop = nullptr;
}

Inbox::Sender Inbox::sender() const {
  return [state = state_](Task task) {
    const std::scoped_lock lock(state->mutex);
    if (state->loop == nullptr) return;
    state->loop->post([state, task = std::move(task)] {
      if (state->loop != nullptr) task();
    });
  };
}

struct BlockingPool::Impl {
  Impl(int threads, int max_queued) : pool(threads), room(max_queued) {}

  asio::thread_pool pool;
  std::atomic<int> room;
};

BlockingPool::BlockingPool(int threads, int max_queued)
    : impl_(std::make_unique<Impl>(threads, max_queued)) {}

BlockingPool::~BlockingPool() {
  impl_->pool.join();
}

bool BlockingPool::try_post(Task task) {
  if (impl_->room-- <= 0) {
    ++impl_->room;
    return false;
  }
  asio::post(impl_->pool, [&room = impl_->room, task = std::move(task)] {
    ++room;
    task();
  });
  return true;
}

void BlockingPool::post(Task task) {
  asio::post(impl_->pool, std::move(task));
}

}  // namespace tine::net
