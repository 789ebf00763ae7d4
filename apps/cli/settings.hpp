#pragma once

#include <string>
#include <utility>
#include <vector>

#include "server/settings.hpp"
#include "tine/cluster.hpp"
#include "tine/context.hpp"
#include "tine/limits.hpp"
#include "tine/memory.hpp"
#include "tine/providers.hpp"
#include "tine/telemetry.hpp"
#include "tine/web_search.hpp"

namespace tine::cli {

struct Settings {
  std::string data;
  std::string store;
  std::string provider = "rules";
  std::string model;
  std::string base_url;
  std::string fork_mode = "fresh";
  std::string mode;
  std::string currency = "USD";
  std::string destination;
  std::string log_level = "warning";
  int threads = 0;
  int tool_threads = 8;
  double curator_wait_s = 10;
  double trace_retention_days = 30;
  Limits limits;
  HttpSettings http;
  RequestSettings request;
  CacheSettings cache;
  AdmissionSettings admission;
  Prices prices;
  MemoryOptions memory;
  WebSearchOptions web;
  ContextOptions context;
  server::ServeLimits serve;
  ClusterOptions cluster;
  Fallback fallback;
  std::string key_command;
  bool detailed_events = false;
  TelemetryOptions telemetry;
};

using Assignments = std::vector<std::pair<std::string, std::string>>;

/// Applies the YAML file, the agent's own settings, the environment and `flags`, in that order,
/// over the defaults. Without a `file`, $TINE_CONFIG or the usual place is tried. Throws
/// `bad_setting`, naming the source.
Settings load_settings(const std::string& file, const Assignments& agents, const Assignments& flags,
                       const Limits& usual);

}  // namespace tine::cli
