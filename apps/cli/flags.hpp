#pragma once

// The flags of `mock` and `load` as data: `load` passes the mock's on to another process.

#include <string>
#include <variant>
#include <vector>

#include "bench/load/options.hpp"

namespace tine::cli {

struct Flag {
  std::string name;
  std::variant<bool*, int*, double*, std::string*, std::vector<std::string>*> field;
  std::string type;  ///< Of its value, for the help.
  std::string purpose;
  double least = 0;
  double most = 2e9;
};

struct MockFlags {
  double delay_ms = 0;
  double reply_ms = 0;
  double chunk_ms = 0;
  double tokens_per_s = 0;
  std::string cache;
  double rpm = 0;
  double tpm = 0;
  int concurrency = 0;
  int seed = 1;
  double throttled = 0;
  double failed = 0;
  double stalled = 0;
  double cut = 0;
  double slow = 0;
  double slow_ms = 1000;
  std::string plays;
  std::string quota = "told";

  bool sets_pace() const { return delay_ms + reply_ms + chunk_ms + tokens_per_s > 0; }
};

std::vector<Flag> flags_of(MockFlags& mock, const std::string& concurrency_flag = "--concurrency");
std::vector<Flag> flags_of(load::Options& load);

/// Those that differ from their defaults, as `tine mock` takes them.
std::vector<std::string> arguments_for(MockFlags mock);

}  // namespace tine::cli
