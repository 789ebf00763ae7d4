#include "bench/load/steadiness.hpp"

#include <cmath>

#include <fmt/format.h>

#include "bench/load/verdict.hpp"
#include "bench/load/wording.hpp"
#include "protocols/json.hpp"

namespace tine::load {
namespace {

constexpr double least_steady_turns = 30;
/// A stage lasts so many times as long as a turn, so that filling up is a small part of it.
constexpr double least_turn_lengths = 10;
constexpr double most_rise = 0.1;
constexpr double least_rise_ms = 5;
/// Timers and the draws of --poisson end a stage a little early.
constexpr double nearly = 0.95;

Stretch stretch_between(const Json& earlier, const Json& later) {
  const auto gain = [&](const char* name) {
    return number_at(later, name) - number_at(earlier, name);
  };
  return {number_at(earlier, "/at_s"), number_at(later, "/at_s"), gain("/turns"),
          gain("/complete_turns"), gain("/complete_ms")};
}

/// The last one that was taken by then.
Json sample_at(const Json& stage, double at_s) {
  Json found = Json::object();
  for (const Json& sample : member(stage, "timeline")) {
    if (number_at(sample, "/at_s") <= at_s) found = sample;
  }
  return found;
}

/// With a fixed number of turns at once, the first third may have lived on a limit's allowance.
double lasting_rate(const Json& stage) {
  const double rate = number_at(stage, "/complete_turns_per_s");
  const double loaded_s = number_at(stage, "/loaded_s");
  const Stretch later = stretch_between(sample_at(stage, loaded_s / 3), sample_at(stage, loaded_s));
  if (member(stage, "concurrency").is_null() || later.complete_turns == 0) return rate;
  return std::min(rate, later.complete_turns / (later.to_s - later.from_s));
}

/// Empty unless the last third's turns took longer than the second's, by more than chance explains.
std::string slowing_of(const Json& stage) {
  const double third_s = number_at(stage, "/loaded_s") / 3;
  const Json border = sample_at(stage, 2 * third_s);
  const Stretch middle = stretch_between(sample_at(stage, third_s), border);
  const Stretch last = stretch_between(border, sample_at(stage, HUGE_VAL));
  if (middle.complete_turns == 0 || last.complete_turns == 0)
    return "no turn was complete for a third of it";
  const double middle_ms = middle.complete_ms / middle.complete_turns;
  const double last_ms = last.complete_ms / last.complete_turns;
  constexpr double deviations_to_p95 = 1.645;
  const double deviation_ms =
      (number_at(stage, "/turn_ms/p95") - number_at(stage, "/turn_ms/p50")) / deviations_to_p95;
  const double chance_ms =
      2 * deviation_ms * std::sqrt((1 / middle.complete_turns) + (1 / last.complete_turns));
  if (last_ms - middle_ms <= std::max({most_rise * middle_ms, least_rise_ms, chance_ms})) return "";
  return fmt::format("its turns were still getting slower, from {} to {} ms on average",
                     figure(middle_ms), figure(last_ms));
}

}  // namespace

std::vector<Stretch> stretches_of(const Json& stage, double length_s) {
  const Json& samples = member(stage, "timeline");
  std::vector<Stretch> stretches;
  Json start = Json::object();
  for (const Json& sample : samples) {
    const double at_s = number_at(sample, "/at_s");
    // A short rest joins the stretch before it, since a few turns in a moment are no rate.
    const bool ends_one = at_s - number_at(start, "/at_s") >= length_s &&
                          number_at(samples.back(), "/at_s") - at_s >= length_s / 2;
    if (ends_one || &sample == &samples.back())
      stretches.push_back(stretch_between(std::exchange(start, sample), sample));
  }
  return stretches;
}

Json verdict_on(const Json& stage, const Json& setup) {
  const auto verdict = [](std::string_view state, const std::string& message) {
    return Json{{"state", state}, {"message", message}};
  };
  const double turns = number_at(stage, "/turns");
  if (const double good = number_at(stage, "/turns_within_target");
      good == 0 || good < 0.99 * turns) {
    return verdict("missed", fmt::format("{} of its {} turns were {}", figure(good), figure(turns),
                                         goal_of(setup)));
  }
  const double rate = lasting_rate(stage);
  const double allowed = number_at(stage, "/quota_turns_per_s");
  // Turns that wait for each other run at the limit itself, which is measured only so well.
  const double slack = member(stage, "concurrency").is_null() ? 1 : 1.03;
  if (allowed > 0 && rate > slack * allowed) {
    return verdict("over_quota",
                   fmt::format("the server's rate limit allows {} turns a second, and it took more "
                               "only as a burst",
                               figure(allowed)));
  }
  if (const double offered = number_at(stage, "/offered_turns_per_s");
      rate < (1 - most_rise) * offered) {
    return verdict("slowing", fmt::format("it served {} of the {} turns that came each second",
                                          figure(rate), figure(offered)));
  }
  const double loaded_s = number_at(stage, "/loaded_s");
  const double needed_s = std::max({number_at(setup, "/steady_s"),
                                    least_turn_lengths * number_at(stage, "/turn_ms/p50") / 1000,
                                    least_steady_turns / std::max(rate, 1e-3)});
  if (loaded_s < nearly * needed_s) {
    Json json =
        verdict("too_short", fmt::format("it lasted {} s, and a steady state takes {} s to show",
                                         figure(loaded_s), figure(std::ceil(needed_s))));
    json["needed_s"] = std::ceil(needed_s);
    return json;
  }
  if (const std::string slowing = slowing_of(stage); !slowing.empty())
    return verdict("slowing", slowing);
  Json json = verdict("held", fmt::format("it was steady for {} s", figure(loaded_s)));
  json["turns_per_s"] = allowed > 0 ? std::min(rate, allowed) : rate;
  return json;
}

Json highest_rates(const Json& stages) {
  Json rates = Json::array();
  double unconfirmed = 0;
  for (std::size_t number = 1; number <= stages.size(); ++number) {
    const Json& stage = stages[number - 1];
    if (rates.empty() || rates.back()["forks"] != stage["forks"]) {
      rates.push_back({{"forks", stage["forks"]},
                       {"stage", nullptr},
                       {"complete_turns_per_s", nullptr},
                       {"unconfirmed_stage", nullptr}});
      unconfirmed = 0;
    }
    Json& best = rates.back();
    if (const double held = number_at(stage, "/verdict/turns_per_s");
        held > number_at(best, "/complete_turns_per_s"))
      best.update({{"stage", number}, {"complete_turns_per_s", held}});
    if (const double rate = number_at(stage, "/complete_turns_per_s");
        stage["verdict"]["state"] == "too_short" && rate > unconfirmed) {
      best["unconfirmed_stage"] = number;
      unconfirmed = rate;
    }
    if (unconfirmed <= number_at(best, "/complete_turns_per_s"))
      best["unconfirmed_stage"] = nullptr;
  }
  return rates;
}

}  // namespace tine::load
