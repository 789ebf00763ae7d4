#pragma once

#include "bench/load/plan.hpp"
#include "protocols/provider.hpp"

namespace tine::load {

/// Runs on an event loop.
using CallObserver = std::function<void(const ModelOutcome& outcome, int planned_output_tokens)>;

/// Makes each call for real, asking for the planned number of tokens, and then hands the agent the
/// planned reply in place of the model's. Errors pass as they are.
std::shared_ptr<const Provider> shaped_provider(std::shared_ptr<const Provider> real,
                                                const Workload& workload, bool has_admission,
                                                CallObserver observe);

}  // namespace tine::load
