#include "bench/load/wording.hpp"

#include <cmath>
#include <set>

#include <fmt/format.h>

#include "protocols/json.hpp"

namespace tine::load {
namespace {

std::string percent(const Json& share) {
  return share.is_number() ? fmt::format("{:.1f}%", 100 * share.get<double>()) : "not reported";
}

std::string highest_rate_of(const Json& best, const Json& report) {
  const Json& target = report["setup"]["target_ms"];
  const std::string width =
      best["forks"].is_null() ? "" : " at " + figure(best["forks"]) + " forks";
  const std::string bar =
      "99% of turns complete" + (target.is_null() ? "" : " within " + figure(target) + " ms");
  if (best["stage"].is_null()) return fmt::format("No stage{} had {}.", width, bar);
  return fmt::format("Highest rate{} with {}: {} turns/s (stage {}).", width, bar,
                     figure(best["complete_turns_per_s"]), figure(best["stage"]));
}

}  // namespace

std::string figure(const Json& value) {
  if (!value.is_number()) return "-";
  const auto number = value.get<double>();
  if (std::abs(number) < 100 && number != std::trunc(number)) return fmt::format("{:.3g}", number);
  std::string digits = fmt::format("{:.0f}", number);
  for (auto at = std::ssize(digits) - 3; at > (number < 0 ? 1 : 0); at -= 3) digits.insert(at, ",");
  return digits;
}

std::string heading_of(const Json& report) {
  const Json& setup = report["setup"];
  std::string heading = fmt::format("Load test of {} against {}", text_member(setup, "workload"),
                                    text_member(setup, "server"));
  for (const Json& part : setup["turned_off"]) heading += ", no " + part.get<std::string>();
  return report["stages"].size() == 1 ? heading + ": " + name_of(report["stages"][0]) : heading;
}

std::string name_of(const Json& stage) {
  const std::string width = stage["forks"].is_null() ? "" : figure(stage["forks"]) + " forks, ";
  if (!stage["concurrency"].is_null()) return width + figure(stage["concurrency"]) + " at once";
  return width + (stage["rate"].is_null() ? "as recorded" : figure(stage["rate"]) + " a second");
}

Table totals_table(const Json& figures) {
  const auto say = [&](std::string_view text, std::initializer_list<const char*> names) {
    std::string line(text);
    for (const char* name : names) line.replace(line.find("{}"), 2, figure(figures[name]));
    return line;
  };
  Table table{
      {"Totals", ""},
      {"Turns", say("{} in {} s: {} complete, {} partial, {} failed",
                    {"turns", "wall_s", "complete_turns", "partial_turns", "failed_turns"})},
      {"Turns a second", say("{}, of them {} complete", {"turns_per_s", "complete_turns_per_s"})},
      {"Executors", say("{}: {} failed, {} lost; at most {} at once",
                        {"executors", "failed_executors", "lost_executors", "peak_executors"})},
      {"Model calls", say("{}, with {} retries", {"model_calls", "retries"})},
      {"Tokens a second", say("{} in, {} out", {"input_tokens_per_s", "output_tokens_per_s"})},
      {"Read from cache", percent(figures["cache_share"])},
      {"CPU", say("{} ms an executor, {} cores", {"cpu_ms_per_executor", "cpu_cores"})},
      {"Memory", say("{} MB idle, {} MB at peak, {} KB an executor",
                     {"idle_memory_mb", "peak_memory_mb", "memory_kb_per_executor"})}};
  if (!figures["cost"].is_null()) table.push_back({"Cost", figure(figures["cost"])});
  return table;
}

Table times_table(const Json& figures) {
  Table table{{"Milliseconds", "p50", "p95", "p99", "max"}};
  for (const auto& [title, name] :
       {std::pair{"Complete turn", "turn_ms"},
        {"Partial turn", "partial_turn_ms"},
        {"Model call", "call_ms"},
        {"First token", "first_token_ms"},
        {"Queue wait", "queue_wait_ms"},
        {"Wait for the slowest executor", "slowest_executor_wait_ms"}}) {
    const Json& times = figures[name];
    if (!times["max"].is_null())
      table.push_back({title, figure(times["p50"]), figure(times["p95"]), figure(times["p99"]),
                       figure(times["max"])});
  }
  return table;
}

Table causes_table(const Json& figures) {
  Table table{{"Cause", "Count", "For example"}};
  for (const auto& [title, name] : {std::pair{"Failed turn", "failed_turns"},
                                    {"Failed executor", "failed_executors"},
                                    {"Retry", "retries"}}) {
    for (const auto& [code, cause] : figures["causes"][name].items())
      table.push_back({fmt::format("{}: {}", title, code), figure(cause["count"]),
                       text_member(cause, "example")});
  }
  return table;
}

Table stages_table(const Json& report) {
  Table table{{"Stage", "Complete/s", "p50 ms", "p95 ms", "p99 ms", "Partial", "Failed", "Retries",
               "CPU ms/executor", "Peak MB"}};
  for (const Json& stage : report["stages"]) {
    const Json& times = stage["turn_ms"];
    table.push_back({fmt::format("{}. {}", table.size(), name_of(stage)),
                     figure(stage["complete_turns_per_s"]), figure(times["p50"]),
                     figure(times["p95"]), figure(times["p99"]), figure(stage["partial_turns"]),
                     figure(stage["failed_turns"]), figure(stage["retries"]),
                     figure(stage["cpu_ms_per_executor"]), figure(stage["peak_memory_mb"])});
  }
  return table;
}

Table metrics_table(const Json& report) {
  const Json& stages = report["stages"];
  Table table{{"Server's metric"}};
  for (std::size_t number = 1; number <= stages.size(); ++number)
    table[0].push_back(fmt::format("Stage {}", number));
  for (const char* kind : {"increase", "peak"}) {
    std::set<std::string> names;
    for (const Json& stage : stages) {
      for (const auto& [name, value] : member(stage["server_metrics"], kind).items()) {
        if (value != 0) names.insert(name);
      }
    }
    for (const std::string& name : names) {
      table.push_back({fmt::format("{} ({})", name, kind)});
      for (const Json& stage : stages)
        table.back().push_back(figure(member(member(stage["server_metrics"], kind), name)));
    }
  }
  return table;
}

std::vector<std::string> findings_of(const Json& report) {
  std::vector<std::string> findings;
  const bool has_stages = report["stages"].size() > 1;
  for (const Json& best : report["highest_rates"]) {
    if (report["stages"].size() > report["highest_rates"].size() ||
        !report["setup"]["target_ms"].is_null())
      findings.push_back(highest_rate_of(best, report));
  }
  for (const Json& found : report["bottlenecks"]) {
    findings.push_back(fmt::format("Bottleneck{}: {}",
                                   has_stages ? " in stage " + figure(found["stage"]) : "",
                                   text_member(found, "message")));
  }
  if (report["bottlenecks"].empty())
    findings.emplace_back(
        "No bottleneck was seen in Tine's limits, its CPU, the file limit or a mock.");
  for (const Json& note : report["notes"]) findings.push_back(note);
  for (const Json& check : report["requirements"]) {
    findings.push_back(fmt::format("{}: {} (the worst was {}).",
                                   check["met"] == true ? "Met" : "NOT MET",
                                   text_member(check, "require"), figure(check["worst"])));
  }
  return findings;
}

}  // namespace tine::load
