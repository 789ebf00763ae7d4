#include <latch>
#include <set>
#include <sstream>

#include <doctest/doctest.h>

#include "actors/replay/replay.hpp"
#include "tests/support/rig.hpp"

namespace tine::test {
namespace {

/// A kill leaves some first part of the trace, so cutting a trace short stands for one.
struct Crashes {
  Crashes() {
    application.merge_steps = {count_step()};
    application.tools[0].run = [this](const Json& arguments, const ToolContext& context) {
      const std::scoped_lock lock(mutex);
      keys.push_back(context.idempotency_key);
      return arguments;
    };
  }

  std::filesystem::path file() const { return rig.folder().path() / "traces/s.jsonl"; }
  void crash_with(const std::string& bytes) const { rig.folder().write("traces/s.jsonl", bytes); }

  replay::Outcome replayed() const {
    std::istringstream trace(read_file(file()));
    return replay::run(trace);
  }

  /// The trace of one whole turn, up to the end of the line that first holds `part`.
  std::string run_until(std::string_view part) {
    rig.runtime(application).run({"go", "s"});
    const std::string whole = read_file(file());
    return whole.substr(0, whole.find('\n', whole.find(part)) + 1);
  }

  static std::size_t count(std::string_view text, std::string_view part) {
    std::size_t found = 0;
    for (std::size_t at = 0; (at = text.find(part, at)) != std::string_view::npos; ++at) ++found;
    return found;
  }

  std::mutex mutex;
  std::vector<std::string> keys;
  Application application = librarian();
  Script executor = diligent_executor;
  std::vector<std::string> tasks{"a"};
  Rig rig{[this](const MockRequest& request) { return forking(tasks, executor)(request); }};
};

}  // namespace

TEST_CASE_FIXTURE(Crashes, "after a kill at any line, only what was not recorded runs again") {
  tasks = {"a", "b", "c"};
  rig.limits.fork_width = 2;
  Runtime& runtime = rig.runtime(application);
  runtime.run({"go", "s"});
  const std::string whole = read_file(file());
  std::set<std::string> bodies;
  for (const MockRequest& request : rig.requests()) bodies.insert(request.body);

  for (std::size_t end = whole.find('\n', whole.find("turn_started")); end + 1 < whole.size();
       end = whole.find('\n', end + 1)) {
    const std::string kept = whole.substr(0, end + 1);
    crash_with(kept + R"({"type":"st)");
    const std::size_t requests_before = rig.requests().size();
    keys.clear();
    const TurnResult result = runtime.resume("s").value().wait();
    REQUIRE(result.answer.text == "done");
    CHECK(result.usage.model_calls == 8);
    CHECK(rig.requests().size() - requests_before == 8 - count(kept, R"("is":"model_finished")"));
    CHECK(keys.size() == 3 - count(kept, R"("is":"tool_finished")"));
    CHECK_FALSE(replayed().divergence);
    CHECK(count(read_file(file()), R"("type":"prefix")") == 1);
  }
  for (const MockRequest& request : rig.requests()) CHECK(bodies.contains(request.body));
  CHECK_FALSE(runtime.resume("s"));
}

TEST_CASE_FIXTURE(Crashes, "with three of five executors done, two run again") {
  tasks = {"a", "b", "c", "slow", "slower"};
  std::latch ready(5);
  executor = [&](const MockRequest& request) {
    if (!task_of(request).starts_with("slow") || request.history.size() == 1) {
      return diligent_executor(request);
    }
    ready.count_down();
    return stalls();
  };
  const Turn turn = rig.runtime(application).start({"go", "s"}, [&](const Progress& progress) {
    if (progress.kind == Progress::Kind::fork_finished && !progress.fork->finding.error) {
      ready.count_down();
    }
  });
  ready.wait();
  const std::string at_the_kill = read_file(file());
  turn.cancel();
  turn.wait();
  crash_with(at_the_kill);
  const std::size_t before = rig.requests().size();
  executor = diligent_executor;

  CHECK(rig.runtime(application).resume("s").value().wait().answer.status == TurnStatus::answered);
  CHECK(rig.requests().size() - before == 3);
  CHECK(keys.size() == 5);
}

TEST_CASE_FIXTURE(Crashes, "a tool call that was under way repeats with its key, if that is safe") {
  application.tools[0].read_only = false;
  SUBCASE("safe") {
    application.tools[0].idempotent = true;
  }
  SUBCASE("not safe") {}
  crash_with(run_until(R"("is":"run_tool")"));
  rig.runtime(application).resume("s").value().wait();
  const bool repeats = application.tools[0].idempotent;
  CHECK(keys == std::vector<std::string>(repeats ? 2 : 1, "s/1/1/0/1.0"));
  CHECK(contains(read_file(file()), "Outcome unknown") != repeats);
}

TEST_CASE_FIXTURE(Crashes,
                  "the next turn first finishes the open one, or closes it if the rules changed") {
  crash_with(run_until(R"("is":"run_tool")"));
  std::size_t turns = 2;
  SUBCASE("the same rules") {}
  SUBCASE("other limits") {
    rig.limits.executor_steps = 5;
  }
  SUBCASE("another prompt") {
    application.prompt = "You guess.";
    CHECK(contains(thrown_by([&] { rig.runtime(application).resume("s"); }), "You guess."));
    turns = 1;
  }
  CHECK(rig.runtime(application).run({"again", "s"}).answer.text == "done");
  CHECK(rig.requests().back().history.size() == (4 * turns) - 1);
  const replay::Outcome outcome = replayed();
  CHECK_FALSE(outcome.divergence);
  CHECK(outcome.turns.size() == turns);
}

TEST_CASE(
    "a turn that was finished unseen is handed over, and its cards and question count as unseen") {
  Rig rig([](const MockRequest& request) {
    return request.history.back().content.ends_with("ask")
               ? calls("ask_user", {{"question", "Which?"}})
               : says("done");
  });
  Application application = librarian();
  application.may_ask_user = true;
  application.check_answer = [](const TurnView& turn) {
    return Answer{.text = turn.draft->text, .items = Value(Json{"card of " + turn.request})};
  };
  Runtime& runtime = rig.runtime(application);
  runtime.run({"one", "s"});
  const std::string whole = read_file(runtime.run({"ask", "s"}).trace);
  rig.folder().write("traces/s.jsonl",
                     whole.substr(0, whole.find('\n', whole.rfind("turn_started")) + 1));

  const TurnResult result = runtime.run({"next", "s"});
  REQUIRE(result.resumed);
  CHECK(result.resumed->answer.text == "Which?");
  CHECK(rig.requests().back().history.back().content ==
        "<shown_items>[\"card of one\"]</shown_items>\nnext");
  CHECK(contains(rig.requests().back().body, "did not see it"));
}

}  // namespace tine::test
