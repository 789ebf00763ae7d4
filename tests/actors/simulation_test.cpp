#include "actors/simulation/simulation.hpp"

#include <doctest/doctest.h>

#include "tests/support/rig.hpp"

namespace tine::test {
namespace {

simulation::Subject library() {
  Application application = librarian();
  application.merge_steps = {count_step()};
  application.check_answer = [](const TurnView& turn) {
    return Answer{TurnStatus::partial, turn.draft->text};
  };
  return {.application = application,
          .requests = {"go"},
          .model = [script = forking({"a", "b", "c"}, diligent_executor)](
                       const History& history) { return script({.history = history}).message; },
          .calls = {dispatches({"x", "y"}).message.calls[0],
                    {.name = "lookup", .arguments = R"({"query":"z"})"}},
          .lies = {{.content = "a lie"}}};
}

}  // namespace

TEST_CASE("simulated sessions keep the rules, and a seed always gives the same trace") {
  const simulation::Simulator simulator(library());
  simulation::Tally tally;
  for (std::uint64_t seed = 1; seed <= 150; ++seed) {
    const simulation::Run run = simulator.run(seed);
    REQUIRE_MESSAGE(run.violation == "", "seed ", seed);
    for (const auto& [name, times] : run.tally) tally[name] += times;
    if (seed % 10 == 0) CHECK(simulator.run(seed).trace == run.trace);
  }
  for (const char* fault :
       {"actor_crashes", "bad_replies", "cancels", "duplicates", "errors", "kills", "late_results",
        "time_outs", "needs_input", "suspensions", "denials", "submits", "erasures"}) {
    CHECK_MESSAGE(tally[fault] > 0, fault);
  }
}

TEST_CASE("the simulation catches an answer check that lets a lie through") {
  simulation::Subject subject = library();
  subject.audit = [](const Answer& answer, const Json&, const std::string&) {
    return answer.text == "a lie" ? "it lied" : "";
  };
  const simulation::Simulator simulator(subject);
  std::string violation;
  for (std::uint64_t seed = 1; seed <= 150 && violation.empty(); ++seed)
    violation = simulator.run(seed).violation;
  CHECK(contains(violation, "nothing is invented"));
}

}  // namespace tine::test
