#pragma once

// Which shops a search reached. "Not found" may be said only of those.

#include <span>

#include "tine/turn.hpp"

namespace tine::shop {

/// In a search's result and in a fork's: {platform: {"code", "message"}}.
inline constexpr std::string_view unsearched_key = "could_not_search";

/// False for the result of a search that reached no shop.
bool reached_a_shop(const Json& result);

/// One error for all that is under `unsearched_key`.
Error unsearched_error(const Json& unsearched);

/// Whether some fork has a result that leaves out a shop.
bool misses_a_shop(std::span<const Fork> forks);

bool found_something(std::span<const Fork> forks);

}  // namespace tine::shop
