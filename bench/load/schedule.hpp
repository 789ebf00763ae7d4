#pragma once

#include "bench/load/options.hpp"
#include "bench/load/stage.hpp"

namespace tine::load {

/// One stage for each width at each level of load, each bounded in count and time. Throws
/// `bad_setting`.
std::vector<Stage> stages_for(const Options& options, bool has_own_mock, bool mock_has_pace);

/// The most that they can ask of the server, retries aside.
Size size_of(const std::vector<Stage>& stages);

}  // namespace tine::load
