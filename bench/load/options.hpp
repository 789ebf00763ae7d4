#pragma once

#include <map>
#include <string>
#include <vector>

namespace tine::load {

/// What the user asked for. The first three are series: "8", "1,4,16", "1..64" (doubling) or
/// "10..50+10".
struct Options {
  std::string forks;
  std::string concurrency;
  std::string rate;
  std::string scenario;
  std::vector<std::string> traces;
  std::vector<std::string> servers;
  std::vector<std::string> say;  ///< Turns take these texts in turn.
  std::string requests;          ///< A file with more of them, one a line.
  std::vector<std::string> calls;
  double speed = 0;
  bool poisson = false;
  int turns = 0;
  double duration_s = 0;
  int warmup = -1;
  double target_ms = 0;
  double steady_s = 0;
  std::vector<std::string> requirements;
  std::vector<std::string> compared;  ///< Files with reports.
  std::string html;
  bool yes = false;
  bool no_admission = false;
  bool no_retries = false;
  bool no_cache_warmup = false;
  bool keep_traces = false;
  std::map<std::string, std::string> credentials;  ///< For the tools of a user's agent.
};

}  // namespace tine::load
