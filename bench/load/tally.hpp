#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "protocols/provider.hpp"

namespace tine::load {

/// Times to within 1%, in memory that does not grow with their number.
class Histogram {
 public:
  void add(std::chrono::nanoseconds time);
  void add(const Histogram& other);

  std::int64_t count() const { return count_; }
  /// In milliseconds; null if it is empty.
  Json percentile(double percent) const;
  Json to_json() const;

 private:
  std::vector<std::int64_t> buckets_;
  std::int64_t count_ = 0;
  double max_us_ = 0;
};

/// Errors by their code, each with the first message.
class Causes {
 public:
  void add(const Error& error);
  void add(const Causes& other);
  std::int64_t count() const;
  Json to_json() const;

 private:
  std::map<std::string, std::pair<std::int64_t, std::string>> causes_;
};

struct ToolTally {
  Histogram time;
  Causes failures;
};

using ToolTallies = std::map<std::string, ToolTally>;

/// What a stage, or a whole run, has counted.
struct Tally {
  void add_call(const ModelOutcome& outcome);
  void add(const Tally& other);
  std::int64_t turns() const { return complete_turns + partial_turns + failed_turns.count(); }
  Json to_json() const;

  std::int64_t complete_turns = 0;
  std::int64_t partial_turns = 0;
  std::int64_t turns_within_target = 0;
  std::int64_t executors = 0;
  std::int64_t lost_executors = 0;  ///< That a complete turn had planned, and never heard of.
  Causes failed_turns, failed_executors, retries;
  ToolTallies tools;  ///< Of a user's agent.
  Usage usage;
  std::int64_t planned_output_tokens = 0;  ///< Of the calls that succeeded.
  Histogram turn, partial_turn, call, first_token, queue_wait, slowest_executor_wait, start_lag;
  double wall_s = 0;
  /// Over which rates are taken. At an arrival rate it leaves out the wait for the last turns, but
  /// not the time by which turns fell behind.
  double paced_s = 0;
  double cpu_wait_s = 0;
  double cpu_s = 0;
};

}  // namespace tine::load
