#pragma once

#include "shop/common.hpp"

namespace tine::shop {

/// wordings.yaml
const Json& wordings();

/// The pattern with that name there. Compiling one takes time, so it waits for its first use.
const Pattern& wording(std::string_view name);

}  // namespace tine::shop
