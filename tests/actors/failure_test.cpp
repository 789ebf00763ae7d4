#include <condition_variable>
#include <csignal>
#include <latch>

#include <doctest/doctest.h>
#include <sys/resource.h>

#include "actors/machines/agent.hpp"
#include "protocols/provider.hpp"
#include "tests/support/rig.hpp"

namespace tine::test {
namespace {

/// Breaks its contract for one executor, which makes that executor's machine throw.
struct FaultyProvider : Provider {
  struct Client : ModelClient {
    std::unique_ptr<Pending> call(ModelCall call) override {
      const Message& last = call.history.back();
      ModelOutcome outcome{.reply = last.content == "go" ? dispatches({"good", "bad"}).message
                                                         : Message{.content = "ok"}};
      if (last.role == Role::user && contains(last.content, "bad")) outcome.reply.reset();
      call.on_done(outcome);
      return nullptr;
    }
  };
  ModelIdentity identity() const override { return {}; }
  std::unique_ptr<ModelClient> open(net::Loop&, const Prefix&, const Log&) const override {
    return std::make_unique<Client>();
  }
};

}  // namespace

TEST_CASE("an executor's failure is a typed value, and costs only that executor") {
  MockReply fault = stalls();
  Rig rig(forking({"good", "bad"}, [&](const MockRequest& request) {
    return task_of(request) == "bad" ? fault : diligent_executor(request);
  }));
  Application application = librarian();
  application.merge_steps = {count_step()};
  ErrorCode expected = ErrorCode::timed_out;
  SUBCASE("silent until the executor's time is up") {
    rig.limits.executor_timeout_s = 1;
  }
  SUBCASE("silent for longer than a reply may be") {
    rig.provider.http.idle_timeout_s = 1;
  }
  SUBCASE("a server error") {
    fault = fails(500);
    expected = ErrorCode::provider;
  }
  SUBCASE("a cut stream") {
    fault.fault = MockReply::Fault::cut;
    expected = ErrorCode::bad_reply;
  }
  SUBCASE("a result check that throws") {
    fault = says("nonsense");
    application.check_result = [](const Json& demand, const History&) {
      return demand["task"] == "good" ? Finding() : throw std::runtime_error("no");
    };
    expected = ErrorCode::rejected;
  }
  const TurnResult result = rig.runtime(application).run({"go"});
  CHECK(result.answer.status == TurnStatus::partial);
  CHECK(result.forks.at(0).finding.status == ForkStatus::found);
  CHECK(result.forks.at(1).finding.error->code == expected);
  const Json seen = results_in(rig.requests().back().history).back()["forks"][1];
  CHECK(seen["status"] == (expected == ErrorCode::timed_out ? "timed_out" : "failed"));
  CHECK(seen["error"]["code"] == std::string(to_string(expected)));
}

TEST_CASE("an actor that crashes is reported by its monitor") {
  Runtime runtime(librarian(), {std::make_shared<FaultyProvider>()});
  const TurnResult result = runtime.run({"go"});
  CHECK(result.answer.status == TurnStatus::partial);
  CHECK(result.forks.at(1).finding.error->message.starts_with("its actor crashed"));
  CHECK(runtime.run({"bad"}).error->code == ErrorCode::internal);
  CHECK(runtime.live_actors() == 0);
}

TEST_CASE("a machine ignores a result that is late or repeated") {
  const Rulebook rules({});
  const ExecutorStarted start{.scope = {Value(Json{{"task", "a"}})}};
  const auto executor = Agent::make(start, AgentId::parse("1/1/0"), rules);
  const EffectId call = std::get<CallModel>(executor->step(start).at(1)).id;
  const ModelOutcome unknown_call{.reply = calls("nothing", Json::object()).message};
  CHECK(executor->step(ModelFinished{{7, 7}, unknown_call}).empty());
  CHECK(executor->step(ModelFinished{call, unknown_call}).size() == 1);
  CHECK(executor->step(ModelFinished{call, unknown_call}).empty());
}

TEST_CASE("cancelling closes the sockets, sends nothing more and leaves a session that goes on") {
  std::latch stalled(2);
  std::latch hung_up(2);
  Rig rig(
      [&](const MockRequest& request) {
        if (request.history.back().content == "again") return says("fine");
        if (task_of(request).empty()) return dispatches({"a", "b", "queued"});
        stalled.count_down();
        return stalls();
      },
      {.on_hang_up = [&] { hung_up.count_down(); }});
  rig.limits.fork_width = 2;
  Runtime& runtime = rig.runtime(librarian());
  const Turn turn = runtime.start({"go", "s"});
  stalled.wait();
  CHECK(runtime.live_actors() == 3);
  CHECK(thrown_by([&] { runtime.start({"too soon", "s"}); }).starts_with("session_busy"));
  turn.cancel();

  const TurnResult result = turn.wait();
  hung_up.wait();
  CHECK(result.error->code == ErrorCode::cancelled);
  REQUIRE(result.forks.size() == 3);
  for (const Fork& fork : result.forks) CHECK(fork.finding.status == ForkStatus::cancelled);
  CHECK(runtime.live_actors() == 0);
  CHECK(rig.requests().size() == 3);
  // The mock refuses a history in which a call lacks its result.
  CHECK(runtime.run({"again", "s"}).answer.text == "fine");
}

TEST_CASE("a cancel at any moment ends the turn once and keeps the session whole") {
  Rig rig(forking({"a", "b"}, diligent_executor));
  Application application = librarian();
  application.merge_steps = {count_step()};
  Runtime& runtime = rig.runtime(application);
  for (int moment = 0; moment < 8; ++moment) {
    const std::string session = std::to_string(moment);
    std::optional<Turn> turn;
    std::latch known(1);
    int events = 0;
    turn = runtime.start({"go", session}, [&](const Progress&) {
      known.wait();
      if (events++ == moment) turn->cancel();
    });
    known.count_down();
    const TurnResult result = turn->wait();
    CHECK((result.error ? result.error->code == ErrorCode::cancelled : moment == 7));
    CHECK(runtime.run({"go", session}).answer.text == "done");
  }
}

TEST_CASE("destroying the runtime cancels its turns and tells running tools to stop") {
  std::latch running(1);
  Rig rig(forking({"a"}, diligent_executor));
  rig.limits.turns_in_flight = 1;
  Application application = librarian();
  application.tools[0].run = [&](const Json&, const ToolContext& context) {
    running.count_down();
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait(lock, context.stop, [] { return false; });
    return Json();
  };
  std::optional<Runtime> runtime(std::in_place, application, rig.options());
  const Turn turn = runtime->start({"go"});
  running.wait();
  CHECK(thrown_by([&] { runtime->start({"one too many"}); }).starts_with("overloaded"));
  runtime.reset();
  CHECK(turn.wait().error->code == ErrorCode::cancelled);
  turn.cancel();
}

TEST_CASE("when the turn's time is up, the fallback answers from what was found") {
  Rig rig([](const MockRequest& request) {
    if (task_of(request) == "good") return diligent_executor(request);
    const bool is_first = task_of(request).empty() && request.history.size() == 1;
    return is_first ? dispatches({"good", "bad"}) : stalls();
  });
  rig.limits.turn_timeout_s = 1;
  Application application = librarian();
  application.fallback = [](const TurnView& turn) {
    return Answer{TurnStatus::partial, turn.forks.at(0).finding.result->get<std::string>()};
  };
  const TurnResult result = rig.runtime(application).run({"go"});
  CHECK(result.answer.text == "read about good");
  CHECK(result.forks.at(1).finding.status == ForkStatus::timed_out);
}

TEST_CASE("failed attempts are retried, but never once the reader has seen text") {
  std::vector<MockReply> replies{fails(429), fails(503), stalls(), says("at last")};
  replies[0].headers = {{"Retry-After", "0"}};
  replies[2].fault = MockReply::Fault::cut;
  Rig rig([&, next = std::size_t{0}](const MockRequest&) mutable { return replies.at(next++); });
  rig.provider.http.retries = 3;
  Runtime& runtime = rig.runtime(librarian());
  SUBCASE("nobody reads along") {
    CHECK(runtime.run({"go"}).answer.text == "at last");
  }
  SUBCASE("a listener") {
    CHECK(runtime.run({"go"}, [](const Progress&) {}).error->code == ErrorCode::bad_reply);
  }
}

TEST_CASE("the key reaches the server and nothing else") {
  Rig rig([](const MockRequest& request) { return fails(401, "wrong: " + request.authorization); });
  rig.provider.api_key = "sk-very-secret";
  const TurnResult result = rig.runtime(librarian()).run({"go"});
  CHECK(rig.requests().at(0).authorization == "Bearer sk-very-secret");
  CHECK(result.error->code == ErrorCode::unauthorized);
  CHECK(result.error->message.starts_with("HTTP 401: wrong: Bearer [key] (check the key"));
  CHECK_FALSE(contains(read_file(result.trace), "secret"));
}

TEST_CASE("a step that cannot be written fails the turn before its effects start") {
  Rig rig([](const MockRequest&) { return says("hi"); });
  Runtime& runtime = rig.runtime({.prompt = std::string(2'000'000, 'x')});
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tiny{1'000'000, usual.rlim_max};
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tiny);
  const TurnResult result = runtime.run({"go", "s"});
  setrlimit(RLIMIT_FSIZE, &usual);
  CHECK(result.error->code == ErrorCode::storage);
  CHECK(rig.requests().empty());
  CHECK(runtime.run({"go", "s"}).answer.text == "hi");
}

}  // namespace tine::test
