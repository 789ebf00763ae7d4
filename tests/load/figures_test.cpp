#include <random>

#include <doctest/doctest.h>

#include "bench/load/report.hpp"
#include "bench/load/server_metrics.hpp"
#include "tests/support/checks.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;

std::vector<std::string> causes_of(const char* stage) {
  const Json setup{{"cores", 4}, {"threads", 1}, {"fork_width", 16}, {"file_limit", 64}};
  Json figures = Json::parse(stage);
  figures.emplace("causes", Json::object());
  figures.emplace("wall_s", 1);
  figures.emplace("turns", 9);
  std::vector<std::string> causes;
  for (const Json& found : load::find_bottlenecks(figures, setup)) causes.push_back(found["cause"]);
  return causes;
}

TEST_CASE("percentiles are within 1% of the exact ones, also of two histograms added up") {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): repeatable on purpose.
  std::vector<double> times_ms(20'000);
  std::array<load::Histogram, 2> halves;
  for (std::size_t at = 0; double& ms : times_ms) {
    ms = std::lognormal_distribution(4.0, 1.5)(random);
    halves.at(at++ % 2).add(std::chrono::nanoseconds(std::llround(ms * 1e6)));
  }
  halves[0].add(halves[1]);
  std::ranges::sort(times_ms);
  for (const int percent : {50, 95, 99, 100}) {
    const double exact = times_ms[(times_ms.size() * percent / 100) - 1];
    CHECK(halves[0].percentile(percent).get<double>() == doctest::Approx(exact).epsilon(0.0101));
  }
  CHECK(load::Histogram().percentile(50).is_null());
}

TEST_CASE("each bottleneck is named from its own sign, and a healthy stage has none") {
  using Causes = std::vector<std::string>;
  CHECK(causes_of(R"({"cpu_cores": 0.4, "mock_cpu_cores": 0.3, "widest_fork": 16})").empty());
  CHECK(causes_of(R"({"mock_cpu_cores": 0.97})") == Causes{"mock"});
  CHECK(causes_of(R"({"cpu_cores": 0.97})") == Causes{"runtime_cpu"});
  CHECK(causes_of(R"({"cpu_cores": 9, "wall_s": 0.001})").empty());
  CHECK(causes_of(R"({"cpu_wait_cores": 0.5})") == Causes{"machine_cpu"});
  CHECK(causes_of(R"({"offered_turns_per_s": 90, "turns_per_s": 40})") == Causes{"backlog"});
  CHECK(causes_of(R"({"widest_fork": 17})") == Causes{"own_limits"});
  CHECK(causes_of(R"({"queue_wait_ms": {"p95": 50}, "call_ms": {"p95": 99}})") ==
        Causes{"own_limits"});
  CHECK(causes_of(R"({"start_lag_ms": {"p95": 50}, "turn_ms": {"p95": 99}})") ==
        Causes{"generator"});
  CHECK(causes_of(R"({"causes": {"retries": {"rate_limited": {"count": 3}}}})") ==
        Causes{"server_rate_limit"});
}

TEST_CASE("sockets that the file limit refused are counted under that cause") {
  load::StageResult result;
  result.tally.failed_executors.add(
      {ErrorCode::unreachable, "cannot connect: " + std::generic_category().message(EMFILE)});
  load::Report report({});
  report.add({}, result);
  const Json figures = report.finish({{"cores", 2}, {"threads", 1}, {"file_limit", 64}});
  CHECK(figures["causes"]["failed_executors"]["file_limit"]["count"] == 1);
  CHECK(figures["bottlenecks"][0]["cause"] == "file_limit");
}

TEST_CASE("when turns fail, the cause comes first and no all-clear is given") {
  load::StageResult result;
  for (int turn = 0; turn < 3; ++turn)
    result.tally.failed_turns.add({ErrorCode::unauthorized, "bad key"});
  result.tally.failed_turns.add({ErrorCode::provider, "oops"});
  load::Report report({});
  report.add({}, result);
  const Json figures = report.finish({{"turned_off", Json::array()}});
  const std::string cause = "All turns (4) failed: bad key (unauthorized, 3 of 4).";
  for (const std::string& text : {load::as_table(figures), load::as_html(figures)}) {
    CHECK(text.find(cause) < text.find("Totals"));
    CHECK(!contains(text, "No bottleneck"));
  }
}

TEST_CASE("a requirement must hold in the worst stage, and fails on a figure that is missing") {
  const auto meets = [](const std::string& bound, const Json& second_p99) {
    const Json first{{"turn_ms", {{"p99", 100}}}};
    const Json second{{"turn_ms", {{"p99", second_p99}}}};
    return load::Requirement(bound, first).check({{"stages", {first, second}}})["met"] == true;
  };
  CHECK(meets("turn_ms.p99<=500", 500));
  CHECK(!meets("turn_ms.p99<500", 500));
  CHECK(!meets("turn_ms.p99 >= 200", 500));
  CHECK(!meets("turn_ms.p99<=500", nullptr));
  CHECK(contains(thrown_by([&] { meets("turn_ms.p98<1", 1); }), "turn_ms.p99"));
  for (const char* bound :
       {"", "turn_ms.p99", "turn_ms.p99<", "turn_ms.p99<5ms", "turn_ms.p99<nan"})
    CHECK(contains(thrown_by([&] { meets(bound, 1); }), "takes a bound"));
}

TEST_CASE("a server's metrics are summed over their labels") {
  const load::Metrics metrics = load::parse_metrics(R"(# TYPE vllm:running gauge
vllm:running{model="a b}"} 2
vllm:running{model="c"} 3e0 1700000000
# TYPE tokens_total counter
tokens_total 40
# TYPE wait histogram
wait_bucket{le="1"} 7
wait_count 7
<html>no metric</html>
)");
  CHECK(metrics.gauges == std::map<std::string, double>{{"vllm:running", 5}});
  CHECK(metrics.counters == std::map<std::string, double>{{"tokens_total", 40}, {"wait_count", 7}});
}

}  // namespace
}  // namespace tine::test
