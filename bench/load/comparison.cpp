#include "bench/load/comparison.hpp"

#include <cmath>
#include <map>

#include <fmt/format.h>

#include "bench/load/wording.hpp"
#include "protocols/json.hpp"
#include "tine/error.hpp"

namespace tine::load {
namespace {

/// Two runs of the same thing often differ by so much.
constexpr double least_change = 0.1;

struct Compared {
  const char* name;
  const char* title;
  const char* place;
  const char* per = nullptr;  ///< The count that it is divided by.
  bool more_is_better = false;
  double least_difference = 0;
};

constexpr auto compared_figures = std::to_array<Compared>({
    {"complete_turns_per_s", "Complete turns a second", "/complete_turns_per_s", nullptr, true},
    {"turn_ms.p50", "Turn at p50, ms", "/turn_ms/p50", nullptr, false, 2},
    {"turn_ms.p95", "Turn at p95, ms", "/turn_ms/p95", nullptr, false, 2},
    {"turn_ms.p99", "Turn at p99, ms", "/turn_ms/p99", nullptr, false, 2},
    {"first_token_ms.p50", "First token at p50, ms", "/first_token_ms/p50", nullptr, false, 2},
    {"queue_wait_ms.p95", "Queue wait at p95, ms", "/queue_wait_ms/p95", nullptr, false, 2},
    {"failed_share", "Share of turns that failed", "/failed_turns", "/turns"},
    {"partial_share", "Share that were partial", "/partial_turns", "/turns"},
    {"retries_per_turn", "Retries a turn", "/retries", "/turns"},
    {"model_calls_per_turn", "Model calls a turn", "/model_calls", "/turns"},
    {"failed_tool_share", "Share of tool calls that failed", "/failed_tool_calls", "/tool_calls"},
    {"input_tokens_per_turn", "Input tokens a turn", "/input_tokens", "/turns"},
    {"output_tokens_per_turn", "Output tokens a turn", "/output_tokens", "/turns"},
    {"cache_share", "Share read from cache", "/cache_share", nullptr, true},
    {"cost_per_turn", "Cost a turn", "/cost", "/turns"},
    {"cpu_ms_per_executor", "CPU an executor, ms", "/cpu_ms_per_executor"},
    {"peak_memory_mb", "Memory at peak, MB", "/peak_memory_mb", nullptr, false, 2},
});

Json figure_in(const Json& stage, const Compared& what) {
  const auto at = [&](const char* pointer) {
    const Json::json_pointer place(pointer);
    return stage.contains(place) && stage[place].is_number() ? stage[place] : Json();
  };
  Json value = at(what.place);
  if (what.per == nullptr || value.is_null()) return value;
  const Json count = at(what.per);
  return count.is_number() && count > 0 ? Json(value.get<double>() / count.get<double>()) : Json();
}

void add_figure(const Json& before, const Json& after, const Compared& what, Json& figures) {
  const Json was = figure_in(before, what);
  const Json is = figure_in(after, what);
  if (was.is_null() && is.is_null()) return;
  Json json{{"name", what.name}, {"title", what.title}, {"before", was},
            {"after", is},       {"change", nullptr},   {"verdict", nullptr}};
  if (!was.is_null() && !is.is_null()) {
    const double base = was;
    const double gain = is.get<double>() - base;
    if (base != 0) json["change"] = gain / base;
    const bool is_same = std::abs(gain) <= std::max(least_change * base, what.least_difference);
    json["verdict"] = is_same ? "same" : (gain > 0) == what.more_is_better ? "better" : "worse";
  }
  figures.push_back(std::move(json));
}

Json stage_pair(const Json& before, const Json& after) {
  Json figures = Json::array();
  for (const Compared& what : compared_figures) add_figure(before, after, what, figures);
  for (const auto& [tool, calls] : member(after, "tools").items()) {
    const std::string name = fmt::format("tools.{}.ms.p95", tool);
    const std::string title = tool + " at p95, ms";
    add_figure(member(member(before, "tools"), tool), calls,
               {name.c_str(), title.c_str(), "/ms/p95", nullptr, false, 2}, figures);
  }
  const std::string was = name_of(before);
  const std::string is = name_of(after);
  return {{"name", was == is ? is : fmt::format("{}, then {}", was, is)}, {"figures", figures}};
}

Json changed_settings(const Json& before, const Json& after) {
  std::map<std::string, std::array<Json, 2>> values;
  for (std::size_t side = 0; const Json* report : {&before, &after}) {
    const Table table = settings_table(*report);
    for (std::size_t row = 1; row < table.size(); ++row)
      values[table[row][0]].at(side) = table[row][1];
    ++side;
  }
  Json changed = Json::array();
  for (const auto& [name, pair] : values) {
    if (pair[0] != pair[1])
      changed.push_back({{"name", name}, {"before", pair[0]}, {"after", pair[1]}});
  }
  return changed;
}

Json rate_pairs(const Json& before, const Json& after) {
  Json pairs = Json::array();
  for (const Json& was : before["highest_rates"]) {
    for (const Json& is : after["highest_rates"]) {
      if (member(was, "forks") != member(is, "forks")) continue;
      pairs.push_back({{"forks", member(is, "forks")},
                       {"before", member(was, "complete_turns_per_s")},
                       {"after", member(is, "complete_turns_per_s")}});
    }
  }
  return pairs;
}

}  // namespace

void require_report(const Json& report, const std::string& name) {
  const Json& stages = member(report, "stages");
  const auto is_stage = [](const Json& stage) { return member(stage, "turns").is_number(); };
  if (!stages.is_array() || stages.empty() || !std::ranges::all_of(stages, is_stage) ||
      !member(report, "setup").is_object() || !member(report, "highest_rates").is_array()) {
    throw Exception(ErrorCode::bad_input,
                    name + " is not the report of a load test, as tine load --json prints it");
  }
}

Json compare_reports(const Json& before, const Json& after) {
  require_report(before, "the first");
  require_report(after, "the second");
  Json stages = Json::array();
  Json unmatched{{"before", Json::array()}, {"after", Json::array()}};
  std::vector<const Json*> left;
  for (const Json& stage : after["stages"]) left.push_back(&stage);
  for (const Json& stage : before["stages"]) {
    const auto same =
        std::ranges::find(left, name_of(stage), [](const Json* it) { return name_of(*it); });
    if (same == left.end()) {
      unmatched["before"].push_back(name_of(stage));
      continue;
    }
    stages.push_back(stage_pair(stage, **same));
    left.erase(same);
  }
  if (stages.empty() && left.size() == before["stages"].size()) {
    for (std::size_t at = 0; at < left.size(); ++at)
      stages.push_back(stage_pair(before["stages"][at], *left[at]));
    unmatched["before"].clear();
    left.clear();
  }
  for (const Json* stage : left) unmatched["after"].push_back(name_of(*stage));
  return {{"stages", stages},
          {"highest_rates", rate_pairs(before, after)},
          {"settings", changed_settings(before, after)},
          {"unmatched", unmatched}};
}

}  // namespace tine::load
