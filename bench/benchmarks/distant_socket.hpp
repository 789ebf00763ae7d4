#pragma once

#include <chrono>
#include <filesystem>

namespace tine::bench {

/// Listens on the socket `near`, and carries each connection's bytes to `far` and back, each way
/// after `delay`. It has a thread of its own, which ends only with the process.
void serve_at_a_distance(const std::filesystem::path& near, const std::filesystem::path& far,
                         std::chrono::microseconds delay);

}  // namespace tine::bench
