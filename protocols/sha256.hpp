#pragma once

#include <string>
#include <vector>

namespace tine {

/// Hexadecimal, of parts that cannot run into each other.
std::string sha256(const std::vector<std::string>& parts);

}  // namespace tine
