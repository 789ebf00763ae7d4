#pragma once

#include <string>

#include "tine/memory.hpp"
#include "tine/store.hpp"

namespace tine::memory {

/// What every decision about memory is made with: one transaction, at one moment.
struct Context {
  Transaction& rows;
  const MemoryPolicy& policy;
  const MemoryOptions& options;
  UnixMs now;
  bool has_model;  ///< False for a scripted provider, such as offline rules.
};

namespace layer {
inline constexpr int topic = 0;
inline constexpr int theme = 1;
inline constexpr int broad_theme = 2;
inline constexpr int important = 3;
}  // namespace layer

/// As `most`, for a query that should return every row.
inline constexpr int all = -1;

inline UnixMs to_ms(double seconds) {
  return static_cast<UnixMs>(seconds * 1000);
}

/// 2026-01-31T09:30:00Z
std::string iso_time(UnixMs time);

}  // namespace tine::memory
