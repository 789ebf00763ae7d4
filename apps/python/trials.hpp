#pragma once

// Trials of an agent that leave its own runtime and storage alone. Each blocks until it has ended.

#include <stop_token>

#include "tine/agent_file.hpp"

namespace tine::python {

Json rerun(const LoadedAgent& agent, const Json& arguments, const std::stop_token& stop);
Json load_test(const LoadedAgent& agent, const Json& arguments, const std::stop_token& stop);

}  // namespace tine::python
