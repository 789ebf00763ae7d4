#pragma once

#include "shop/constraints/constraints.hpp"

namespace tine::shop {

/// In the planner's result: the changes that rest on the model's reading, as {"id", "keywords"?} or
/// {"dropped"}.
inline constexpr std::string_view assumed_key = "assumed";

/// The planner tool: applies the changes that the user's words may mean.
Json plan(const Pricing& pricing, const Json& arguments, Json& state, const ToolContext& context);

}  // namespace tine::shop
