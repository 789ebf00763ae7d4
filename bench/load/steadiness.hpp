#pragma once

// Whether a stage's rate would last. All of it works on the report's JSON.

#include <vector>

#include "tine/json.hpp"

namespace tine::load {

/// Rate limits are counted by the minute, so a server may take more than it allows for that long.
inline constexpr double steady_s_elsewhere = 60;
/// The mock's limits are known, and its buckets hold one second's worth.
inline constexpr double steady_s_on_mock = 10;

/// The turns that ended in a part of a stage.
struct Stretch {
  double from_s = 0;
  double to_s = 0;
  double turns = 0;
  double complete_turns = 0;
  double complete_ms = 0;  ///< Their times, added up.
};

/// The whole stage, in parts of about `length_s`. Each turn that ended is in one.
std::vector<Stretch> stretches_of(const Json& stage, double length_s);

/// {"state", "message"}, where the state is held, missed, over_quota, too_short or slowing. One
/// that held also has "turns_per_s", and one that was too short "needed_s".
Json verdict_on(const Json& stage, const Json& setup);

/// For each width, the fastest stage whose "verdict" is that it held; null figures if none did.
/// "unconfirmed_stage" is the fastest that was too short to tell, if that was faster still.
Json highest_rates(const Json& stages);

}  // namespace tine::load
