#pragma once

#include <mutex>
#include <vector>

#include "tine/runtime.hpp"

namespace tine {

/// What a turn's handles share with the runtime.
struct Turn::State {
  /// Gives the result to those who wait and to the callbacks.
  void end(TurnResult ending, const Log& log);

  std::stop_source cancel;
  std::promise<TurnResult> promise;
  std::shared_future<TurnResult> result = promise.get_future();
  std::mutex mutex;
  bool has_ended = false;
  std::vector<std::function<void(const TurnResult&)>> callbacks;
};

}  // namespace tine
