#pragma once

#include <span>
#include <string>
#include <vector>

#include "tine/json.hpp"

namespace tine::trace {

/// A short line for each of a fork's demands, made of what tells it from the others.
std::vector<std::string> labels_of(std::span<const Value> demands);

}  // namespace tine::trace
