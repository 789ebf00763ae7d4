#include "bench/load/wording.hpp"

#include <cmath>
#include <set>

#include <fmt/format.h>

#include "protocols/json.hpp"
#include "protocols/text.hpp"

namespace tine::load {
namespace {

std::string percent(const Json& share) {
  return share.is_number() ? fmt::format("{:.1f}%", 100 * share.get<double>()) : "not reported";
}

std::string setting_text(const Json& value) {
  if (value.is_string()) return value;
  if (value.is_boolean()) return value == true ? "yes" : "no";
  if (value.is_number()) return fmt::to_string(value.get<double>());
  if (!value.is_array()) return value.is_null() ? "-" : dump_json(value);
  std::string text;
  for (const Json& part : value) text.append(text.empty() ? "" : " ") += setting_text(part);
  return text;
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

std::string goal_of(const Json& setup) {
  const Json& target = member(setup, "target_ms");
  return target.is_null() ? "complete" : "complete within " + figure(target) + " ms";
}

std::string name_of(const Json& stage) {
  const auto part = [&](std::string_view name, const char* unit) {
    return member(stage, name).is_null() ? "" : figure(member(stage, name)) + unit;
  };
  const std::string level = part("concurrency", " at once") + part("rate", " a second");
  return part("forks", " forks, ") + (level.empty() ? "as recorded" : level);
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
      {"Model calls", say("{}; retries: {}", {"model_calls", "retries"})},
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

Table tools_table(const Json& figures) {
  Table table{{"Tool", "Calls", "Failed", "p50 ms", "p95 ms", "p99 ms", "max ms"}};
  for (const auto& [name, tool] : figures["tools"].items()) {
    const Json& times = tool["ms"];
    table.push_back({name, figure(tool["calls"]), figure(tool["failed"]), figure(times["p50"]),
                     figure(times["p95"]), figure(times["p99"]), figure(times["max"])});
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
               "CPU ms/executor", "Peak MB", "Verdict"}};
  for (const Json& stage : report["stages"]) {
    const Json& times = stage["turn_ms"];
    table.push_back({fmt::format("{}. {}", table.size(), name_of(stage)),
                     figure(stage["complete_turns_per_s"]), figure(times["p50"]),
                     figure(times["p95"]), figure(times["p99"]), figure(stage["partial_turns"]),
                     figure(stage["failed_turns"]), figure(stage["retries"]),
                     figure(stage["cpu_ms_per_executor"]), figure(stage["peak_memory_mb"]),
                     replace_all(text_member(stage["verdict"], "state"), "_", " ")});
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

Table settings_table(const Json& report) {
  const Json& setup = report["setup"];
  Table table{{"Setting", "Value"}};
  const auto add = [&](const std::string& title, const Json& value) {
    if (const std::string text = setting_text(value); !value.is_null() && !text.empty())
      table.push_back({title, text});
  };
  for (const auto& [title, name] : {std::pair{"Workload", "workload"},
                                    {"Server", "server"},
                                    {"The mock's flags", "mock_flags"},
                                    {"Provider", "provider"},
                                    {"Model", "model"},
                                    {"Turned off", "turned_off"}})
    add(title, member(setup, name));
  if (member(setup, "requests") > 0) add("Different requests", setup["requests"]);
  for (const auto& [name, value] : member(setup, "settings").items()) add(name, value);
  for (const auto& [title, name] : {std::pair{"Seconds to confirm a rate", "steady_s"},
                                    {"Event loops for turns", "threads"},
                                    {"Cores", "cores"},
                                    {"Limit on open files", "file_limit"},
                                    {"Tine", "tine_version"}})
    add(title, member(setup, name));
  return table;
}

Table changed_settings_table(const Json& comparison) {
  Table table{{"Setting", "Before", "After"}};
  for (const Json& setting : comparison["settings"])
    table.push_back(
        {setting["name"], setting_text(setting["before"]), setting_text(setting["after"])});
  return table;
}

Table changes_table(const Json& stage) {
  Table table{{stage["name"], "Before", "After", "Change", ""}};
  for (const Json& row : stage["figures"]) {
    if (row["before"] == 0 && row["after"] == 0) continue;
    const Json& change = row["change"];
    table.push_back(
        {row["title"], figure(row["before"]), figure(row["after"]),
         change.is_null() ? "-" : fmt::format("{:+}%", std::llround(100 * change.get<double>())),
         row["verdict"] == "same" ? "" : text_member(row, "verdict")});
  }
  return table;
}

}  // namespace tine::load
