#pragma once

// The report's figures as text, for the table and the page alike.

#include <string>
#include <vector>

#include "tine/json.hpp"

namespace tine::load {

/// Rows of cells; the first row heads the columns.
using Table = std::vector<std::vector<std::string>>;

/// To about three digits; "-" for null.
std::string figure(const Json& value);

std::string heading_of(const Json& report);
/// Such as "5 forks, 16 at once".
std::string name_of(const Json& stage);

/// Of a stage or of the whole run.
Table totals_table(const Json& figures);
Table times_table(const Json& figures);
Table causes_table(const Json& figures);

Table stages_table(const Json& report);
/// One column for each stage.
Table metrics_table(const Json& report);

/// The highest rates, the bottlenecks, the notes and the requirements, a sentence each.
std::vector<std::string> findings_of(const Json& report);

}  // namespace tine::load
