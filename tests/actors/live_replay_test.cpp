#include <sstream>

#include <doctest/doctest.h>

#include "actors/replay/branch.hpp"
#include "actors/replay/recheck.hpp"
#include "tests/support/rig.hpp"

namespace tine::test {
namespace {

/// One turn whose executor calls a tool with a side effect in step 4, and gets its result in 5.
struct Recording {
  Recording() {
    application.tools[0].read_only = false;
    application.tools[0].run = [this](const Json&, const ToolContext& context) {
      keys.push_back(context.idempotency_key);
      return Json(page);
    };
    trace.str(read_file(rig.runtime(application).run({"go", "s"}).trace));
  }

  Rig rig{forking({"a"}, diligent_executor)};
  Application application = librarian();
  std::string page = "old page";
  std::vector<std::string> keys;
  std::istringstream trace;
};

}  // namespace

TEST_CASE_FIXTURE(Recording,
                  "a recheck runs a tool with side effects only if allowed, under a new key") {
  page = "new page";
  SUBCASE("not allowed") {
    const auto found = replay::recheck(trace, application, {.tools = true});
    CHECK(found.changes.empty());
    CHECK(found.skipped_tools.contains("lookup"));
    CHECK(keys.size() == 1);
  }
  SUBCASE("allowed") {
    const auto found = replay::recheck(trace, application, {.tools = true, .side_effects = true});
    REQUIRE(found.changes.size() == 1);
    CHECK(found.changes[0].agent.text() == "1/1/0");
    CHECK(found.changes[0].difference.second == R"("new page")");
    CHECK(keys.at(0) != keys.at(1));
  }
}

TEST_CASE_FIXTURE(Recording,
                  "a recheck says where today's prompt differs, and what a schema now refuses") {
  application.prompt = "You look things over.";
  application.tools[0].parameters["required"].push_back("page");
  const auto found = replay::recheck(trace, application, {.prompt = true});
  REQUIRE(found.changes.size() == 1);
  CHECK(contains(found.changes[0].difference.second, "things over"));
  CHECK(found.outcome.divergence.value().step == 4);
}

TEST_CASE_FIXTURE(Recording,
                  "a branch goes on live with today's prompt, into a trace that replays") {
  application.prompt = "You look things over.";
  bool side_effects = false;
  SUBCASE("without side effects") {}
  SUBCASE("with them") {
    side_effects = true;
  }
  const std::string original = trace.str();
  replay::Branch branch(trace, 4, application, rig.options(), side_effects);
  const TurnResult result = branch.start().wait();

  CHECK(result.answer.text == "done");
  CHECK(result.session != "s");
  CHECK(keys.size() == (side_effects ? 2 : 1));
  REQUIRE(rig.requests().size() == 6);
  CHECK(contains(rig.requests()[4].body, "things over"));
  CHECK(contains(rig.requests()[4].body, side_effects ? "old page" : "side effects are off"));
  CHECK(read_file(rig.folder().path() / "traces/s.jsonl") == original);
  std::istringstream branched(read_file(result.trace));
  CHECK(replay::run(branched).turns.size() == 1);
}

TEST_CASE_FIXTURE(Recording,
                  "after the tools have changed, a branch starts at the turn's beginning") {
  application.tools[0].parameters["properties"]["shelf"] = {{"type", "string"}};
  CHECK(contains(thrown_by([&] { replay::Branch(trace, 4, application, rig.options(), false); }),
                 "go on from step 1"));
  std::istringstream again(trace.str());
  CHECK(replay::Branch(again, 1, application, rig.options(), false).start().wait().answer.text ==
        "done");
}

}  // namespace tine::test
