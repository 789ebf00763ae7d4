#pragma once

// A row's outcome as it is stored, and as it stands in JSON Lines.

#include "tine/job.hpp"

namespace tine::jobs {

/// `row.key` and `row.demand` are not read: the key comes as JSON text.
std::string row_line(std::string_view key_json, const RowResult& row);

/// Without its demand.
RowResult row_from(std::string_view line);

/// The reverse of `usage_json`.
Usage usage_from(const Json& json);

}  // namespace tine::jobs
