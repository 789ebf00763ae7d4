#pragma once

#include "tine/job.hpp"

namespace tine::jobs {

Json report_json(const JobReport& report);

/// One line: a bar, the counts, the rate, the cost and the time left.
std::string progress_line(const JobReport& report);

std::string duration_text(double seconds);

}  // namespace tine::jobs
