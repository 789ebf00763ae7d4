#pragma once

// Link with tine::files.

#include "tine/job.hpp"
#include "tine/log.hpp"

namespace tine {

/// The rows of a CSV file with a header, of JSON Lines, or of a JSON array. An empty `encoding` is
/// found out. It and the rows' `read` throw `bad_input`, naming the file.
Rows rows_in_file(const std::filesystem::path& file, const std::string& encoding = "",
                  const Log& log = {});

}  // namespace tine
