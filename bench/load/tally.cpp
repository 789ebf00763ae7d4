#include "bench/load/tally.hpp"

#include <cmath>
#include <system_error>

#include "protocols/findings.hpp"

namespace tine::load {
namespace {

constexpr double bucket_ratio = 1.01;

Json ratio(double part, double whole) {
  return whole > 0 ? Json(part / whole) : Json();
}

/// The file limit shows in sockets and in traces alike, each under its own code.
std::string cause_of(const Error& error) {
  const bool is_file_limit =
      error.message.find(std::generic_category().message(EMFILE)) != std::string::npos;
  return std::string(is_file_limit ? "file_limit" : to_string(error.code));
}

Json tools_json(const ToolTallies& tools) {
  Json each = Json::object();
  std::int64_t calls = 0;
  std::int64_t failed = 0;
  for (const auto& [name, tool] : tools) {
    calls += tool.time.count();
    failed += tool.failures.count();
    each[name] = {{"calls", tool.time.count()},
                  {"failed", tool.failures.count()},
                  {"ms", tool.time.to_json()},
                  {"causes", tool.failures.to_json()}};
  }
  return {{"tools", each}, {"tool_calls", calls}, {"failed_tool_calls", failed}};
}

}  // namespace

void Histogram::add(std::chrono::nanoseconds time) {
  const double us = std::chrono::duration<double, std::micro>(time).count();
  const auto bucket =
      us < 1 ? 0 : 1 + static_cast<std::size_t>(std::log(us) / std::log(bucket_ratio));
  if (bucket >= buckets_.size()) buckets_.resize(bucket + 1);
  ++buckets_[bucket];
  ++count_;
  max_us_ = std::max(max_us_, us);
}

void Histogram::add(const Histogram& other) {
  buckets_.resize(std::max(buckets_.size(), other.buckets_.size()));
  for (std::size_t at = 0; at < other.buckets_.size(); ++at) buckets_[at] += other.buckets_[at];
  count_ += other.count_;
  max_us_ = std::max(max_us_, other.max_us_);
}

Json Histogram::percentile(double percent) const {
  const double rank = std::max(1.0, static_cast<double>(count_) * percent / 100);
  std::int64_t seen = 0;
  for (std::size_t at = 0; at < buckets_.size(); ++at) {
    seen += buckets_[at];
    if (static_cast<double>(seen) < rank) continue;
    return at == 0 ? 0 : std::round(std::min(std::pow(bucket_ratio, at), max_us_)) / 1000;
  }
  return nullptr;
}

Json Histogram::to_json() const {
  return {{"p50", percentile(50)},
          {"p95", percentile(95)},
          {"p99", percentile(99)},
          {"max", percentile(100)}};
}

void Causes::add(const Error& error) {
  ++causes_.try_emplace(cause_of(error), 0, error.message).first->second.first;
}

void Causes::add(const Causes& other) {
  for (const auto& [code, cause] : other.causes_)
    causes_.try_emplace(code, 0, cause.second).first->second.first += cause.first;
}

std::int64_t Causes::count() const {
  std::int64_t count = 0;
  for (const auto& [code, cause] : causes_) count += cause.first;
  return count;
}

Json Causes::to_json() const {
  Json json = Json::object();
  for (const auto& [code, cause] : causes_)
    json[code] = {{"count", cause.first}, {"example", cause.second}};
  return json;
}

void Tally::add_call(const ModelOutcome& outcome) {
  using std::chrono::microseconds;
  usage += outcome.usage;
  for (const FailedAttempt& attempt : outcome.retried) retries.add(attempt.error);
  call.add(microseconds(outcome.total_us));
  queue_wait.add(microseconds(outcome.queued_us));
  if (outcome.first_token_us > 0) first_token.add(microseconds(outcome.first_token_us));
}

void Tally::add(const Tally& other) {
  for (const auto count :
       {&Tally::complete_turns, &Tally::partial_turns, &Tally::turns_within_target,
        &Tally::executors, &Tally::lost_executors, &Tally::planned_output_tokens})
    this->*count += other.*count;
  for (const auto causes : {&Tally::failed_turns, &Tally::failed_executors, &Tally::retries})
    (this->*causes).add(other.*causes);
  for (const auto times : {&Tally::turn, &Tally::partial_turn, &Tally::call, &Tally::first_token,
                           &Tally::queue_wait, &Tally::slowest_executor_wait, &Tally::start_lag})
    (this->*times).add(other.*times);
  for (const auto& [name, tool] : other.tools) {
    tools[name].time.add(tool.time);
    tools[name].failures.add(tool.failures);
  }
  usage += other.usage;
  wall_s += other.wall_s;
  paced_s += other.paced_s;
  cpu_wait_s += other.cpu_wait_s;
  cpu_s += other.cpu_s;
}

Json Tally::to_json() const {
  const auto per_second = [this](std::int64_t count) {
    return ratio(static_cast<double>(count), paced_s);
  };
  const bool counts_cache = usage.uncounted_calls + usage.uncounted_cache_calls < usage.model_calls;
  Json json = Json::object();
  json["turns"] = turns();
  json["complete_turns"] = complete_turns;
  json["partial_turns"] = partial_turns;
  json["failed_turns"] = failed_turns.count();
  json["turns_within_target"] = turns_within_target;
  json["executors"] = executors;
  json["failed_executors"] = failed_executors.count();
  json["lost_executors"] = lost_executors;
  json["model_calls"] = usage.model_calls;
  json["uncounted_calls"] = usage.uncounted_calls;
  json["retries"] = retries.count();
  json["causes"]["failed_turns"] = failed_turns.to_json();
  json["causes"]["failed_executors"] = failed_executors.to_json();
  json["causes"]["retries"] = retries.to_json();
  json.update(tools_json(tools));
  json["wall_s"] = wall_s;
  json["turns_per_s"] = per_second(turns());
  json["complete_turns_per_s"] = per_second(complete_turns);
  json["turn_ms"] = turn.to_json();
  json["partial_turn_ms"] = partial_turn.to_json();
  json["call_ms"] = call.to_json();
  json["first_token_ms"] = first_token.to_json();
  json["queue_wait_ms"] = queue_wait.to_json();
  json["slowest_executor_wait_ms"] = slowest_executor_wait.to_json();
  json["start_lag_ms"] = start_lag.to_json();
  json["input_tokens"] = usage.input_tokens;
  json["cached_tokens"] = usage.cached_tokens;
  json["output_tokens"] = usage.output_tokens;
  json["planned_output_tokens"] = planned_output_tokens;
  json["input_tokens_per_s"] = per_second(usage.input_tokens);
  json["output_tokens_per_s"] = per_second(usage.output_tokens);
  json["cache_share"] = ratio(static_cast<double>(usage.cached_tokens),
                              counts_cache ? static_cast<double>(usage.input_tokens) : 0);
  json["cost"] = usage.cost ? Json(*usage.cost) : Json();
  json["cpu_s"] = cpu_s;
  json["cpu_cores"] = ratio(cpu_s, wall_s);
  json["cpu_wait_cores"] = ratio(cpu_wait_s, wall_s);
  json["cpu_ms_per_executor"] = ratio(1000 * cpu_s, static_cast<double>(executors));
  return json;
}

}  // namespace tine::load
