#include "actors/replay/replay.hpp"

#include <set>
#include <sstream>

#include <doctest/doctest.h>

#include "llm/request.hpp"
#include "protocols/text.hpp"
#include "tests/support/rig.hpp"
#include "trace/lines.hpp"

namespace tine::test {
namespace {

/// Two turns with a queue, a failed executor, a refusal, a merge step and every hook.
struct Recorded {
  Recorded() {
    rig.limits.fork_width = 2;
    Application application = librarian();
    application.merge_steps = {count_step()};
    application.turn_context = [](const TurnView&) {
      return std::map<std::string, Json>{{"shelves", 3}};
    };
    application.check_result = [](const Json&, const History& history) {
      return Finding{.result = Value(Json(history.back().content + std::string(80, '!')))};
    };
    application.check_answer = [](const TurnView& turn) {
      return Answer{.text = turn.draft->text + " with " + turn.request, .items = Value(Json{1.5})};
    };
    for (const char* text : {"one", "二"}) {
      live.push_back(rig.runtime(application).run({text, "s"}));
    }
    trace = read_file(live[0].trace);
  }

  static replay::Outcome replay_of(const std::string& text, const replay::Options& options = {}) {
    std::istringstream stream(text);
    return replay::run(stream, options);
  }

  Rig rig{forking({"a", "broken", "greedy"}, [](const MockRequest& request) {
    if (task_of(request) == "broken") return fails(400);
    if (task_of(request) == "greedy" && request.history.size() == 1) return dispatches({"x"});
    return diligent_executor(request);
  })};
  std::vector<TurnResult> live;
  std::string trace;
};

/// Gives an edited trace valid checksums, as if other code had recorded it.
std::string resealed(const std::string& trace) {
  std::istringstream lines(trace);
  std::string out;
  std::uint64_t sum = 0;
  for (std::string line; std::getline(lines, line);) {
    sum = trace::append_line(out, line.substr(0, line.size() + 1 - trace::seal_bytes), sum);
  }
  return out;
}

}  // namespace

TEST_CASE_FIXTURE(Recorded,
                  "the trace alone rebuilds every request byte for byte, and the answers") {
  std::multiset<std::string> rebuilt;
  const auto rebuild = [&](const Blueprint& blueprint, const auto&,
                           const std::vector<Effect>& effects) {
    for (const Effect& effect : effects) {
      if (const auto* call = std::get_if<CallModel>(&effect)) {
        const llm::Wire wire = llm::Wire::of(blueprint.model, blueprint.model.model);
        rebuilt.insert(llm::request_prefix(wire, blueprint.prefix) +
                       llm::request_rest(wire, call->history));
      }
    }
  };
  const auto outcome = replay_of(trace, {.observe = rebuild});
  std::multiset<std::string> received;
  for (const MockRequest& request : rig.requests()) received.insert(request.body);

  CHECK_FALSE(outcome.divergence);
  CHECK(received.size() == 14);
  CHECK(rebuilt == received);
  REQUIRE(outcome.turns.size() == 2);
  CHECK(outcome.turns[1].answer.text == "done with 二");
  CHECK(outcome.turns[1].usage.input_tokens == live[1].usage.input_tokens);
}

TEST_CASE_FIXTURE(Recorded, "a replay notices machines that decide otherwise, and an edited file") {
  const std::string edited = replace_all(trace, R"("fork_width":2)", R"("fork_width":3)");
  CHECK(contains(thrown_by([&] { replay_of(edited); }), "line 3: the checksum is wrong"));
  const auto divergence = replay_of(resealed(edited)).divergence;
  REQUIRE(divergence);
  CHECK(divergence->agent.text() == "1");
  CHECK(divergence->step == 3);
  CHECK(divergence->difference.first == "(no further effect)");
  CHECK(contains(divergence->difference.second, "1/1/2"));
}

}  // namespace tine::test
