#pragma once

#include <filesystem>
#include <set>

#include "postgres/database.hpp"

namespace tine::postgres {

struct Migration {
  std::map<std::string, std::int64_t> counts;
  std::set<std::filesystem::path> left_out;  ///< Among the traces, and no session's own.
};

/// Copies a data folder's sessions, memory, traces and served turns in one transaction. Throws,
/// having copied nothing, if the database is not empty or another process is using the folder.
Migration migrate(const std::filesystem::path& folder, Database& database);

}  // namespace tine::postgres
