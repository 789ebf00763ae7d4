#pragma once

#include <future>
#include <memory>
#include <optional>
#include <thread>

#include "actors/live/actor_system.hpp"
#include "actors/remote/worker_pool.hpp"

namespace tine::live {

/// One thread with its event loop, actor system and connections.
class LoopThread {
 public:
  struct Shared {
    const Application& application;
    const Rulebook& rulebook;
    const Provider& provider;
    const Log& log;
    net::BlockingPool& tool_pool;
    net::BlockingPool& disk_pool;
    PrefixGuard& prefix_guard;
    const ToolGates& gates;
    const std::function<void(const CallReport&)>& on_model_call;
    const Provider* executor_provider = nullptr;
    Watchers watchers;
    CallSpreader* spreader = nullptr;
  };

  /// Throws what opening the provider throws.
  explicit LoopThread(const Shared& shared);
  LoopThread(const LoopThread&) = delete;
  LoopThread& operator=(const LoopThread&) = delete;

  /// All its turns must have ended.
  ~LoopThread();

  /// May be called from any thread.
  void start(LiveTurn::Setup setup);
  std::size_t live_actors() const { return actors_->live_actors(); }

  net::Loop& loop() { return loop_; }
  const Services& services() const { return services_; }
  /// These are for use on this loop.
  ActorSystem& actors() { return *actors_; }
  remote::WorkerPool& worker_pool() { return worker_pool_; }

 private:
  struct EarlierServices {
    std::unique_ptr<ModelClient> model;
    std::unique_ptr<ModelClient> executor_model;
    Services services;
  };

  const Services& services_for(const Edition* edition);
  std::unique_ptr<ModelClient> open_executor_model(const Prefix& prefix, const Log& log);

  const Provider& provider_;
  const Provider* executor_provider_;
  net::Loop loop_;
  std::unique_ptr<ModelClient> model_;
  std::unique_ptr<ModelClient> executor_model_;
  remote::WorkerPool worker_pool_;
  std::atomic<int> model_calls_ = 0;
  Services services_;
  std::mutex earlier_mutex_;
  std::map<const Edition*, EarlierServices> earlier_;
  std::optional<ActorSystem> actors_;
  std::jthread thread_;
};

}  // namespace tine::live
