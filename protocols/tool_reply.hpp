#pragma once

#include "tine/tool.hpp"

namespace tine {

inline bool is_runnable(const Tool& tool) {
  return tool.run || tool.run_async;
}

/// Calls `run` or `run_async` outside a runtime, and throws the call's error.
Json run_and_wait(const Tool& tool, const Json& arguments, const ToolContext& context);

}  // namespace tine
