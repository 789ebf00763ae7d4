#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tine {

/// The end of a message about a misspelt name: "the nearest is X", or "there are none".
std::string suggest_nearest(std::string_view name, const std::vector<std::string>& known);

}  // namespace tine
