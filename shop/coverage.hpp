#pragma once

// Which shops a search reached. "Not found" may be said only of those.

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "tine/turn.hpp"

namespace tine::shop {

struct LiveOffers;

/// In a search's result and in a fork's: {platform: {"code", "message"}}.
inline constexpr std::string_view unsearched_key = "could_not_search";

/// Adds to a search's result which sources answered and which failed. With no candidates its status
/// becomes "incomplete" if some shop failed, and "failed" if no other was searched.
void note_coverage(Json& result, const LiveOffers& live, std::span<const std::string> platforms);

/// False for the result of a search that reached no shop.
bool reached_a_shop(const Json& result);

/// Over several searches for one thing: a shop that answered any of them was searched.
class Coverage {
 public:
  void add(const Json& result);

  /// As under `unsearched_key`.
  const Json& unsearched() const { return unsearched_; }

 private:
  std::set<std::string> answered_;
  Json unsearched_ = Json::object();
};

/// One error for all of them.
Error unsearched_error(const Json& unsearched);

/// Whether some fork has a result that leaves out a shop.
bool misses_a_shop(std::span<const Fork> forks);

bool found_something(std::span<const Fork> forks);

}  // namespace tine::shop
