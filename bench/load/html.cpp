#include <fmt/format.h>

#include "bench/load/plot.hpp"
#include "bench/load/report.hpp"
#include "bench/load/wording.hpp"

namespace tine::load {
namespace {

constexpr std::string_view head = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Tine load test</title><style>
:root { color-scheme: light dark }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 1040px; margin: 2em auto; padding: 0 1em }
h1 { font-size: 1.4em; overflow-wrap: anywhere } summary { cursor: pointer; margin: .4em 0 }
.plots { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 420px), 1fr)); gap: 1.2em 2em }
figure { margin: 0 } figcaption span { margin-left: .6em; white-space: nowrap }
svg text { fill: currentColor; font-size: 12px } .grid { stroke: #8884 }
polyline { fill: none; stroke: currentColor; stroke-width: 2 } circle { fill: currentColor }
.c0 { color: #2b7bd6 } .c1 { color: #d97a00 } .c2 { color: #d6336c }
.c3 { color: #2b9a66 } .c4 { color: #8b5cd6 } .c5 { color: #808080 }
.scroll { overflow-x: auto; margin: 1.4em 0 } table { border-collapse: collapse }
td, th { padding: .2em .8em; border-bottom: 1px solid #8884; text-align: right; font-variant-numeric: tabular-nums }
td:first-child, th:first-child, .text td:last-child, .text th:last-child { text-align: left }
</style>
)";

std::string tabulated(const Table& table, bool ends_in_text = false) {
  if (table.size() < 2) return "";
  std::string html = fmt::format(R"(<div class="scroll{}"><table>)", ends_in_text ? " text" : "");
  for (const auto& row : table) {
    html += "<tr>";
    for (const std::string& cell : row)
      html += fmt::format("<{0}>{1}</{0}>", &row == table.data() ? "th" : "td", escape_html(cell));
    html += "</tr>\n";
  }
  return html + "</table></div>\n";
}

std::string details_of(const Json& figures) {
  return tabulated(totals_table(figures), true) + tabulated(times_table(figures)) +
         tabulated(causes_table(figures), true);
}

/// Against the level of load, with a line for each width; against the width if the level is fixed.
Plot across_stages(const Json& report, std::string title, const std::vector<std::string>& figures) {
  const Json& stages = report["stages"];
  const std::size_t widths = report["highest_rates"].size();
  const bool by_width = widths == stages.size();
  const bool by_rate = stages[0]["concurrency"].is_null();
  const char* x = by_width ? "forks" : by_rate ? "rate" : "concurrency";
  Plot plot{std::move(title), by_width  ? "Forks"
                              : by_rate ? "Turns started a second"
                                        : "Turns at once"};
  for (const std::string& path : figures) {
    const Json::json_pointer place(path);
    const Json* before = nullptr;
    for (std::size_t position = 0; const Json& stage : stages) {
      if (before == nullptr || (!by_width && stage["forks"] != before->at("forks"))) {
        position = 0;
        plot.lines.push_back({!by_width && widths > 1 ? figure(stage["forks"]) + " forks"
                              : figures.size() > 1    ? place.back()
                                                      : ""});
      }
      if (position == plot.x_names.size()) plot.x_names.push_back(figure(stage[x]));
      if (stage[place].is_number()) plot.lines.back().points.emplace_back(position, stage[place]);
      ++position;
      before = &stage;
    }
  }
  return plot;
}

std::string stage_plots(const Json& report) {
  const std::size_t widths = report["highest_rates"].size();
  if (report["stages"].size() < 2) return "";
  const bool has_line_per_width = widths > 1 && widths < report["stages"].size();
  return draw(across_stages(report, "Complete turns a second", {"/complete_turns_per_s"})) +
         draw(has_line_per_width ? across_stages(report, "Turn time at p99, ms", {"/turn_ms/p99"})
                                 : across_stages(report, "Turn time, ms",
                                                 {"/turn_ms/p50", "/turn_ms/p95", "/turn_ms/p99"}));
}

std::string time_plots(const Json& report) {
  Line rate, executors, memory;
  double start_s = 0;
  for (const Json& stage : report["stages"]) {
    // Turns end in waves, so a rate needs more than one sample.
    const double window_s = std::max(stage["wall_s"].get<double>() / 40, 0.5);
    double last_s = 0;
    double last_turns = 0;
    for (const Json& sample : stage["timeline"]) {
      const double at_s = sample["at_s"];
      const double turns = sample["turns"];
      executors.points.emplace_back(start_s + at_s, sample["executors_in_flight"]);
      memory.points.emplace_back(start_s + at_s, sample["memory_mb"]);
      const bool is_only = last_s == 0 && at_s > 0 && &sample == &stage["timeline"].back();
      if (at_s - last_s < window_s && !is_only) continue;
      rate.points.emplace_back(start_s + at_s, (turns - last_turns) / (at_s - last_s));
      last_s = at_s;
      last_turns = turns;
    }
    start_s += stage["wall_s"].get<double>();
  }
  return draw({"Turns ended a second", "Seconds", {rate}}) +
         draw({"Executors in flight", "Seconds", {executors}}) +
         draw({"Memory, MB", "Seconds", {memory}});
}

std::string percentile_plot(const Json& report) {
  Plot plot{"Time of a complete turn over the whole run, ms", "Percentile", {{}}};
  for (const Json& point : report["turn_ms_percentiles"]) {
    if (point[1].is_number()) plot.lines[0].points.emplace_back(plot.x_names.size(), point[1]);
    plot.x_names.push_back(figure(point[0]));
  }
  return draw(plot);
}

}  // namespace

std::string as_html(const Json& report) {
  std::string html = fmt::format("{}<h1>{}</h1>\n<ul>", head, escape_html(heading_of(report)));
  for (const std::string& finding : findings_of(report))
    html += "<li>" + escape_html(finding) + "</li>\n";
  html += "</ul>\n";
  const bool has_stages = report["stages"].size() > 1;
  if (has_stages) html += tabulated(stages_table(report));
  html += R"(<div class="plots">)" + stage_plots(report) + percentile_plot(report) +
          time_plots(report) + "</div>\n";
  html += details_of(report) + tabulated(metrics_table(report));
  for (std::size_t number = 1; has_stages && number <= report["stages"].size(); ++number) {
    const Json& stage = report["stages"][number - 1];
    html += fmt::format("<details><summary>Stage {}: {}</summary>{}</details>\n", number,
                        escape_html(name_of(stage)), details_of(stage));
  }
  return html + "</html>\n";
}

}  // namespace tine::load
