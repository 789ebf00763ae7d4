#pragma once

#include "actors/jobs/runner.hpp"

namespace tine::jobs {

/// Asks the main agent about the results, as many at a time as fit its window, and then about its
/// own answers until one is left. Each question is a turn that is named after its text, so none is
/// asked twice. Sets the report's answer, unless the runner stops first, and adds to its usage.
void reduce(const Site& site, JobStore& store, Runner& runner, const JobOptions& options,
            JobReport& report);

}  // namespace tine::jobs
