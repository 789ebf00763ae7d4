#pragma once

#include <filesystem>

#include "memory/sqlite.hpp"

namespace tine::memory {

/// Brings tine.db to today's version, in one transaction. It changes nothing if the database is not
/// Tine's, or is newer.
void prepare_schema(Database& database);

/// Version 1 kept the server's turns in a file of their own. This moves them in, and erases it.
void take_in_served_turns(Database& database, const std::filesystem::path& file);

}  // namespace tine::memory
