#pragma once

// Trials of an agent that leave its own runtime and storage alone. Each blocks until it has ended.

#include <stop_token>

#include "tine/agent_file.hpp"

namespace tine::python {

Json rerun(const LoadedAgent& agent, const Json& arguments, const std::stop_token& stop);
Json load_test(const LoadedAgent& agent, const Json& arguments, const std::stop_token& stop);

/// A load test's report as a "table" or as "html". With `before`, what changed since that one.
std::string show_report(const std::string& report, const std::string& before,
                        const std::string& form);

}  // namespace tine::python
