#pragma once

#include <functional>
#include <istream>
#include <memory>
#include <string>

#include "tine/json.hpp"

namespace tine::server {

/// All that the trace viewer shows. Each message is given once, so it grows as the trace does.
/// Throws `storage` if not even one turn can be read.
Json viewer_data(const std::function<std::unique_ptr<std::istream>()>& open_trace);

}  // namespace tine::server
