#include "bench/load/schedule.hpp"

#include <charconv>
#include <cmath>

#include <fmt/format.h>

#include "protocols/text.hpp"

namespace tine::load {
namespace {

constexpr std::size_t max_stages = 200;
constexpr std::int64_t default_turns = 100;
constexpr std::int64_t default_executors = 20'000;
constexpr std::int64_t turns_with_duration = 1'000'000;
constexpr double default_duration_s = 300;
constexpr double least_rate = 0.001;
constexpr int most_turns_at_once = 100'000;

void require(bool holds, const std::string& message) {
  if (!holds) throw Exception(ErrorCode::bad_setting, message);
}

/// {0} if `text` is empty. With a `least` of 1, the numbers are whole.
std::vector<double> series(std::string_view flag, std::string_view text, double least,
                           double most) {
  if (text.empty()) return {0};
  const std::string problem =
      fmt::format("{} takes {}numbers from {} to {}, as 8, 1,4,16, 1..64 or 10..50+10, not \"{}\"",
                  flag, least == 1 ? "whole " : "", least, most, one_line(text));
  const auto number = [&](std::string_view digits) {
    double value = 0;
    const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), value).ptr;
    require(end == digits.data() + digits.size() && value >= least && value <= most &&
                (least != 1 || value == std::trunc(value)),
            problem);
    return value;
  };
  std::vector<double> values;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    const std::string_view part = trim(text.substr(start, end - start));
    start = end + 1;
    const std::size_t dots = part.find("..");
    values.push_back(number(part.substr(0, dots)));
    if (dots == std::string_view::npos) continue;
    const std::string_view rest = part.substr(dots + 2);
    const std::size_t plus = rest.find('+');
    const double last = number(rest.substr(0, plus));
    const double step = plus == std::string_view::npos ? 0 : number(rest.substr(plus + 1));
    require(last >= values.back(), problem);
    while (values.back() < last * (1 - 1e-9) && values.size() <= max_stages)
      values.push_back(std::min(step > 0 ? values.back() + step : values.back() * 2, last));
  }
  return values;
}

Workload workload_for(const Options& options, Shape shape) {
  if (shape != Shape::by_plan) {
    require(options.scenario.empty() && options.traces.empty(),
            "an agent has its own turns, and takes no --scenario or --traces");
    require(shape == Shape::by_stand_in || options.forks.empty(),
            "--forks has no effect here, since the agent decides whether it forks");
    Workload own = standard_workload();
    own.kind = Workload::Kind::own;
    own.requests = options.say;
    if (shape == Shape::by_model) own.turns = {TurnPlan()};
    return own;
  }
  require(options.scenario.empty() || options.traces.empty(),
          "give --scenario or --traces, not both");
  if (!options.traces.empty()) return read_recordings(options.traces);
  return options.scenario.empty() ? standard_workload() : read_scenario(options.scenario);
}

std::int64_t turns_for(const Stage& stage, const Options& options) {
  if (options.turns > 0) return options.turns;
  if (options.duration_s > 0 && stage.rate > 0)
    return std::clamp<std::int64_t>(std::llround(stage.rate * options.duration_s), 1,
                                    turns_with_duration);
  if (options.duration_s > 0 && stage.concurrency > 0) return turns_with_duration;
  if (stage.concurrency == 0 && stage.rate == 0) return std::ssize(stage.workload.turns);
  // Enough turns to keep each place busy for a while, and few of those that are very wide.
  const auto affordable =
      std::llround(default_executors / std::max(size_of(stage.workload).executors, 1.0));
  return std::max<std::int64_t>({std::min<std::int64_t>(default_turns, affordable),
                                 3L * stage.concurrency, std::llround(3 * stage.rate), 1});
}

}  // namespace

std::vector<Stage> stages_for(const Options& options, bool has_own_mock, bool mock_has_pace,
                              Shape shape) {
  const bool is_recorded =
      !options.traces.empty() && options.concurrency.empty() && options.rate.empty();
  require(options.concurrency.empty() || options.rate.empty(),
          "give --concurrency or --rate, not both");
  require(!options.poisson || !options.rate.empty(), "--poisson needs --rate");
  require(options.speed == 0 || is_recorded,
          "--speed needs --traces, with no --concurrency or --rate");
  const auto widths = series("--forks", options.forks, 1, max_executors_per_turn);
  const auto rates = series("--rate", options.rate, least_rate, most_turns_at_once);
  const bool needs_level = options.concurrency.empty() && options.rate.empty() && !is_recorded;
  const auto places =
      series("--concurrency", needs_level ? "1" : options.concurrency, 1, most_turns_at_once);
  require(widths.size() * rates.size() * places.size() <= max_stages,
          fmt::format("a run may have at most {} stages", max_stages));

  Workload workload = workload_for(options, shape);
  workload.keeps_pace = workload.kind == Workload::Kind::recorded && has_own_mock && !mock_has_pace;
  std::vector<Stage> stages;
  for (const double width : widths) {
    for (std::size_t level = 0; level < rates.size() * places.size(); ++level) {
      Stage stage{.workload = width > 0 ? with_width(workload, static_cast<int>(width)) : workload,
                  .forks = static_cast<int>(width),
                  .concurrency = static_cast<int>(places[level % places.size()]),
                  .rate = rates[level % rates.size()],
                  .duration_s = options.duration_s > 0 ? options.duration_s : default_duration_s};
      if (workload.kind == Workload::Kind::standard || shape == Shape::by_stand_in)
        stage.forks = static_cast<int>(size_of(stage.workload).executors);
      stage.turns = turns_for(stage, options);
      require(stage.turns >= stage.concurrency,
              fmt::format("--turns {} cannot keep {} turns running at once", stage.turns,
                          stage.concurrency));
      stage.is_counted = options.turns > 0 || options.duration_s == 0;
      // One round opens the connections. Another server's turns cost money, or are counted.
      const bool warms_up = has_own_mock && !options.no_cache_warmup && !is_recorded;
      const std::int64_t round =
          std::min<std::int64_t>(std::max(stage.concurrency, 1), stage.turns);
      stage.warmup_turns = options.warmup >= 0 ? options.warmup : (warms_up ? round : 0);
      stages.push_back(std::move(stage));
    }
  }
  return stages;
}

Size size_of(const std::vector<Stage>& stages) {
  Size total;
  for (const Stage& stage : stages)
    total.add(size_of(stage.workload), static_cast<double>(stage.turns + stage.warmup_turns));
  return total;
}

}  // namespace tine::load
