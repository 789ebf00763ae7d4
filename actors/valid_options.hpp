#pragma once

#include "prompts/budget.hpp"
#include "protocols/limits.hpp"
#include "protocols/provider.hpp"
#include "tine/runtime.hpp"

namespace tine {

/// By default there is one, so that a program's listeners need no locks among themselves.
inline int turn_loops(const RuntimeOptions& options) {
  return std::max(options.threads, 1);
}

/// Throws `bad_setting`.
inline RuntimeOptions valid_options(RuntimeOptions options) {
  if (!options.provider || !options.clock) {
    throw Exception(ErrorCode::bad_setting, "the runtime needs a provider and a clock");
  }
  require_between("threads", options.threads, 0, 256);
  require_between("tool_threads", options.tool_threads, 1, 1024);
  require_between("trace_retention_days", options.trace_retention_days, 0, 36'500);
  for (const auto& provider : {options.provider, options.executor_provider}) {
    if (!provider) continue;
    if (options.limits.turn_cost > 0 && !provider->has_prices())
      throw Exception(ErrorCode::bad_setting, "limits.turn_cost needs a provider with prices");
    provider->fit(options.limits, options.context);
  }
  prompts::validate(options.context);
  return options;
}

}  // namespace tine
