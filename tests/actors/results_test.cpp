#include "actors/machines/results.hpp"

#include <atomic>
#include <random>

#include <doctest/doctest.h>

#include "protocols/json.hpp"
#include "protocols/parts.hpp"
#include "tests/support/rig.hpp"
#include "trace/difference.hpp"
#include "trace/outline.hpp"

namespace tine::test {
namespace {

Application typed_librarian() {
  Application application = librarian();
  application.required = Required::fork;
  application.result_schema = Json::parse(
      R"({"type":"array","items":{"$ref":"#/$defs/n"},"$defs":{"n":{"type":"integer"}}})");
  application.output_schema = Json::parse(R"({"type":"object","required":["sum"]})");
  return application;
}

MockReply typed_reply(const MockRequest& request) {
  if (!task_of(request).empty()) return says(R"(Here: ["1", 2])");
  return says(request.history.back().role == Role::user ? R"({"demands":[{"task":"a"}]})"
                                                        : R"({"sum":3})");
}

}  // namespace

TEST_CASE("each provider is asked for a known shape in its own way, after the same prefix") {
  const auto [provider, choice] = [] {
    std::pair<std::string, std::string> way;
    SUBCASE("a schema") {
      way = {"ollama", R"("none")"};
    }
    SUBCASE("Chat Completions") {
      way = {"openai", R"({"function":{"name":"parallel_dispatch"},"type":"function"})"};
    }
    SUBCASE("Responses") {
      way = {"openai-responses", R"({"name":"parallel_dispatch","type":"function"})"};
    }
    SUBCASE("Messages") {
      way = {"anthropic", R"({"name":"parallel_dispatch","type":"tool"})"};
    }
    SUBCASE("not at all") {
      way = {"deepseek", "null"};
    }
    return way;
  }();
  Rig rig(typed_reply);
  rig.provider.provider = provider;
  if (provider == "anthropic") rig.provider.model = "claude-haiku-4-5";
  const TurnResult result = rig.runtime(typed_librarian()).run({"go"});
  CHECK(result.answer.output.text() == R"({"sum":3})");
  CHECK(result.forks.at(0).finding.result.text() == "[1,2]");
  const std::vector<MockRequest> requests = rig.requests();
  const Json plan = Json::parse(requests.at(0).body);
  CHECK(member(plan, "tool_choice").dump() == choice);
  CHECK(plan.contains("response_format") == (provider == "ollama"));
  for (const MockRequest& request : requests) CHECK(request.prefix == requests[0].prefix);
}

TEST_CASE("a server that refuses a constraint is asked without it, from then on") {
  Rig rig([](const MockRequest& request) {
    return contains(request.body, "tool_choice") ? fails(400, "tool_choice is not supported")
                                                 : typed_reply(request);
  });
  Runtime& runtime = rig.runtime(typed_librarian());
  CHECK(runtime.run({"go"}).answer.output.text() == R"({"sum":3})");
  const std::size_t with_refusals = rig.requests().size();
  runtime.run({"go"});
  CHECK(rig.requests().size() == with_refusals + 3);
}

TEST_CASE("a read is reused until anyone in the turn has written, and a polled one never") {
  std::atomic<int> reads = 0;
  Application application = librarian();
  application.tools[0].run = [&](const Json&, const ToolContext&) { return Json(++reads); };
  application.tools.push_back(
      {.name = "save", .run = [](const Json&, const ToolContext&) { return Json("saved"); }});
  int expected = 2;
  SUBCASE("reused") {}
  SUBCASE("polled") {
    application.tools[0].polled = true;
    expected = 4;
  }
  Rig rig([](const MockRequest& request) {
    const std::size_t done = results_in(request.history).size();
    if (!task_of(request).empty()) return done == 0 ? calls("save", Json::object()) : says("saved");
    if (done == 2) return dispatches({"save"});
    return done < 5 ? calls("lookup", {{"query", "stock"}}) : says("done");
  });
  const TurnResult result = rig.runtime(application).run({"go"});
  CHECK(result.answer.text == "done");
  CHECK(reads == expected);
  CHECK(results_in(rig.requests().back().history).back() == expected);
}

TEST_CASE("executors at any depth work under the user's and the turn's sections") {
  Application application = librarian();
  application.sections = {
      {.name = "who", .text = "The user is {{user}}.", .changes = Changes::per_user},
      {.name = "when", .text = "It is <late>.", .changes = Changes::per_turn}};
  Rig rig(forking({"middle"}, [](const MockRequest& request) {
    const bool forks = task_of(request) == "middle" && request.history.size() == 1;
    return forks ? dispatches({"deep"}) : says("done");
  }));
  rig.limits.depth = 2;
  rig.runtime(application).run({.text = "go", .user = "ann"});
  const MockRequest deep = rig.requests().at(2);
  REQUIRE(task_of(deep) == "deep");
  CHECK(contains(deep.history.back().content, "The user is ann."));
  CHECK(contains(deep.history.back().content, "It is &lt;late>."));
  CHECK(contains(deep.history.back().content, "Your tools: lookup."));
}

TEST_CASE("a limit on cost is refused wherever there are no prices") {
  const auto start = [](std::shared_ptr<const Provider> provider) {
    return Runtime(librarian(), {.provider = std::move(provider), .limits = {.turn_cost = 1}})
        .run({"go"});
  };
  CHECK(
      contains(thrown_by([&] { start(http_provider({.model = "unknown"})); }), "turn_cost needs"));
  CHECK(contains(
      thrown_by([&] { start(scripted_provider([](const History&) { return Message(); })); }),
      "turn_cost needs"));
  const TurnResult result = start(custom_provider(
      [](const ModelRequest&, const ModelReply& reply) { reply.send({.content = "hi"}); }));
  CHECK(result.error.value().code == ErrorCode::bad_setting);
}

TEST_CASE("a call many times the window does not wedge its session") {
  constexpr std::size_t window_bytes = 40'000;
  Rig rig([](const MockRequest& request) {
    if (request.body.size() > window_bytes) return fails(400, "maximum context length");
    if (request.history.back().content != "first") return says("fine");
    return calls("lookup", {{"query", std::string(5 * window_bytes, 'x')}});
  });
  SUBCASE("with a window") {
    rig.context.window_tokens = 8000;
  }
  SUBCASE("with none") {}
  Runtime& runtime = rig.runtime(librarian());
  runtime.run({"first", "s"});
  CHECK(runtime.run({"second", "s"}).answer.text == "fine");
}

TEST_CASE("results that outgrow the window each get a share, and the turn says so") {
  Rig rig(forking({"a", "b", "c", "d", "e", "f"}, [](const MockRequest& request) {
    std::string result = "about " + task_of(request);
    for (int word = 0; word < 1500; ++word) result += " more";
    return says(result);
  }));
  rig.context.window_tokens = 6000;
  const TurnResult result = rig.runtime(librarian()).run({"go"});
  CHECK(result.answer.status == TurnStatus::partial);
  CHECK(result.limits.at(0).limit == "window_tokens");
  CHECK(contains(rig.requests().back().history.back().content, "about f"));
}

TEST_CASE("a dispatch's result keeps its bound, stays JSON, and says if it is not whole") {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): repeatable on purpose.
  for (int round = 0; round < 200; ++round) {
    Policy policy;
    policy.limits.dispatch_result_bytes = static_cast<int>(256 + (random() % 6000));
    const auto text = [&] { return Value(std::string(random() % 900, "a\"<"[random() % 3])); };
    std::vector<Fork> forks(1 + (random() % 12));
    for (Fork& fork : forks) fork = {.demand = text(), .finding = Finding{.result = text()}};
    const std::map<std::string, Value> steps{{"step", text()}};
    const OpenResults open{{with_note(tool_message("id", "parallel_dispatch", "{}"), "Conclude.")}};
    const MergeFinished merged = close_results({}, open, forks, steps, policy);

    const std::string& content = merged.history.back().content;
    REQUIRE(std::ssize(content) <= policy.limits.dispatch_result_bytes);
    const Json shown = Json::parse(content);
    bool is_whole =
        shown["forks"].size() == forks.size() && member(shown, "step") == *steps.at("step");
    for (std::size_t at = 0; is_whole && at < forks.size(); ++at)
      is_whole = shown["forks"][at]["result"] == *forks[at].finding.result;
    REQUIRE(merged.cut_by.empty() == is_whole);
  }
}

TEST_CASE("a replay's outline of an effect has its codes and data, and none of its wording") {
  const auto outline = [](const Error& error, const std::string& note, const std::string& data) {
    const History history =
        History()
            .with(user_message({fact_part("demand", Value(data)), note_part(note)}))
            .with(error_result("1", "lookup", error))
            .with(with_note(tool_message("2", "lookup", "{}"), note));
    const Report report{ForkFinished{.finding = failed_finding(error),
                                     .shortfalls = Shortfalls{{{"depth", note}}}}};
    return trace::spelled_out(trace::outline(CallModel{.history = history})) +
           trace::spelled_out(trace::outline(report));
  };
  const std::string recorded = outline({ErrorCode::limit, "too many"}, "Stop.", "a");
  CHECK(recorded == outline({ErrorCode::limit, "zu viele"}, "Halt!", "a"));
  CHECK(recorded != outline({ErrorCode::refused, "too many"}, "Stop.", "a"));
  CHECK(recorded != outline({ErrorCode::limit, "too many"}, "Stop.", "b"));
}

}  // namespace tine::test
