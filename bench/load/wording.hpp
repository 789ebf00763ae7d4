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
/// Such as "complete within 400 ms".
std::string goal_of(const Json& setup);
/// Such as "5 forks, 16 at once".
std::string name_of(const Json& stage);

/// Of a stage or of the whole run.
Table totals_table(const Json& figures);
Table times_table(const Json& figures);
Table tools_table(const Json& figures);
Table causes_table(const Json& figures);

Table stages_table(const Json& report);
/// One column for each stage.
Table metrics_table(const Json& report);
/// The machine, the model and all that was set.
Table settings_table(const Json& report);

/// Of a comparison, and of one of its stages.
Table changed_settings_table(const Json& comparison);
Table changes_table(const Json& stage);

}  // namespace tine::load
