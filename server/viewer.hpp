#pragma once

#include <string>

#include "tine/json.hpp"

namespace tine::server {

/// All that the trace viewer shows. Each message is given once, so it grows as the trace does.
/// Throws `storage` if not even one turn can be read.
Json viewer_data(const std::string& trace);

}  // namespace tine::server
