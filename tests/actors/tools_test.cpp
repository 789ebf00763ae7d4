#include <atomic>
#include <fstream>
#include <future>
#include <latch>
#include <sstream>
#include <thread>

#include <doctest/doctest.h>

#include "tests/support/rig.hpp"
#include "tine/replay.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;

Application with_async_lookup(decltype(Tool::run_async) run) {
  Application application = librarian();
  application.tools[0].run = nullptr;
  application.tools[0].run_async = std::move(run);
  return application;
}

/// What the model was told of the lookups, in the order in which it heard of them.
std::vector<Json> lookups(const Rig& rig) {
  std::vector<Json> results;
  for (const MockRequest& request : rig.requests()) {
    if (request.history.back().tool == "lookup")
      results.push_back(results_in(request.history).back());
  }
  return results;
}

TEST_CASE("asynchronous calls wait without a thread, and are answered from any") {
  constexpr int forks = 12;
  Rig rig(forking(std::vector<std::string>(forks, "a"), diligent_executor));
  std::vector<ToolReply> waiting;
  std::latch all_waiting(forks);
  Runtime& runtime =
      rig.runtime(with_async_lookup([&](const Json&, const ToolContext&, ToolReply reply) {
        waiting.push_back(std::move(reply));
        all_waiting.count_down();
      }));
  const Turn turn = runtime.start({"Go."});
  all_waiting.wait();
  for (const ToolReply& reply : waiting) {
    reply.send({{"page", 7}});
    reply.send({{"page", 8}});
  }
  const TurnResult result = turn.wait();
  CHECK(result.answer.status == TurnStatus::answered);
  CHECK(lookups(rig) == std::vector<Json>(forks, {{"page", 7}}));
  CHECK_FALSE(replay_trace(result.trace).divergence);
}

TEST_CASE("an asynchronous call that throws, fails or is dropped costs only that call") {
  Rig rig(forking({"throw", "fail", "drop"}, diligent_executor));
  rig.limits.fork_width = 1;
  rig.runtime(
         with_async_lookup([](const Json& arguments, const ToolContext&, const ToolReply& reply) {
           if (arguments["query"] == "throw") throw std::runtime_error("on fire");
           if (arguments["query"] == "fail") reply.fail({ErrorCode::unreachable, "no\nline"});
         }))
      .run({"Go."});
  const std::vector<Json> results = lookups(rig);
  REQUIRE(results.size() == 3);
  CHECK(results[0]["error"] == Json{{"code", "tool_failed"}, {"message", "on fire"}});
  CHECK(results[1]["error"] == Json{{"code", "unreachable"}, {"message", "no line"}});
  CHECK(contains(results[2].dump(), "dropped the call"));
}

TEST_CASE("a reply and its context outlive the runtime, which stops the call") {
  std::promise<std::pair<ToolReply, const ToolContext*>> called;
  {
    Rig rig(forking({"a"}, diligent_executor));
    rig.runtime(with_async_lookup([&](const Json&, const ToolContext& context, ToolReply reply) {
         called.set_value({std::move(reply), &context});
       }))
        .start({.text = "Go.", .user = "ann"});
    const auto [reply, context] = called.get_future().get();
    called = {};
    called.set_value({reply, context});
    CHECK_FALSE(context->stop.stop_requested());
  }
  const auto [reply, context] = called.get_future().get();
  CHECK(context->stop.stop_requested());
  CHECK(context->user == "ann");
  reply.send("too late");
}

TEST_CASE("an approval that comes after the runtime has gone runs nothing") {
  Rig rig(forking({"a"}, diligent_executor));
  bool has_run = false;
  Application application = with_async_lookup([&](auto&&...) { has_run = true; });
  application.tools[0].needs_approval = true;
  std::promise<std::function<void(bool)>> asked;
  RuntimeOptions options = rig.options();
  options.approve = [&](const auto&, const auto&, const auto&, const auto& decide) {
    asked.set_value(decide);
  };
  std::optional<Runtime> runtime(std::in_place, application, options);
  runtime->start({"Go."});
  const auto decide = asked.get_future().get();
  runtime.reset();
  decide(true);
  CHECK_FALSE(has_run);
}

TEST_CASE("a tool's concurrency holds across turns and loops") {
  Rig rig(forking({"a", "b", "c", "d"}, diligent_executor));
  rig.threads = 2;
  Application application = librarian();
  std::atomic<int> running = 0;
  std::atomic<int> most = 0;
  std::latch two_at_once(2);
  std::atomic<int> calls = 0;
  application.tools[0].limits.concurrency = 2;
  application.tools[0].run = [&](const Json&, const ToolContext&) {
    const int now = ++running;
    if (now > 2) most = now;
    if (calls++ < 2) two_at_once.arrive_and_wait();
    std::this_thread::yield();
    --running;
    return Json("ok");
  };
  Runtime& runtime = rig.runtime(application);
  for (const Turn& turn : {runtime.start({"Go."}), runtime.start({"Go."}), runtime.start({"Go."})})
    CHECK(turn.wait().answer.status == TurnStatus::answered);
  CHECK(calls == 12);
  CHECK(most == 0);
}

TEST_CASE("a tool's rate holds calls back without timing their executors out") {
  Rig rig(forking({"a", "b"}, diligent_executor));
  Application application = librarian();
  application.tools[0].limits.calls_per_minute = 0.01;
  std::promise<void> first_done;
  const Turn turn =
      rig.runtime(application).start({"Go."}, [&, seen = false](const Progress& progress) mutable {
        if (progress.kind == Progress::Kind::fork_finished && !std::exchange(seen, true))
          first_done.set_value();
      });
  first_done.get_future().wait();
  turn.cancel();
  const std::vector<Fork> forks = turn.wait().forks;
  CHECK(lookups(rig).size() == 1);
  CHECK(std::ranges::count(forks, ForkStatus::cancelled,
                           [](const Fork& fork) { return fork.finding.status; }) == 1);
}

TEST_CASE("a call past its tool's time limit fails, is stopped, and knew its deadline") {
  Rig rig(forking({"a"}, diligent_executor));
  Application application = librarian();
  application.tools[0].limits.timeout_s = 0.2;
  std::promise<std::chrono::steady_clock::duration> time_given;
  application.tools[0].run = [&](const Json&, const ToolContext& context) {
    const auto left = context.deadline - std::chrono::steady_clock::now();
    std::latch stopped(1);
    const std::stop_callback on_stop(context.stop, [&] { stopped.count_down(); });
    stopped.wait();
    time_given.set_value(left);
    return Json("late");
  };
  rig.runtime(application).run({"Go."});
  CHECK(lookups(rig).at(0)["error"]["code"] == "timed_out");
  CHECK(time_given.get_future().get() <= 200ms);
}

TEST_CASE("a plain tool's deadline is its executor's") {
  Rig rig(forking({"a"}, diligent_executor));
  Application application = librarian();
  std::chrono::steady_clock::duration left{};
  application.tools[0].run = [&](const Json&, const ToolContext& context) {
    left = context.deadline - std::chrono::steady_clock::now();
    return Json();
  };
  rig.runtime(application).run({"Go."});
  CHECK(left > 0s);
  CHECK(left <= 90s);
}

TEST_CASE("an approver that blocks holds up no other tool") {
  std::latch has_run(1);
  Application application = librarian();
  application.tools.push_back(application.tools[0]);
  application.tools[0].needs_approval = true;
  application.tools[1].name = "other";
  application.tools[1].run = [&](const Json&, const ToolContext&) {
    has_run.count_down();
    return Json(1);
  };
  const auto model = [](const History& history) -> Message {
    if (history.size() > 1) return {.content = history.messages()[2]->is_error ? "no" : "yes"};
    return {.calls = {{"1", "lookup", R"({"query": "q"})"}, {"2", "other", R"({"query": "q"})"}}};
  };
  const auto approve = [&](const auto&, const auto&, const auto&, const auto& decide) {
    has_run.wait();
    decide(true);
  };
  Runtime runtime(application,
                  {.provider = scripted_provider(model), .tool_threads = 1, .approve = approve});
  CHECK(runtime.run({"Go."}).answer.text == "yes");
}

TEST_CASE("a character that a provider streams in two pieces reaches the listener whole") {
  const auto model = [](const ModelRequest&, const ModelReply& reply) {
    for (const char byte : std::string("a水é")) reply.stream({byte});
    reply.send({.content = "a水é"});
  };
  std::vector<std::string> pieces;
  Runtime(librarian(), {.provider = custom_provider(model)})
      .run({"Go."}, [&](const Progress& progress) { pieces.push_back(progress.text); });
  CHECK(pieces == std::vector<std::string>{"a", "水", "é"});
}

TEST_CASE("credentials reach the tool, and neither the trace nor the model") {
  const std::string token = "sk-\"secret\"-1234";
  Rig rig(forking({"echo", "throw"}, diligent_executor));
  Application application = librarian();
  application.tools[0].run = [](const Json& arguments, const ToolContext& context) {
    const std::string& seen = context.credentials.at("token");
    if (arguments["query"] == "throw") throw std::runtime_error(std::string(990, 'x') + seen);
    context.notes = {{"sent", seen}};
    return Json{{"url", {"?key=" + seen}}, {seen, context.credentials.at("region")}};
  };
  rig.limits.fork_width = 1;
  const TurnResult result =
      rig.runtime(application)
          .run({.text = "Go.", .credentials = {{"token", token}, {"region", "eu"}}});
  CHECK(lookups(rig).at(0) == Json{{"url", {"?key=[redacted]"}}, {"[redacted]", "eu"}});
  std::ostringstream trace;
  trace << std::ifstream(result.trace).rdbuf();
  CHECK(contains(trace.str(), "[redacted]"));
  CHECK_FALSE(contains(trace.str(), "sk-"));
  for (const MockRequest& request : rig.requests()) CHECK_FALSE(contains(request.body, "sk-"));
}

TEST_CASE("a tool that needs approval runs only on a yes") {
  Rig rig(forking({"yes", "no", "drop", "throw"}, diligent_executor));
  rig.limits.fork_width = 1;
  Application application = librarian();
  std::vector<Json> ran;
  application.tools[0].needs_approval = true;
  application.tools[0].run = [&](const Json& arguments, const ToolContext&) {
    return ran.emplace_back(arguments["query"]);
  };
  RuntimeOptions options = rig.options();
  std::size_t approved = 0;
  SUBCASE("with an approver") {
    approved = 1;
    options.approve = [](const std::string& tool, const Json& arguments, const ToolContext&,
                         const std::function<void(bool)>& decide) {
      if (arguments["query"] == "throw") throw std::runtime_error("no terminal");
      if (arguments["query"] != "drop") decide(tool == "lookup" && arguments["query"] == "yes");
    };
  }
  SUBCASE("with none") {}
  Runtime(application, options).run({"Go."});
  CHECK(ran == std::vector<Json>(approved, "yes"));
  const std::vector<Json> results = lookups(rig);
  REQUIRE(results.size() == 4);
  for (std::size_t at = approved; at < results.size(); ++at)
    CHECK(results[at]["error"]["code"] == "refused");
}

TEST_CASE("a tool's bad limit is named") {
  Application application = librarian();
  application.tools[0].limits.concurrency = -1;
  Rig rig(diligent_executor);
  CHECK(contains(thrown_by([&] { rig.runtime(application); }), "lookup.limits.concurrency"));
}

}  // namespace
}  // namespace tine::test
