#include <atomic>

#include <doctest/doctest.h>

#include "tests/support/rig.hpp"

namespace tine::test {
namespace {

/// One executor that makes `replies` in turn and then stops.
struct OneExecutor {
  OneExecutor() {
    application.tools[0].run = [this](const Json& arguments, const ToolContext&) {
      ++lookups;
      if (arguments["query"] == "throw") throw std::runtime_error("shelf collapsed");
      return arguments["query"] == "long" ? Json(std::string(5000, '"')) : arguments["query"];
    };
  }

  /// The tool results that the executor saw.
  std::vector<Json> run(std::vector<MockReply> script) {
    replies = std::move(script);
    result = rig.runtime(application).run({"go"});
    History last;
    for (const MockRequest& request : rig.requests()) {
      if (task_of(request) == "a") last = request.history;
    }
    return results_in(last);
  }

  static MockReply lookup(const std::string& query) { return calls("lookup", {{"query", query}}); }

  std::vector<MockReply> replies;
  std::size_t next = 0;
  std::atomic<int> lookups = 0;
  Application application = librarian();
  TurnResult result;
  Rig rig{forking({"a"}, [this](const MockRequest& request) {
    return task_of(request) == "a" && next < replies.size() ? replies[next++] : says("finished");
  })};
};

std::string error_of(const Json& result) {
  return result.at("error").at("code").get<std::string>() + ": " +
         result["error"]["message"].get<std::string>();
}

}  // namespace

TEST_CASE_FIXTURE(OneExecutor,
                  "an executor is refused the main agent's tools and told what to do") {
  application.tools.push_back(
      {.name = "plan", .run = application.tools[0].run, .callers = Callers::main_agent});
  application.tools.push_back({.name = "finish", .ends_turn = true});
  const auto results =
      run({dispatches({"x"}), calls("plan", Json::object()), calls("finish", Json::object())});
  REQUIRE(results.size() == 3);
  for (const Json& refusal : results) {
    CHECK(error_of(refusal).starts_with("refused: An executor may not call"));
    CHECK(error_of(refusal).ends_with(
        "with lookup, then reply with your result, without a tool call."));
  }
  CHECK(lookups == 0);
}

TEST_CASE_FIXTURE(OneExecutor, "a greater depth lets an executor fork") {
  rig.limits.depth = 2;
  CHECK(run({dispatches({"x", "y"})}).at(0)["forks"].size() == 2);
  CHECK(result.usage.model_calls == 6);
}

TEST_CASE_FIXTURE(OneExecutor, "an executor has two searches, and a repeat is not one of them") {
  const auto results =
      run({lookup("x"), calls({{"", "lookup", R"({ "query" : "x" })"}}), lookup("y"), lookup("z")});
  REQUIRE(results.size() == 4);
  CHECK(results[1] == "x");
  CHECK(results[2] == "y");
  CHECK(error_of(results[3]).starts_with("limit: You have used your 2 calls of lookup"));
  CHECK(lookups == 2);
}

TEST_CASE_FIXTURE(OneExecutor, "only calls to read-only tools are reused") {
  int expected = 1;
  SUBCASE("read-only") {}
  SUBCASE("with side effects") {
    application.tools[0].read_only = false;
    expected = 2;
  }
  SUBCASE("turned off") {
    rig.limits.reuse_repeated_calls = false;
    expected = 2;
  }
  const ToolCall call = lookup("x").message.calls[0];
  CHECK(Json(run({calls({call, call})})) == Json{"x", "x"});
  CHECK(lookups == expected);
}

TEST_CASE_FIXTURE(OneExecutor, "bad calls go back to the model as error results") {
  const auto results = run({calls({{"", "lookup", R"({"query":"x)"},
                                   {"", "lokup", "{}"},
                                   {"", "lookup", R"({"query":7})"},
                                   {"", "lookup", ""},
                                   {"", "lookup", std::string(100'000, '[')},
                                   {"", "lookup", R"({"query":"throw"})"},
                                   {"", "lookup", R"({"query":"ok","page":null})"}})});
  REQUIRE(results.size() == 7);
  CHECK(contains(error_of(results[0]), "not a valid JSON object"));
  CHECK(error_of(results[1]).starts_with("unknown_tool"));
  CHECK(error_of(results[2]).starts_with("bad_input: arguments[query]"));
  CHECK(contains(error_of(results[3]), R"(lacks the required "query", of type string)"));
  CHECK(error_of(results[4]).starts_with("bad_input"));
  CHECK(error_of(results[5]) == "tool_failed: shelf collapsed");
  CHECK(results[6] == "ok");
}

TEST_CASE_FIXTURE(OneExecutor, "a long result is cut to the limit and says so") {
  rig.limits.result_bytes = 300;
  const Json cut = run({lookup("long")}).at(0);
  CHECK(cut["truncated"] == true);
  CHECK(cut.dump().size() <= 300);
}

TEST_CASE_FIXTURE(OneExecutor, "calls beyond the limit for one reply are refused") {
  rig.limits.calls_per_reply = 1;
  const auto results = run({calls({lookup("x").message.calls[0], lookup("y").message.calls[0]})});
  CHECK(error_of(results.at(1)).starts_with("limit"));
}

TEST_CASE_FIXTURE(OneExecutor, "an executor that never finishes stops after six steps") {
  run(std::vector(50, lookup("x")));
  CHECK(next == 6);
  CHECK(result.forks.at(0).finding.error->code == ErrorCode::limit);
  CHECK(result.answer.status == TurnStatus::partial);
}

TEST_CASE("a main agent that forks without end gets its rounds and its steps, and no more") {
  Rig rig([](const MockRequest& request) {
    return task_of(request).empty() ? dispatches({"a"}) : says("ok");
  });
  Application application = librarian();
  SUBCASE("one round") {}
  SUBCASE("two rounds, through the merge") {
    rig.limits.fork_rounds = 2;
    application.merge_steps = {count_step()};
  }
  const TurnResult result = rig.runtime(application).run({"go"});
  CHECK(std::ssize(result.forks) == rig.limits.fork_rounds);
  CHECK(result.usage.model_calls == rig.limits.turn_steps + rig.limits.fork_rounds);
  CHECK(result.answer.status == TurnStatus::partial);
  CHECK(result.answer.text.starts_with("ok"));
  CHECK(std::ranges::count(result.limits, "turn_steps", &LimitReached::limit) == 1);
}

TEST_CASE("a dispatch with too many demands is refused whole") {
  Rig rig(forking({"a", "b", "c"}, diligent_executor));
  rig.limits.demands = 2;
  CHECK(rig.runtime(librarian()).run({"go"}).forks.empty());
  CHECK(error_of(results_in(rig.requests().back().history).at(0)).starts_with("limit"));
}

TEST_CASE("a bad application, option or request is refused with its cause") {
  const auto provider = scripted_provider([](const History&) { return Message{.content = "hi"}; });
  const auto with_tool = [&](const Tool& tool) {
    Application application = librarian();
    application.tools.push_back(tool);
    return thrown_by([&] { Runtime(application, {provider}); });
  };
  CHECK(contains(with_tool(librarian().tools[0]), "lookup is already taken"));
  CHECK(contains(with_tool({.name = "a b", .ends_turn = true}), "must be 1 to 64 letters"));
  CHECK(contains(with_tool({.name = "idle"}), "needs exactly one"));
  CHECK(contains(with_tool({.name = "x", .parameters = {{"type", 1}}, .ends_turn = true}),
                 "no JSON Schema"));
  CHECK(contains(thrown_by([&] { Runtime(librarian(), {provider, {.fork_width = 0}}); }),
                 "limits.fork_width"));

  Runtime runtime(librarian(), {provider});
  CHECK(thrown_by([&] { runtime.run({" \n"}); }) == "bad_input: the request is empty");
  CHECK(contains(thrown_by([&] { runtime.run({"caf\xe9"}); }), "not UTF-8"));
  CHECK(contains(thrown_by([&] { runtime.run({std::string(40'000, 'x')}); }),
                 "limits.request_bytes"));
  CHECK(contains(thrown_by([&] { runtime.run({"hi", "a\nb"}); }), "session id"));
}

}  // namespace tine::test
