#pragma once

#include <optional>

#include "protocols/blueprint.hpp"

namespace tine::remote {

std::string data_version(const Application& application);

/// All in which a worker must equal a runtime, so that it matters not where an executor runs.
Json identity_of(const Application& assembled, const Blueprint& blueprint, double silence_s);

/// Names the first thing that differs.
std::optional<std::string> difference(const Json& runtime, const Json& worker);

}  // namespace tine::remote
