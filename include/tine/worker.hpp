#pragma once

#include "tine/runtime.hpp"

namespace tine {

struct WorkerOptions {
  std::vector<std::string> join;   ///< Each runtime's `ClusterOptions::listen`.
  std::vector<std::string> lacks;  ///< Tools that cannot run here.
  int executors = 4096;            ///< At once, on each of its event loops.
  /// Called on one of the worker's threads, and again after each lost connection.
  std::function<void(const std::string& address)> on_joined;
};

/// Hosts executors for other processes' runtimes, from its constructor on. It needs their
/// application, model and limits, and stores nothing.
class Worker {
 public:
  /// Throws if the application or an option is not valid.
  Worker(Application application, RuntimeOptions options, WorkerOptions worker);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  /// Its executors go on elsewhere. It waits for blocking tools that are running.
  ~Worker();

  /// Blocks until the stop. If every runtime refuses it before any has let it join, it throws
  /// `bad_setting` with the difference.
  void wait(const std::stop_token& stop);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace tine
