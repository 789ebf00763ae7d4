#pragma once

#include <functional>

#include "tine/runtime.hpp"

namespace tine::simulation {

struct StorageFaults {
  /// Runs before each write to the database or a trace, and fails it by throwing.
  std::function<void()> before_write;
  /// If so, not even a mark on a trace is kept.
  std::function<bool()> has_crashed;
};

/// `inner`, as one process sees it.
Storage with_faults(const Storage& inner, const StorageFaults& faults);

}  // namespace tine::simulation
