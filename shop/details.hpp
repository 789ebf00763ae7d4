#pragma once

#include "shop/tools.hpp"

namespace tine::shop {

/// The item_details tool: {"items": [{"id", "title", "description"?, "attributes"?,
/// "weight_kg"?}]}. An unknown id gets an "error" of its own, unless all are unknown: then it
/// throws.
Json item_details(const Market& market, const Json& arguments, const ToolContext& context);

}  // namespace tine::shop
