#include <doctest/doctest.h>

#include "bench/load/schedule.hpp"
#include "tests/support/rig.hpp"

namespace tine::test {
namespace {

std::vector<load::Stage> stages(const load::Options& options) {
  return load::stages_for(options, true, false);
}

std::vector<int> levels(const std::string& series) {
  std::vector<int> found;
  for (const load::Stage& stage : stages({.concurrency = series}))
    found.push_back(stage.concurrency);
  return found;
}

std::string mistake_in(const std::string& scenario) {
  const ScratchFolder folder;
  return thrown_by([&] { load::read_scenario(folder.write("s.yaml", scenario)); });
}

TEST_CASE("a series lists, doubles or adds") {
  CHECK(levels("1,4") == std::vector{1, 4});
  CHECK(levels("2..12") == std::vector{2, 4, 8, 12});
  CHECK(levels("10..30+10, 50") == std::vector{10, 20, 30, 50});
  for (const char* series : {"0", "1,", "1.5", "8..2", "1..4+0", "many", "1e9"})
    CHECK(contains(thrown_by([&] { levels(series); }), "--concurrency takes"));
  CHECK(contains(thrown_by([] { levels("1..999+1"); }), "at most 200 stages"));
}

TEST_CASE("every stage is bounded in count and time") {
  for (const load::Options& options :
       {load::Options{}, {.rate = "5"}, {.forks = "1,100000"}, {.duration_s = 5}, {.turns = 9}}) {
    for (const load::Stage& stage : stages(options)) {
      CHECK(stage.turns > 0);
      CHECK(stage.duration_s > 0);
    }
  }
}

TEST_CASE("the standard turn makes 2N+2 calls") {
  const load::Size size = load::size_of(load::with_width(load::standard_workload(), 40));
  CHECK(size.executors == 40);
  CHECK(size.model_calls == 82);
}

TEST_CASE("a scenario's turns count by their weights") {
  const load::Size size = load::size_of(load::read_scenario(TINE_ROOT "/examples/load.yaml"));
  CHECK(size.executors == 8 / 4.0);
  CHECK(size.model_calls == (3 + 18) / 4.0);
}

TEST_CASE("a mistake in a scenario is named with its line") {
  const std::string start = "version: 1\nturns:\n  - calls:\n";
  CHECK(contains(mistake_in("turns: []"), "needs `version: 1`"));
  CHECK(contains(mistake_in("version: 2"), "of version 1"));
  CHECK(contains(mistake_in(start + "    - output_token: 5"), "s.yaml:4"));
  CHECK(contains(mistake_in(start + "    - output_token: 5"), "output_tokens"));
  CHECK(contains(mistake_in(start + "    - output_tokens: -5"), "between 1 and"));
  CHECK(contains(mistake_in(start + "    - {output_tokens: 5, tools: [{}]}"), "last call"));
}

TEST_CASE("a recorded turn keeps its shape") {
  Rig rig(forking({"a", "b", "c"}, diligent_executor));
  const TurnResult result = rig.runtime(librarian()).run({.text = "Go."});
  const load::Workload workload = load::read_recordings({result.trace});
  REQUIRE(workload.turns.size() == 1);
  CHECK(load::size_of(workload).model_calls == result.usage.model_calls);
  const std::vector<load::AgentPlan>& forks = workload.turns[0].main.calls.at(0).forks;
  REQUIRE(forks.size() == 3);
  CHECK(forks[2].calls.at(0).tools.size() == 1);
}

}  // namespace
}  // namespace tine::test
