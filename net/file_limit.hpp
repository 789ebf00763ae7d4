#pragma once

#include <cstdint>

namespace tine::net {

/// Raises the process's limit on open files as far as the system allows, and returns it. Each
/// connection counts against it. It is for programs: the library leaves its host's limit alone.
std::int64_t raise_file_limit();

}  // namespace tine::net
