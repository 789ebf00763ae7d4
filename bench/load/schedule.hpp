#pragma once

#include "bench/load/options.hpp"
#include "bench/load/stage.hpp"

namespace tine::load {

/// What decides the calls and forks of a turn.
enum class Shape {
  by_plan,      ///< The standard turn, a scenario or recorded traces.
  by_stand_in,  ///< A user's agent, which is made to fork as wide as the stage.
  by_model,     ///< A user's agent, as its model replies to `Options::say`.
};

/// One stage for each width at each level of load, each bounded in count and time. Throws
/// `bad_setting`.
std::vector<Stage> stages_for(const Options& options, bool has_own_mock, bool mock_has_pace,
                              Shape shape = Shape::by_plan);

/// The most that they can ask of the server, retries aside.
Size size_of(const std::vector<Stage>& stages);

}  // namespace tine::load
