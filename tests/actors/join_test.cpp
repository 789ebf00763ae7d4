#include <latch>
#include <set>
#include <sstream>

#include <doctest/doctest.h>

#include "tests/support/rig.hpp"
#include "tine/replay.hpp"

namespace tine::test {
namespace {

/// An executor's task says what it does: "stall", "fail", "none", or else it is its result.
struct Joining {
  Joining() {
    application.tools.clear();
    application.result_schema = Json::parse(R"({"type": "object", "required": ["n"],
        "properties": {"n": {"type": "integer"}}})");
    application.judges["even"] = [](const Json&, const Json& result) {
      return result["n"].get<int>() % 2 == 0 ? 1 : 0;
    };
    application.judges["broken"] = [](const Json&, const Json&) -> double {
      throw std::runtime_error("no verdict");
    };
  }

  static MockReply obeys(const MockRequest& request) {
    const std::string task = task_of(request);
    if (task.empty()) return says(request.history.back().content);
    if (task == "stall") return stalls();
    if (task == "fail") return fails(400);
    if (task == "none") return calls("report_not_found", Json::object());
    return calls("report_result", {{"n", std::stoi(task)}});
  }

  TurnResult run(const std::vector<std::string>& tasks, ForkRequest fork) {
    fork.demands = {tasks.begin(), tasks.end()};
    RuntimeOptions options = rig.options();
    options.executor_provider = executor_provider;
    Runtime runtime(application, options);
    TurnResult result = runtime.run({.session = "s" + std::to_string(++turns), .fork = fork});
    std::istringstream trace(rig.trace(result.session));
    CHECK_FALSE(replay_trace(trace).divergence);
    CHECK(runtime.live_actors() == 0);
    return result;
  }

  TurnResult join(const std::vector<std::string>& tasks, Join join, int width = 16) {
    return run(tasks, {.join = std::move(join), .width = width, .summarise = false});
  }

  static std::string counted(const TurnResult& result) {
    std::string tasks;
    for (const Fork& fork : result.forks) {
      if (!fork.finding.lost) tasks += (*fork.demand)["task"].get<std::string>() + " ";
    }
    return tasks + std::string(to_string(result.answer.status));
  }

  Application application = librarian();
  std::shared_ptr<const Provider> executor_provider;
  int turns = 0;
  Script script = obeys;
  Rig rig{[this](const MockRequest& request) { return script(request); }};
};

}  // namespace

TEST_CASE_FIXTURE(Joining,
                  "the program's demands need no call to plan them, and none to sum them up") {
  application.merge_steps = {count_step()};
  application.may_dispatch = false;
  CHECK(counted(join({"1", "none", "3"}, {})) == "1 none 3 answered");
  CHECK(rig.requests().size() == 3);
  CHECK(rig.requests()[0].tools == std::vector<std::string>{"report_result", "report_not_found"});

  const TurnResult summed = run({"1", "2", "stall"}, {.join = Join{.first = 1, .good = "even"}});
  const Json shown = Json::parse(summed.answer.text);
  CHECK(shown["count"] == 1);
  CHECK_FALSE(shown["forks"][0].contains("result"));
  CHECK(shown["forks"][1]["result"]["n"] == 2);
  CHECK(summed.answer.status == TurnStatus::answered);
}

TEST_CASE_FIXTURE(
    Joining,
    "a join for the first good ones cancels the rest, and is partial only without enough") {
  // The first writes the cold prefix, and never ends.
  rig.provider.cache.wait_s = 3600;
  CHECK(counted(join({"stall", "fail", "1", "2"}, {.first = 2})) == "1 2 answered");
  CHECK(counted(join({"1", "4", "stall"}, {.first = 1, .good = "even"})) == "4 answered");
  CHECK(counted(join({"1", "stall", "9"},
                     {.first = 1, .schema = {{"properties", {{"n", {{"minimum", 5}}}}}}})) ==
        "9 answered");
  CHECK(counted(join({"1", "fail"}, {.first = 2})) == "1 fail partial");
  CHECK(counted(join({"1", "3"}, {.first = 1, .good = "even"})) == "not_found");

  const std::size_t before = rig.requests().size();
  CHECK(join({"1", "2", "3"}, {.first = 1}, 1).forks[2].finding.status == ForkStatus::cancelled);
  CHECK(rig.requests().size() == before + 1);
}

TEST_CASE_FIXTURE(Joining, "a deadline with no result is a failure, and never 'not found'") {
  const TurnResult result = join({"stall", "stall"}, {.deadline_s = 0.01});
  CHECK(result.forks[1].finding.status == ForkStatus::timed_out);
  CHECK(result.error.value().code == ErrorCode::timed_out);
  CHECK(counted(join({"1", "2"}, {.deadline_s = 600})) == "1 2 answered");
}

TEST_CASE_FIXTURE(Joining, "the first failure stops the others, and is the turn's error") {
  rig.provider.cache.wait_s = 0;
  const TurnResult result = join({"stall", "fail", "stall"}, {.stop_on_failure = true});
  CHECK(counted(result) == "fail failed");
  CHECK(result.error.value().code == ErrorCode::provider);
}

TEST_CASE_FIXTURE(Joining, "the best is chosen by a vote, a member or a judge") {
  using enum Join::Best;
  rig.provider.cache.wait_s = 0;
  const TurnResult voted = join({"7", "stall", "7", "7", "2"}, {.best = vote});
  CHECK(counted(voted) == "7 answered");
  CHECK(voted.forks[0].finding.score == 3);
  CHECK(counted(join({"5", "fail", "3", "9"}, {.best = lowest, .by = "n"})) == "3 answered");
  CHECK(counted(join({"5", "8", "6"}, {.best = highest, .by = "even"})) == "8 answered");
  CHECK(contains(join({"1"}, {.good = "broken"}).error.value().message, "no verdict"));
}

TEST_CASE_FIXTURE(Joining, "a fork that could never work is refused with its cause") {
  CHECK(contains(thrown_by([&] { join({}, {}); }), "at least one demand"));
  CHECK(contains(thrown_by([&] { join({"1"}, {.good = "odd"}); }), "no judge named odd"));
  CHECK(contains(thrown_by([&] { join({"1"}, {.best = Join::Best::lowest, .by = "m"}); }),
                 "join.by: m"));
  rig.limits.demands = 1;
  CHECK(contains(thrown_by([&] { join({"1", "2"}, {}); }), "limits.demands"));
  CHECK(rig.requests().empty());
}

TEST_CASE_FIXTURE(Joining, "an executor that lags gets a twin, and one result counts") {
  bool has_stalled = false;
  script = [&](const MockRequest& request) {
    return task_of(request) == "2" && !std::exchange(has_stalled, true) ? stalls() : obeys(request);
  };
  const TurnResult result = run({"1", "2"}, {.hedge = true, .summarise = false});
  CHECK(counted(result) == "1 2 answered");
  CHECK(contains(rig.trace(result.session), "1/1/1~1"));

  application.tools = {
      {.name = "write", .run = [](const Json&, const ToolContext&) { return Json(); }}};
  run({"1", "stall"}, {.join = Join{.deadline_s = 0.2}, .hedge = true, .summarise = false});
  CHECK_FALSE(contains(rig.trace("s2"), "~1"));
}

TEST_CASE_FIXTURE(
    Joining, "executors have their own model and prices, and a failure goes once to the main one") {
  application.escalate = true;
  application.tools = {
      {.name = "write", .run = [](const Json&, const ToolContext&) { return Json(); }}};
  ProviderOptions small = rig.provider;
  small.model = "small";
  small.prices = {.input = 1e6};
  executor_provider = http_provider(small);
  script = [](const MockRequest& request) {
    if (task_of(request) == "3" && request.history.size() == 1)
      return calls("write", Json::object());
    return request.model == "small" && task_of(request) != "1" ? says("prose") : obeys(request);
  };
  const TurnResult result = join({"1", "2", "3", "fail"}, {});
  CHECK(result.forks[1].finding.result.text() == R"({"n":2})");
  CHECK(result.forks[2].finding.error.value().code == ErrorCode::invalid_result);
  CHECK(result.forks[3].finding.error.value().code == ErrorCode::provider);
  std::set<std::string> escalated;
  for (const MockRequest& request : rig.requests()) {
    if (request.model != "small") escalated.insert(task_of(request));
  }
  CHECK(escalated == std::set<std::string>{"2", "fail"});
  CHECK(result.usage.cost > 0);
  CHECK(result.usage.cost < result.usage.input_tokens);
}

TEST_CASE_FIXTURE(Joining, "history is inherited or not for each fork") {
  run({"1"}, {.mode = ForkMode::inherit, .summarise = false});
  CHECK(rig.requests().back().history.size() == 4);
  run({"1"}, {.summarise = false});
  CHECK(rig.requests().back().history.size() == 1);
}

TEST_CASE_FIXTURE(Joining, "one cap counts the executors of all depths") {
  rig.limits = {.depth = 3, .turn_executors = 5};
  script = [](const MockRequest& request) {
    return request.history.size() == 1 ? dispatches({"a", "b"})
                                       : calls("report_result", {{"n", 1}});
  };
  const TurnResult result = join({"a", "b"}, {});
  CHECK(rig.requests().size() == 10);
  CHECK(result.answer.status == TurnStatus::partial);
  CHECK(std::ranges::count(result.limits, "turn_executors", &LimitReached::limit) == 1);
}

namespace {

/// The main agent's tool forks on its tasks, and adds up their results.
struct ForkingTool : Joining {
  ForkingTool() {
    application.may_dispatch = false;
    application.tools = {{.name = "add",
                          .run =
                              [this](const Json&, const ToolContext& context) {
                                int sum = 0;
                                for (const Fork& fork : context.fork({tasks}))
                                  sum += fork.finding.result->value("n", 0);
                                return Json(sum);
                              },
                          .read_only = true,
                          .forks = true}};
    script = [this](const MockRequest& request) {
      if (task_of(request) == "5" && std::exchange(stalls_once, false)) {
        is_stalled.count_down();
        return stalls();
      }
      return task_of(request).empty() && request.history.size() == 1 ? calls("add", Json::object())
                                                                     : obeys(request);
    };
  }

  std::vector<Json> tasks{"2", "5"};
  bool stalls_once = false;
  std::latch is_stalled{1};
};

}  // namespace

TEST_CASE_FIXTURE(ForkingTool,
                  "a tool's fork is in its turn's usage and trace, and needs no free thread") {
  application.judges["any"] = [](const Json&, const Json&) { return 1; };
  application.join.good = "any";
  RuntimeOptions options = rig.options();
  options.tool_threads = 1;
  const TurnResult result = Runtime(application, options).run({"Add.", "s"});
  CHECK(result.answer.text == "7");
  CHECK(result.usage.model_calls == 4);
  std::istringstream trace(rig.trace("s"));
  CHECK_FALSE(replay_trace(trace).divergence);
}

TEST_CASE_FIXTURE(ForkingTool, "a tool's fork ends with its turn") {
  stalls_once = true;
  Runtime& runtime = rig.runtime(application);
  const Turn turn = runtime.start({"Add."});
  is_stalled.wait();
  turn.cancel();
  CHECK(turn.wait().error.value().code == ErrorCode::cancelled);
  CHECK(runtime.live_actors() == 0);
}

TEST_CASE_FIXTURE(ForkingTool,
                  "a resumed tool gets its fork back, and no recorded call is repeated") {
  stalls_once = true;
  rig.limits.fork_width = 1;
  {
    Runtime first(application, rig.options());
    first.start({"Add.", "s"});
    is_stalled.wait();
    first.leave_turns();
  }
  CHECK(rig.runtime(application).resume("s").value().wait().answer.text == "7");
  CHECK(std::ranges::count(rig.requests(), "2", task_of) == 1);
}

TEST_CASE_FIXTURE(ForkingTool, "an approval below a tool's fork can wait for another process") {
  int paid = 0;
  application.tools.push_back({.name = "pay",
                               .run = [&](const Json&, const ToolContext&) { return Json(++paid); },
                               .needs_approval = true});
  script = [inner = script](const MockRequest& request) {
    return task_of(request) == "5" && request.history.size() == 1 ? calls("pay", Json::object())
                                                                  : inner(request);
  };
  RuntimeOptions options = rig.options();
  options.defer_approvals = true;
  const std::string call = Runtime(application, options).run({"Add.", "s"}).pending.at(0).id;
  CHECK(Runtime(application, options).decide("s", {{call, true}}).wait().answer.text == "7");
  CHECK(paid == 1);
}

}  // namespace tine::test
