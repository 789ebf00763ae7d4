#pragma once

#include <filesystem>
#include <vector>

#include "tine/documents.hpp"

namespace tine::tools {

/// Numbered from 1, through the files in the order of their names. Throws `bad_setting`.
std::vector<Passage> read_passages(const std::vector<std::filesystem::path>& paths);

}  // namespace tine::tools
