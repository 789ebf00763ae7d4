#include "bench/load/steadiness.hpp"

#include <doctest/doctest.h>

#include "bench/load/comparison.hpp"
#include "tests/support/checks.hpp"

namespace tine::test {
namespace {

/// Turns end at `rate` for so many seconds. One that ends at t has taken `ms_at(t)`.
Json paced_stage(double rate, int seconds, const std::function<double(double)>& ms_at) {
  Json stage{{"forks", 5},
             {"rate", rate},
             {"loaded_s", seconds},
             {"turns", rate * seconds},
             {"turns_within_target", rate * seconds},
             {"complete_turns_per_s", rate},
             {"turn_ms", {{"p50", ms_at(seconds * 0.5)}, {"p95", ms_at(seconds * 0.95)}}}};
  double complete_ms = 0;
  for (int tenth = 1; tenth <= 10 * seconds; ++tenth) {
    const double at_s = tenth / 10.0;
    complete_ms += ms_at(at_s) * rate / 10;
    stage["timeline"].push_back({{"at_s", at_s},
                                 {"turns", rate * at_s},
                                 {"complete_turns", rate * at_s},
                                 {"complete_ms", complete_ms}});
  }
  return stage;
}

Json even_stage(double rate, int seconds, const Json& more = Json::object()) {
  Json stage = paced_stage(rate, seconds, [](double) { return 200; });
  stage.update(more);
  stage["verdict"] = load::verdict_on(stage, {{"steady_s", 10}});
  return stage;
}

std::string state_of(const Json& stage) {
  return load::verdict_on(stage, {{"steady_s", 10}})["state"];
}

TEST_CASE("a stage holds only if it was long enough, even, and within the rate limit") {
  CHECK(state_of(even_stage(20, 10)) == "held");
  CHECK(state_of(even_stage(20, 2)) == "too_short");
  CHECK(state_of(even_stage(20, 10, {{"turns_within_target", 197}})) == "missed");
  CHECK(state_of(even_stage(28, 10, {{"quota_turns_per_s", 27.8}})) == "over_quota");
  CHECK(state_of(even_stage(27, 10, {{"quota_turns_per_s", 27.8}})) == "held");
  CHECK(state_of(paced_stage(20, 10, [](double at_s) { return 200 + (15 * at_s); })) == "slowing");
  CHECK(state_of(even_stage(20, 2, {{"offered_turns_per_s", 30}})) == "slowing");
  // A cold start is over before the parts that are compared.
  CHECK(state_of(paced_stage(20, 10, [](double at_s) { return at_s < 2 ? 900 : 200; })) == "held");
}

TEST_CASE("few turns, or long ones, take longer to confirm") {
  CHECK(even_stage(1, 10)["verdict"]["needed_s"] == 30);
  const Json slow = paced_stage(20, 10, [](double) { return 4000; });
  CHECK(load::verdict_on(slow, {{"steady_s", 10}})["needed_s"] == 40);
}

TEST_CASE("at a fixed number of turns, an early burst is no part of the rate that is named") {
  const Json stage = even_stage(20, 12, {{"concurrency", 8}, {"complete_turns_per_s", 26}});
  CHECK(stage["verdict"]["turns_per_s"] == doctest::Approx(20));
}

TEST_CASE("the highest rate is the fastest that held, and a faster one may be left to confirm") {
  const Json rates =
      load::highest_rates({even_stage(10, 10), even_stage(20, 10), even_stage(30, 2),
                           even_stage(40, 10, {{"turns_within_target", 0}}),
                           even_stage(5, 2, {{"forks", 50}}), even_stage(9, 10, {{"forks", 50}})});
  CHECK(rates == Json::parse(R"([
      {"forks": 5, "stage": 2, "complete_turns_per_s": 20, "unconfirmed_stage": 3},
      {"forks": 50, "stage": 6, "complete_turns_per_s": 9, "unconfirmed_stage": null}])"));
}

TEST_CASE("the plotted stretches hold every turn of a stage, however it divides") {
  for (const double length_s : {0.25, 0.5, 0.7, 1.1, 1.9, 5.0}) {
    double turns = 0;
    double reached_s = 0;
    for (const load::Stretch& part : load::stretches_of(even_stage(40, 2), length_s)) {
      CHECK(std::exchange(reached_s, part.to_s) == part.from_s);
      turns += part.turns;
    }
    CHECK(turns == doctest::Approx(80));
    CHECK(reached_s == 2);
  }
}

TEST_CASE("stages are compared with those of the same load, and small changes are none") {
  const auto report = [](const std::string& model, const Json& stages) {
    return Json{{"setup", {{"model", model}}},
                {"stages", stages},
                {"highest_rates", load::highest_rates(stages)}};
  };
  const Json slower = even_stage(20, 10, {{"turn_ms", {{"p50", 210}, {"p95", 300}}}});
  const Json comparison =
      load::compare_reports(report("a", {even_stage(10, 10), even_stage(20, 10)}),
                            report("b", {slower, even_stage(30, 10)}));
  REQUIRE(comparison["stages"].size() == 1);
  std::map<std::string, Json> figures;
  for (const Json& figure : comparison["stages"][0]["figures"]) figures[figure["name"]] = figure;
  CHECK(figures["turn_ms.p50"]["verdict"] == "same");
  CHECK(figures["turn_ms.p95"]["verdict"] == "worse");
  CHECK(figures["turn_ms.p95"]["change"] == 0.5);
  CHECK(comparison["settings"] ==
        Json::parse(R"([{"name": "Model", "before": "a", "after": "b"}])"));
  CHECK(comparison["highest_rates"] == Json::parse(R"([{"forks": 5, "before": 20, "after": 30}])"));
  CHECK(comparison["unmatched"]["before"] == Json::array({"5 forks, 10 a second"}));
  CHECK(contains(thrown_by([&] { load::compare_reports(slower, slower); }), "not the report"));
}

}  // namespace
}  // namespace tine::test
