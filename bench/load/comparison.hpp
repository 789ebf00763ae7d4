#pragma once

#include <string>

#include "tine/json.hpp"

namespace tine::load {

/// Throws `bad_input`, calling it `name`, unless it is a load test's report.
void require_report(const Json& report, const std::string& name);

/// What changed between two reports:
/// - "stages": those with the same load, or else as many in order, each with its "name" and
/// "figures".
///   A figure has "before", "after", its "change" as a share, and a "verdict": better, worse or
///   same.
/// - "highest_rates": for each width, "before" and "after".
/// - "settings": those that differ. "unmatched": the stages that only one report has.
/// Throws `bad_input` if either is no report.
Json compare_reports(const Json& before, const Json& after);

std::string comparison_as_table(const Json& comparison);
std::string comparison_as_html(const Json& comparison);

}  // namespace tine::load
