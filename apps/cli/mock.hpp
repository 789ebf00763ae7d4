#pragma once

#include "apps/cli/flags.hpp"
#include "bench/mock/server.hpp"

namespace tine::cli {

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

/// Those that differ from their defaults, as `tine mock` takes them.
std::vector<std::string> arguments_for(MockFlags mock);

/// Throws `bad_input` for flags that make no mock.
bench::MockOptions mock_options(const MockFlags& flags);

}  // namespace tine::cli
