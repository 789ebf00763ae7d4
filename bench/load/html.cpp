#include <fmt/format.h>

#include "bench/load/comparison.hpp"
#include "bench/load/findings.hpp"
#include "bench/load/plot.hpp"
#include "bench/load/report.hpp"
#include "bench/load/steadiness.hpp"
#include "bench/load/verdict.hpp"
#include "bench/load/wording.hpp"
#include "protocols/json.hpp"

namespace tine::load {
namespace {

constexpr std::string_view head = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Tine load test</title><style>
:root { color-scheme: light dark; --page: #f7f7f5; --card: #fff; --ink: #1c1e21; --faint: #62666d; --line: #e2e2de;
  --good: #17753f; --doubtful: #975a00; --bad: #bf2a2a }
@media (prefers-color-scheme: dark) { :root { --page: #141517; --card: #1d1f22; --ink: #e8e8e6; --faint: #9da1a8; --line: #32353a;
  --good: #5fcf8d; --doubtful: #e8b04f; --bad: #ff8a80 } }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 1080px; margin: 2.2em auto; padding: 0 1em; background: var(--page); color: var(--ink) }
h1 { font-size: 1.5em; letter-spacing: -.01em; overflow-wrap: anywhere } h2 { font-size: 1.1em; margin: 2em 0 .6em }
summary { cursor: pointer; padding: .3em 0 }
ul, figure, .scroll { background: var(--card); border: 1px solid var(--line); border-radius: 10px }
ul { padding: .7em 1.2em .7em 2.3em } li { padding: .2em 0; overflow-wrap: anywhere } li span { color: var(--ink) }
li:first-child { font-size: 1.15em; font-weight: 600 }
.plain { color: var(--faint) } .good { color: var(--good) } .doubtful { color: var(--doubtful) } .bad { color: var(--bad) }
.plots { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 420px), 1fr)); gap: 1em }
figure { margin: 0; padding: .8em 1em .4em } figcaption span { margin-left: .6em; white-space: nowrap; font-size: .9em }
svg text { fill: var(--faint); font-size: 12px } .grid { stroke: var(--line) }
.band0 { fill: #8881 } .band1 { fill: #8883 }
.level path { stroke: var(--bad); stroke-dasharray: 5 4 } .level text { fill: var(--bad); stroke: var(--card); stroke-width: 3; paint-order: stroke }
polyline { fill: none; stroke: currentColor; stroke-width: 2; stroke-linejoin: round } circle { fill: currentColor }
.c0 { color: #2b7bd6 } .c1 { color: #d97a00 } .c2 { color: #8b5cd6 }
.c3 { color: #2b9a66 } .c4 { color: #d6336c } .c5 { color: #808080 }
.scroll { overflow-x: auto; margin: 1em 0 } table { border-collapse: collapse; width: 100% }
td, th { padding: .35em .8em; text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap }
th { color: var(--faint); font-size: .87em; font-weight: 600 } td { border-top: 1px solid var(--line) } td[class] { font-weight: 600 }
td:first-child, th:first-child, .text td:last-child, .text th:last-child { text-align: left }
.text td:last-child { width: 100% } .text td:last-child:not([class]) { white-space: normal; min-width: 14em }
</style>
)";

std::string_view class_of_verdict(std::string_view word) {
  if (word == "held" || word == "better") return R"( class="good")";
  if (word == "missed" || word == "worse") return R"( class="bad")";
  return word == "too short" || word == "over quota" || word == "slowing" ? R"( class="doubtful")"
                                                                          : "";
}

std::string listed(const std::vector<Remark>& findings) {
  constexpr std::array tones{"plain", "good", "doubtful", "bad"};
  std::string html = "<ul>";
  for (const auto& [text, tone] : findings) {
    html += fmt::format("<li class=\"{}\"><span>{}</span></li>\n",
                        tones.at(static_cast<std::size_t>(tone)), escape_html(text));
  }
  return html + "</ul>\n";
}

std::string tabulated(const Table& table, bool ends_in_text = false) {
  if (table.size() < 2) return "";
  std::string html = fmt::format(R"(<div class="scroll{}"><table>)", ends_in_text ? " text" : "");
  for (const auto& row : table) {
    html += "<tr>";
    for (const std::string& cell : row) {
      html += fmt::format("<{0}{1}>{2}</{0}>", &row == table.data() ? "th" : "td",
                          &cell == &row.back() ? class_of_verdict(cell) : "", escape_html(cell));
    }
    html += "</tr>\n";
  }
  return html + "</table></div>\n";
}

std::string details_of(const Json& figures) {
  return tabulated(totals_table(figures), true) + tabulated(times_table(figures)) +
         tabulated(tools_table(figures)) + tabulated(causes_table(figures), true);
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

Plot with_target(Plot plot, const Json& report) {
  if (const Json& target = member(report["setup"], "target_ms"); target.is_number())
    plot.levels.push_back({"target: " + figure(target) + " ms", target});
  return plot;
}

/// Widths use up a limit at different rates, so it is drawn only if there is one.
Plot with_quota(Plot plot, const Json& report) {
  if (report["highest_rates"].size() != 1) return plot;
  if (const double allowed = number_at(report["stages"][0], "/quota_turns_per_s"); allowed > 0)
    plot.levels.push_back({"the rate limit allows " + figure(allowed), allowed});
  return plot;
}

std::string stage_plots(const Json& report) {
  const std::size_t widths = report["highest_rates"].size();
  if (report["stages"].size() < 2) return "";
  const bool has_line_per_width = widths > 1 && widths < report["stages"].size();
  const Plot times = has_line_per_width
                         ? across_stages(report, "Turn time at p99, ms", {"/turn_ms/p99"})
                         : across_stages(report, "Turn time, ms",
                                         {"/turn_ms/p50", "/turn_ms/p95", "/turn_ms/p99"});
  return draw(with_quota(
             across_stages(report, "Complete turns a second", {"/complete_turns_per_s"}), report)) +
         draw(with_target(times, report));
}

std::string time_plots(const Json& report) {
  Line rate{.has_dots = false}, time{.has_dots = false}, executors{.has_dots = false},
      memory{.has_dots = false};
  std::vector<Mark> bands;
  double start_s = 0;
  for (const Json& stage : report["stages"]) {
    if (report["stages"].size() > 1) bands.push_back({name_of(stage), start_s});
    double length_s = 0;
    for (const Json& sample : stage["timeline"]) {
      length_s = sample["at_s"];
      executors.points.emplace_back(start_s + length_s, sample["executors_in_flight"]);
      memory.points.emplace_back(start_s + length_s, sample["memory_mb"]);
    }
    // Turns end in waves, so a rate needs more than one sample. As steps, the area is their number.
    for (const Stretch& part : stretches_of(stage, std::max(length_s / 40, 0.5))) {
      for (const double at_s : {start_s + part.from_s, start_s + part.to_s}) {
        if (part.to_s > part.from_s)
          rate.points.emplace_back(at_s, part.turns / (part.to_s - part.from_s));
        if (part.complete_turns > 0)
          time.points.emplace_back(at_s, part.complete_ms / part.complete_turns);
      }
    }
    start_s += length_s;
  }
  const auto over_time = [&](std::string title, const Line& line) {
    return Plot{.title = std::move(title),
                .x_label = bands.empty() ? "Seconds" : "Seconds, with the stages' numbers above",
                .lines = {line},
                .bands = bands};
  };
  return draw(with_quota(over_time("Turns ended a second", rate), report)) +
         draw(with_target(over_time("Mean time of the turns that ended, ms", time), report)) +
         draw(over_time("Executors in flight", executors)) + draw(over_time("Memory, MB", memory));
}

std::string percentile_plot(const Json& report) {
  Plot plot{"Time of a complete turn over the whole run, ms", "Percentile", {{}}};
  for (const Json& point : report["turn_ms_percentiles"]) {
    if (point[1].is_number()) plot.lines[0].points.emplace_back(plot.x_names.size(), point[1]);
    plot.x_names.push_back(figure(point[0]));
  }
  return draw(with_target(plot, report));
}

std::string changes_of(const Json& comparison) {
  std::string html =
      listed(findings_of_comparison(comparison)) + tabulated(changed_settings_table(comparison));
  for (const Json& stage : comparison["stages"]) html += tabulated(changes_table(stage));
  return html;
}

}  // namespace

std::string as_html(const Json& report) {
  std::string html = fmt::format("{}<h1>{}</h1>\n{}", head, escape_html(heading_of(report)),
                                 listed(findings_of(report)));
  const bool has_stages = report["stages"].size() > 1;
  if (has_stages) html += tabulated(stages_table(report));
  html += R"(<div class="plots">)" + stage_plots(report) + time_plots(report) +
          percentile_plot(report) + "</div>\n";
  if (report.contains("comparison"))
    html += "<h2>Compared with the earlier report</h2>" + changes_of(report["comparison"]);
  html += "<h2>The whole run</h2>" + details_of(report) + tabulated(metrics_table(report));
  if (has_stages) html += "<h2>Each stage</h2>";
  for (std::size_t number = 1; has_stages && number <= report["stages"].size(); ++number) {
    const Json& stage = report["stages"][number - 1];
    html += fmt::format("<details><summary>Stage {}, {}: {}</summary>{}</details>\n", number,
                        escape_html(name_of(stage)),
                        escape_html(text_member(stage["verdict"], "message")), details_of(stage));
  }
  return html + "<h2>Settings</h2>" + tabulated(settings_table(report), true) + "</html>\n";
}

std::string comparison_as_html(const Json& comparison) {
  return fmt::format("{}<h1>Two load tests compared</h1>\n{}</html>\n", head,
                     changes_of(comparison));
}

}  // namespace tine::load
