#include "bench/load/report.hpp"

#include <fmt/format.h>

#include "bench/load/steadiness.hpp"
#include "bench/mock/server.hpp"
#include "protocols/json.hpp"

namespace tine::load {
namespace {

constexpr int report_version = 1;

int widest_fork(const AgentPlan& agent) {
  int widest = 0;
  for (const CallPlan& call : agent.calls) {
    int width = 0;
    for (const AgentPlan& group : call.forks) {
      width += group.count;
      widest = std::max({widest, width, widest_fork(group)});
    }
  }
  return widest;
}

Json if_set(double value) {
  return value > 0 ? Json(value) : Json();
}

Json stage_json(const Stage& stage, const StageResult& result, double idle_megabytes) {
  Json json = result.tally.to_json();
  json["forks"] = stage.forks > 0 ? Json(stage.forks) : Json();
  json["concurrency"] = stage.concurrency > 0 ? Json(stage.concurrency) : Json();
  json["rate"] = if_set(stage.rate);
  json["offered_turns_per_s"] = if_set(result.offered_turns_per_s);
  json["loaded_s"] = result.loaded_s;
  json["quota_turns_per_s"] = if_set(result.quota_turns_per_s);
  int widest = 0;
  for (const TurnPlan& turn : stage.workload.turns)
    widest = std::max(widest, widest_fork(turn.main));
  json["widest_fork"] = result.was_served ? 0 : widest;
  json["warmup_turns"] = stage.warmup_turns;
  json["unfinished_turns"] = result.unfinished_turns;
  json["peak_executors"] = result.peak_executors;
  json["idle_memory_mb"] = idle_megabytes;
  json["peak_memory_mb"] = result.peak_megabytes;
  const double grown_kb = 1024 * (result.peak_megabytes - idle_megabytes);
  json["memory_kb_per_executor"] = result.peak_executors > 0
                                       ? Json(grown_kb / static_cast<double>(result.peak_executors))
                                       : Json();
  const Json& mock_cpu_s =
      member(member(result.server_metrics, "increase"), bench::mock_cpu_metric);
  json["mock_cpu_cores"] = mock_cpu_s.is_number() && result.tally.wall_s > 0
                               ? Json(mock_cpu_s.get<double>() / result.tally.wall_s)
                               : Json();
  if (result.was_served) json["cpu_ms_per_executor"] = json["memory_kb_per_executor"] = nullptr;
  return json;
}

Json percentiles_of(const Histogram& times) {
  Json curve = Json::array();
  for (const double percent : {1., 10., 25., 50., 75., 90., 95., 98., 99., 99.5, 99.9})
    curve.push_back({percent, times.percentile(percent)});
  return curve;
}

}  // namespace

Report::Report(const std::vector<std::string>& requirements) {
  const Json example = stage_json({}, {}, 0);
  for (const std::string& text : requirements) requirements_.emplace_back(text, example);
}

void Report::add(const Stage& stage, const StageResult& result) {
  // What an earlier stage left with the allocator is used again, so it is no part of being idle.
  if (stages_.empty()) idle_megabytes_ = result.idle_megabytes;
  Json json = stage_json(stage, result, idle_megabytes_);
  json["server_metrics"] = result.server_metrics;
  json["timeline"] = Json::array();
  for (const auto& [at_s, turns, executors, megabytes, complete_turns, complete_ms] :
       result.samples)
    json["timeline"].push_back({{"at_s", at_s},
                                {"turns", turns},
                                {"complete_turns", complete_turns},
                                {"complete_ms", complete_ms},
                                {"executors_in_flight", executors},
                                {"memory_mb", megabytes}});
  if (stages_.empty()) notes_ = stage.workload.notes;
  if (stages_.empty() && stage.workload.kind == Workload::Kind::own &&
      result.tally.usage.cached_tokens > 0 &&
      result.tally.turns() > std::ssize(stage.workload.requests))
    notes_.emplace_back(
        "Requests were repeated, so the cache served more than it would in real use.");
  stages_.push_back(std::move(json));
  total_.add(result.tally);
  if (result.gave_up) {
    notes_.push_back("Stopped early, because no call succeeded.");
  } else if (result.unfinished_turns > 0) {
    notes_.push_back(fmt::format("Interrupted; turns left unfinished and uncounted: {}.",
                                 result.unfinished_turns));
  } else if (result.tally.turns() < stage.turns && stage.is_counted) {
    notes_.push_back(
        fmt::format("Stage {} ended after {} of its {} turns; --duration-s allows {} s.",
                    stages_.size(), result.tally.turns(), stage.turns, stage.duration_s));
  }
}

Json Report::finish(const Json& setup) const {
  Json report = total_.to_json();
  report["version"] = report_version;
  report["setup"] = setup;
  report["turn_ms_percentiles"] = percentiles_of(total_.turn);
  report["stages"] = stages_;
  report["bottlenecks"] = Json::array();
  const Json* largest = nullptr;
  for (std::size_t number = 1; Json& stage : report["stages"]) {
    stage["verdict"] = verdict_on(stage, setup);
    for (Json found : find_bottlenecks(stage, setup)) {
      found["stage"] = number;
      report["bottlenecks"].push_back(std::move(found));
    }
    if (largest == nullptr || stage["peak_executors"] > largest->at("peak_executors"))
      largest = &stage;
    ++number;
  }
  for (const char* figure :
       {"peak_executors", "idle_memory_mb", "peak_memory_mb", "memory_kb_per_executor"})
    report[figure] = largest != nullptr ? largest->at(figure) : Json();
  if (setup.contains("servers")) report["cpu_ms_per_executor"] = nullptr;
  report["highest_rates"] = highest_rates(report["stages"]);
  report["notes"] = notes_;
  const Usage& usage = total_.usage;
  if (usage.uncounted_calls == 0 && total_.complete_turns > 0 &&
      10 * usage.output_tokens < 8 * total_.planned_output_tokens) {
    report["notes"].push_back(fmt::format(
        "The model wrote {} of the {} output tokens that were planned, so decoding is "
        "under-tested. If the server takes it, pass --set 'request.extra={{\"ignore_eos\":true}}'.",
        usage.output_tokens, total_.planned_output_tokens));
  }
  if (!requirements_.empty() && total_.complete_turns < total_.turns()) {
    report["notes"].push_back(
        fmt::format("turn_ms covers only the {} complete turns of {}. To bound the rest, require "
                    "'failed_turns<=N' and 'partial_turns<=N'.",
                    total_.complete_turns, total_.turns()));
  }
  Json checks = Json::array();
  for (const Requirement& requirement : requirements_) checks.push_back(requirement.check(report));
  report["requirements"] = std::move(checks);
  return report;
}

}  // namespace tine::load
