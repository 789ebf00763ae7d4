#include "tine/rerun.hpp"

#include <fstream>

#include <doctest/doctest.h>

#include "tests/actors/payments.hpp"

namespace tine::test {
namespace {

struct Regression : Payments {
  void record(const std::vector<std::string>& requests = {"go"}) {
    for (const std::string& text : requests) CHECK_FALSE(process()->run({text, "s", "ann"}).error);
  }

  Rerun rerun(const RerunOptions& how = {}) {
    const std::filesystem::path file = rig.folder().path() / "recorded.jsonl";
    std::ofstream(file, std::ios::binary) << rig.trace("s");
    const std::size_t before = rig.requests().size();
    Rerun made = rerun_trace(file, application, options(), how);
    CHECK(std::cmp_equal(rig.requests().size() - before, made.live_calls));
    return made;
  }

  static std::string places(const Rerun& made) {
    std::string all;
    for (const Rerun::Change& change : made.changes) all += change.agent + ' ' + change.what + "; ";
    return all;
  }

  void change_lookup_of(const std::string& query) {
    application.tools[0].run = [query](const Json& arguments, const ToolContext&) {
      return Json{{"about", arguments["query"] == query ? Json("news") : arguments["query"]}};
    };
  }
};

}  // namespace

TEST_CASE_FIXTURE(Regression, "an agent that has not changed reruns with no change and no model") {
  script = forking({"a", "b"}, diligent_executor);
  application.merge_steps = {count_step()};
  SUBCASE("fresh") {}
  SUBCASE("inherited") {
    application.fork_mode = ForkMode::inherit;
  }
  SUBCASE("after imported words") {
    process()->import_session("s", "ann", {{Role::user, "hi"}, {Role::assistant, "hello"}});
  }
  SUBCASE("with memory") {
    application.memory.emplace();
    process()->remember("ann", {"like:drink:tea", "Likes tea."});
  }
  record({"go", "again"});
  const Rerun same = rerun({.live = true});
  CHECK(places(same) == "");
  CHECK(same.turns.size() == 2);
  CHECK(std::cmp_equal(same.recorded_calls, rig.requests().size()));
  CHECK(same.live_calls == 0);
}

TEST_CASE_FIXTURE(Regression, "a changed prompt, tool, result or check is named") {
  script = forking({"a", "b"}, diligent_executor);
  record({"go", "again"});
  std::string expected;
  SUBCASE("prompt") {
    application.prompt += " Be brief.";
    expected = " the system prompt; ";
  }
  SUBCASE("description") {
    application.tools[0].description = "Finds two pages.";
    expected = " the tool lookup; ";
  }
  SUBCASE("result") {
    change_lookup_of("b");
    expected = "1/1/1 the result of lookup; ";
  }
  SUBCASE("check") {
    application.check_answer = [](const TurnView&) { return Answer{.text = "other"}; };
    expected = "1 the answer's text; ";
  }
  const Rerun changed = rerun();
  CHECK(places(changed) == expected);
  CHECK(contains(changed.report(), "Changes: 1."));
}

TEST_CASE_FIXTURE(Regression,
                  "only the calls that changed go live, and the saved trace is the new baseline") {
  script = forking({"a", "b", "c"}, [](const MockRequest& request) {
    return request.history.back().role == Role::tool ? says(request.history.back().content)
                                                     : diligent_executor(request);
  });
  record();
  change_lookup_of("b");
  const std::filesystem::path saved = rig.folder().path() / "saved.jsonl";
  const Rerun live = rerun({.live = true, .save = saved});
  CHECK(live.live_calls == 2);
  CHECK(live.recorded_calls == 6);
  CHECK(places(live) ==
        "1 the result of parallel_dispatch; 1/1/1 the result of lookup; 1/1/1 the model's reply; "
        "1/1/1 its result; ");
  CHECK_FALSE(replay_trace(saved).divergence);
  CHECK(places(rerun_trace(saved, application)) == "");
}

TEST_CASE_FIXTURE(Regression, "another model gets every call") {
  record({"a"});
  rig.provider.model = "newer";
  CHECK(rerun({.live = true}).recorded_calls == 0);
}

TEST_CASE_FIXTURE(Regression,
                  "side effects are served from the recording unless they are allowed") {
  application.tools.back().needs_approval = defers = true;
  const auto pending = process()->run({"fork a b c", "s", "ann"}).pending;
  REQUIRE(pending.size() == 3);
  CHECK(rerun().turns.at(0).pending.size() == 3);
  process()
      ->decide("s", {{pending[0].id, true},
                     {.call = pending[1].id, .reason = "Too dear."},
                     {pending[2].id, true, Value(Json{{"what", "less"}})}})
      .wait();
  paid.clear();
  const Rerun guarded = rerun();
  CHECK(places(guarded) == "");
  CHECK(guarded.unrun_tools == std::set<std::string>{"pay"});
  CHECK(paid.empty());
  CHECK(places(rerun({.tools = RerunOptions::Tools::all})) == "");
  std::ranges::sort(paid);
  CHECK(paid == Words{"a", "less"});
  application.tools.back().needs_approval = false;
  const Rerun unguarded = rerun();
  CHECK(contains(places(unguarded), "1 the calls that need approval; "));
  CHECK(contains(unguarded.flaw.value_or(""), "pay did not run"));
}

TEST_CASE_FIXTURE(Regression, "the executors that lost a race lose it again") {
  application.join.first = 1;
  script = forking({"slow", "quick"}, [](const MockRequest& request) {
    return task_of(request) == "slow" ? stalls() : diligent_executor(request);
  });
  record();
  const Rerun same = rerun();
  CHECK(places(same) == "");
  CHECK(same.turns.at(0).forks.at(0).finding.lost);
}

TEST_CASE_FIXTURE(Regression, "a call that is now refused shows as its result") {
  script = forking({"a"}, diligent_executor);
  record();
  application.tools[0].callers = Callers::main_agent;
  CHECK(contains(places(rerun()), "1/1/0 the result of lookup; "));
}

TEST_CASE_FIXTURE(Regression,
                  "each executor gets its own recorded result, also one that was cut short") {
  script = forking({"a", "b", "c"}, [](const MockRequest& request) {
    return request.history.size() == 1 ? calls("lookup", {{"query", "same"}}) : says("done");
  });
  application.tools[0].run = [](const Json&, const ToolContext& context) {
    return Json{{"for", *context.demand}, {"text", std::string(100'000, 'x')}};
  };
  record();
  CHECK(places(rerun({.tools = RerunOptions::Tools::none})) == "");
}

TEST_CASE_FIXTURE(Regression,
                  "a failure that stops its fork comes after the results that it came after") {
  application.join.stop_on_failure = true;
  std::promise<void> finished;
  application.brief = [after = finished.get_future().share()](const Json& demand) {
    if (demand["task"] == "fails") after.wait();
    return Json();
  };
  script = forking({"fails", "works"}, [](const MockRequest& request) {
    return task_of(request) == "fails" ? fails(400) : diligent_executor(request);
  });
  process()->run({"go", "s"}, [&](const Progress& event) {
    if (event.kind == Progress::Kind::fork_finished && event.agent == "1/1/1") finished.set_value();
  });
  CHECK(places(rerun()) == "");
}

TEST_CASE_FIXTURE(Regression, "a live model's failure is a flaw") {
  record({"a"});
  application.prompt += " Be brief.";
  script = [](const MockRequest&) { return fails(503, "away"); };
  CHECK(contains(rerun({.live = true}).flaw.value_or(""), "away"));
}

TEST_CASE("a rerun of what is no trace says so") {
  CHECK(contains(thrown_by([] { rerun_trace("/nowhere", librarian()); }), "cannot read /nowhere"));
}

}  // namespace tine::test
