#include <doctest/doctest.h>

#include "tests/support/rig.hpp"
#include "tine/replay.hpp"

namespace tine::test {
namespace {

Application with_documents() {
  Application application = librarian();
  application.documents = {[](const std::string& query, std::size_t) {
    const Passage passage{7, "zoo.md", "2", "2026-01-01", "", "Okapis eat leaves.", 1};
    return contains(query, "okapi") ? std::vector{passage} : std::vector<Passage>();
  }};
  return application;
}

}  // namespace

TEST_CASE("a citation counts only in the turn that supplied its passage") {
  Rig rig([](const MockRequest&) { return says("Leaves [7]."); });
  Runtime& runtime = rig.runtime(with_documents());
  const Answer first = runtime.run({"What does an okapi eat?", "s"}).answer;
  CHECK(first.text == "Leaves [7].");
  CHECK(first.sources.text() ==
        R"([{"n":7,"source":"zoo.md","valid_from":"2026-01-01","version":"2"}])");
  CHECK(runtime.run({"Really?", "s"}).answer.text == "Leaves [7].");
  std::string streamed;
  const TurnResult second =
      runtime.run({"What does a lion eat?", "s"}, [&](const Progress& progress) {
        if (progress.kind == Progress::Kind::text) streamed += progress.text;
      });
  CHECK(second.answer.text == "I found no basis for this in the documents.");
  CHECK(streamed == second.answer.text);
  CHECK(contains(read_file(second.trace), R"("passages":[7])"));
  CHECK(contains(read_file(second.trace), R"("cited":[7])"));
  CHECK(!replay_trace(second.trace).divergence);
}

TEST_CASE("what an executor retrieved may be cited, and stays out of long-term memory") {
  Rig rig([](const MockRequest& request) {
    const Message& last = request.history.back();
    if (contains(request.prefix, "save_memories")) {
      CHECK(!contains(request.body, "leaves"));
      return calls("save_memories", Json::parse(R"({"topic": "", "memories": [{"strength": "soft",
          "quote": "Okapis eat leaves.", "key": "fact:zoo:okapi", "text": "Okapis eat leaves.",
          "keywords": ["okapis"]}]})"));
    }
    if (last.role == Role::tool) return says("They eat leaves [7].");
    if (task_of(request).empty()) return dispatches({"Okapis eat leaves?"});
    return calls("search_documents", {{"query", "okapi"}});
  });
  Application application = with_documents();
  application.memory.emplace();
  Runtime& runtime = rig.runtime(application);
  CHECK(runtime.run({"What do they eat?", "s", "ann"}).answer.text == "They eat leaves [7].");
  runtime.end_session("s");
  REQUIRE(runtime.wait_for_curator(std::chrono::minutes(1)));
  CHECK(contains(rig.requests().back().prefix, "save_memories"));
  CHECK(!contains(runtime.export_memory("ann").dump(), "leaves"));
}

}  // namespace tine::test
