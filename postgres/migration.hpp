#pragma once

#include <filesystem>

#include "postgres/database.hpp"

namespace tine::postgres {

/// Copies a data folder's sessions, memory, traces and served turns in one transaction, and returns
/// how many of each. The folder is left as it is. Throws, having copied nothing, if the database is
/// not empty or a turn is running in the folder.
std::map<std::string, std::int64_t> migrate(const std::filesystem::path& folder,
                                            Database& database);

}  // namespace tine::postgres
