#pragma once

#include <atomic>

#include "actors/replay/transcript.hpp"

namespace tine::replay {

struct CallCounts {
  std::atomic<int> recorded = 0;
  std::atomic<int> live = 0;
  std::optional<std::string>
      failure;  ///< The first that the recording does not hold. Set on the loop.
};

/// Answers from `recording`, which must outlive it. With `live`, that answers the requests that
/// the recording lacks, and all of them if it is another model. It serves one event loop.
std::shared_ptr<const Provider> recorded_model(const Transcript& recording, bool of_executors,
                                               std::shared_ptr<const Provider> live,
                                               CallCounts& counts);

}  // namespace tine::replay
