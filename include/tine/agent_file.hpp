#pragma once

#include <filesystem>

#include "tine/runtime.hpp"

namespace tine {

/// All that a `Runtime` takes. Either part may be changed first, say to add a tool of your own.
struct LoadedAgent {
  Application application;
  /// The file's limits, the log, and the file's model if it names one. The model's key comes from
  /// TINE_API_KEY, else from the provider's own variable.
  RuntimeOptions options;
};

/// Reads an agent's YAML file and connects to its MCP servers, so it runs the commands that the
/// file names. What it throws begins with the file and the line.
LoadedAgent load_agent(const std::filesystem::path& file, const Log& log = {});

}  // namespace tine
