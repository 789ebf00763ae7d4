#pragma once

#include <chrono>
#include <filesystem>
#include <memory>

#include "tine/store.hpp"

namespace tine::memory {

/// Opens or creates `file`, private to the user; with an empty path, a database in memory. Throws
/// `storage`, having changed nothing, if the file is corrupt, newer or not Tine's.
std::unique_ptr<Store> sqlite_store(const std::filesystem::path& file,
                                    std::chrono::milliseconds lock_wait);

}  // namespace tine::memory
