#pragma once

#include "shop/market.hpp"
#include "tine/application.hpp"

namespace tine::shop {

Application application_over(const std::shared_ptr<const Markets>& markets,
                             const WebSearchOptions& web = {});

/// The text of prompts/shopping/system.yaml.
std::string_view prompt_file();

/// For work on sessions and memory, which needs the folder's vocabulary and none of its other data.
Application application_without_catalog(const std::filesystem::path& data_dir);

}  // namespace tine::shop
