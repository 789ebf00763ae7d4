#pragma once

// A whole load test, from its options to the report's JSON. These block, and throw `bad_setting`.

#include "bench/load/options.hpp"
#include "bench/load/stage.hpp"

namespace tine::load {

/// `setup` says what the options and the rig do not: the workload, the server, and under "settings"
/// whatever else shaped the run. `on_stage` is told each stage's number, from 1, as it begins.
Json run_stages(const Options& options, const std::vector<Stage>& stages, Rig rig, Json setup,
                const std::function<void(std::size_t number)>& on_stage = {});

/// Sends the texts of `options.say`, in turn, to a new runtime for each stage. Its model decides
/// what happens. The report times its calls and its tools.
Json run_on_agent(const Options& options, const Application& application,
                  const RuntimeOptions& runtime_options, const std::stop_token& stop = {});

/// The same on a runtime that exists, and that keeps the sessions. The report has no times for
/// single calls or tools.
Json run_on_runtime(const Options& options, Runtime& runtime, const std::stop_token& stop = {});

}  // namespace tine::load
