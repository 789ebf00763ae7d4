#pragma once

#include "actors/simulation/simulation.hpp"

namespace tine::shop {

/// The shopping agent on a few made-up items, played by the offline rules.
simulation::Subject simulated_shop();

}  // namespace tine::shop
