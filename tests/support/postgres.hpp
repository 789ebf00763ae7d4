#pragma once

// The server that scripts/with-postgres starts.

#include <string>

namespace tine::test {

/// The URL of an empty one; "" without that script.
std::string new_database();

/// Kills the server, with no checkpoint.
void crash_postgres();
void start_postgres();

}  // namespace tine::test
