#pragma once

#include <functional>
#include <stop_token>

#include "bench/load/plan.hpp"
#include "bench/load/served_turns.hpp"
#include "bench/load/stand_in.hpp"
#include "bench/load/tally.hpp"
#include "net/http_client.hpp"
#include "tine/runtime.hpp"

namespace tine::load {

/// One level of load. With neither a concurrency nor a rate, turns start when they were recorded.
struct Stage {
  Workload workload;
  int forks = 0;  ///< 0: as the workload has them.
  int concurrency = 0;
  double rate = 0;  ///< Turns a second.
  std::int64_t turns = 0;
  double duration_s = 0;   ///< No turn starts after it.
  bool is_counted = true;  ///< False if it is meant to end by its duration.
  std::int64_t warmup_turns = 0;
};

struct Sample {
  double at_s = 0;
  std::int64_t turns = 0;
  std::int64_t executors_in_flight = 0;  ///< The most since the sample before.
  double megabytes = 0;
  std::int64_t complete_turns = 0;
  double complete_ms = 0;  ///< Their times, added up.
};

/// A server's limits for a minute. 0: none is known.
struct RateLimit {
  double requests = 0;
  double input_tokens = 0;
  bool counts_cached_tokens = true;
};

/// What all the stages of a run share.
struct Rig {
  std::function<RuntimeOptions()> make_options;  ///< Each stage gets a new runtime and provider.
  const Application* application = nullptr;      ///< A user's, in place of the workload's.
  const StandIn* stand_in = nullptr;             ///< Plays it, in place of the model.
  Runtime* runtime = nullptr;                    ///< If set, all the stages run on it.
  std::optional<net::Url> server;                ///< Whose metrics are read.
  RateLimit rate_limit;                          ///< Until the server tells its own.
  net::HttpOptions http;
  Servers served;  ///< With any, the turns run there and not in this process.
  bool has_admission = true;
  bool keeps_traces = false;
  bool poisson = false;
  double speed = 1;
  double target_ms = 0;
  std::uint64_t seed = 1;
  std::stop_token stop;
  Credentials credentials;
  /// About once a second.
  std::function<void(const Sample& now, const Tally& so_far, std::int64_t turns_in_flight,
                     bool is_warming_up)>
      on_progress;
};

struct StageResult {
  Tally tally;
  std::int64_t unfinished_turns = 0;  ///< When the run was interrupted.
  std::optional<Error> gave_up;       ///< Why no call could succeed.
  std::int64_t peak_executors = 0;
  double offered_turns_per_s = 0;  ///< At an arrival rate, as chance had it.
  double loaded_s = 0;             ///< For how long turns were started.
  double quota_turns_per_s = 0;    ///< That the known rate limits allow. 0: none is known.
  double idle_megabytes = 0;
  double peak_megabytes = 0;
  std::vector<Sample> samples;
  Json server_metrics;
  bool was_served = false;
};

StageResult run_stage(const Stage& stage, const Rig& rig);

}  // namespace tine::load
