#include <latch>

#include <doctest/doctest.h>

#include "tests/actors/payments.hpp"

namespace tine::test {
namespace {

struct Waiting : Payments {
  Waiting() {
    application.tools.back().needs_approval = true;
    defers = true;
  }

  std::vector<PendingCall> ask(const std::string& text) {
    const TurnResult result = process()->run({text, "s", "ann"});
    CHECK(result.answer.status == TurnStatus::needs_approval);
    return result.pending;
  }

  TurnResult decide(const Decision& decision) { return process()->decide("s", {decision}).wait(); }
};

}  // namespace

TEST_CASE_FIXTURE(Waiting,
                  "executors' calls wait with no actor left, and are answered in any order") {
  const auto first = process();
  const std::vector<PendingCall> pending = first->run({"fork a b c", "s", "ann"}).pending;
  REQUIRE(pending.size() == 3);
  CHECK(*pending[1].arguments == Json{{"what", "b"}});
  CHECK(first->open_turns()["turns"][0]["pending"].size() == 3);
  CHECK(replayed().turns.at(0).pending.size() == 3);
  CHECK(first->live_actors() == 0);
  defers = false;

  CHECK(decide({pending[2].id, true, Value(Json{{"what", "less"}})}).pending.size() == 2);
  CHECK(contains(last_request(), "replaced its arguments"));
  CHECK(decide({.call = pending[0].id, .reason = "Too dear."}).pending.size() == 1);
  CHECK(contains(last_request(), "Too dear."));
  const TurnResult result = decide({pending[1].id, true});
  CHECK(result.answer.status == TurnStatus::answered);
  CHECK(paid == Words{"less", "b"});
  CHECK(std::cmp_equal(result.usage.model_calls, rig.requests().size()));
  CHECK_FALSE(replayed().divergence);
}

TEST_CASE_FIXTURE(Waiting,
                  "the calls of one reply are asked about together, and run in their order") {
  const std::vector<PendingCall> pending = ask("a b");
  REQUIRE(pending.size() == 2);
  CHECK(decide({pending[1].id, true}).pending.at(0).id == pending[0].id);
  CHECK(paid.empty());
  CHECK(decide({pending[0].id, true}).answer.text == "done");
  CHECK(paid == Words{"a", "b"});
}

TEST_CASE_FIXTURE(Waiting, "a bad decision changes nothing, and a repeated one pays once") {
  const std::string call = ask("a").at(0).id;
  const std::string before = rig.trace("s");
  CHECK(contains(thrown_by([&] { decide({"other", true}); }), "these do: " + call));
  CHECK(contains(thrown_by([&] { decide({call, true, Value(Json{{"who", 1}})}); }),
                 "do not suit pay"));
  CHECK(contains(thrown_by([&] { process()->run({"more", "s", "ann"}); }),
                 "waits for the approval of " + call));
  CHECK(rig.trace("s") == before);

  auto copy = std::async([&] { return decide({call, true}); });
  CHECK(decide({call, true}).answer.text == "done");
  CHECK(copy.get().answer.text == "done");
  CHECK(contains(thrown_by([&] { decide({call, false}); }), "has already been approved"));
  CHECK(paid == Words{"a"});
}

TEST_CASE_FIXTURE(Waiting, "an approval outlasts weeks, an edit of memory and deploys") {
  application.memory.emplace();
  const std::vector<PendingCall> pending = ask("fork a b");
  skipped = std::chrono::days(20);
  process()->remember("ann", {"like:book:maps"});
  application.prompt = "Another prompt.";
  rig.provider.model = "newer";
  CHECK(decide({pending[0].id, true}).pending.size() == 1);
  CHECK(contains(last_request(), "newer"));
  CHECK(contains(last_request(), librarian().prompt));
  CHECK(process()->session("s")["status"] == "open");

  application.tools.pop_back();
  CHECK(contains(thrown_by([&] { decide({pending[1].id, true}); }), "no longer available"));
  CHECK(contains(
      thrown_by([&] { Runtime({.prompt = "Sing."}, options()).decide("s", {{pending[1].id}}); }),
      "another agent's"));
  CHECK(decide({pending[1].id, false}).answer.text == "done");
  CHECK(paid == Words{"a"});
  script = [](const MockRequest&) { return says("hello"); };
  process()->run({"hello", "s", "ann"});
  CHECK(contains(last_request(), "Another prompt."));
  CHECK_FALSE(replayed().divergence);
}

TEST_CASE_FIXTURE(Waiting,
                  "an approval covers one run: not a repeated read, nor a call after an erasure") {
  application.tools.back().read_only = true;
  script = [](const MockRequest&) { return calls("pay", {{"what", "a"}}); };
  const std::string call = ask("a").at(0).id;
  CHECK(decide({call, true}).pending.size() == 1);
  process()->forget_user("ann");
  skipped = std::chrono::hours(1);
  ask("a");
  CHECK(contains(thrown_by([&] { decide({call, true}); }), "no call"));
  CHECK(paid == Words{"a"});
}

TEST_CASE_FIXTURE(Waiting, "a cancel is not lost, wherever it meets the turn") {
  const auto runtime = process();
  for (std::size_t round = 0; round < 40; ++round) {
    const std::string session = std::to_string(round);
    const Turn turn = runtime->submit({.text = "a", .session = session, .key = session});
    for (std::size_t look = 0; look < round; ++look) runtime->open_turns();
    runtime->cancel(session).value().wait();
    turn.wait();
    REQUIRE(runtime->open_turns()["turns"].empty());
  }
}

TEST_CASE_FIXTURE(Waiting, "a cancel or the session's end leaves nothing to approve") {
  const std::string call = ask("fork a").at(0).id;
  SUBCASE("a cancel") {
    CHECK(process()->cancel("s")->wait().error->code == ErrorCode::cancelled);
  }
  SUBCASE("its end") {
    process()->end_session("s");
  }
  CHECK(process()->open_turns()["turns"].empty());
  CHECK(contains(thrown_by([&] { decide({call, true}); }), "bad_input"));
  CHECK(ask("b").size() == 1);
  CHECK_FALSE(contains(last_request(), "may or may not"));
  CHECK(paid.empty());
}

TEST_CASE_FIXTURE(Waiting, "a process that ends while its approver waits asks again, once") {
  defers = false;
  std::promise<std::function<void(bool)>> asked;
  RuntimeOptions waiting = options();
  waiting.approve = [&](const auto&, const auto&, const auto&, const auto& decide) {
    asked.set_value(decide);
  };
  {
    Runtime first(application, waiting);
    first.start({"a", "s"});
    const auto unanswered = asked.get_future().get();
    first.leave_turns();
  }
  int questions = 0;
  std::latch has_paid(1);
  waiting.approve = [&](const auto&, const auto&, const auto&, const auto& decide) {
    decide(++questions > 0);
  };
  script = [&](const MockRequest&) {
    has_paid.count_down();
    return stalls();
  };
  {
    Runtime second(application, waiting);
    second.resume("s");
    has_paid.wait();
    second.leave_turns();
  }
  CHECK_FALSE(contains(last_request(), "may or may not"));
  script = pays;
  CHECK(Runtime(application, waiting).resume("s")->wait().answer.text == "done");
  CHECK(questions == 1);
  CHECK(paid == Words{"a"});
}

TEST_CASE_FIXTURE(Waiting, "an approver decides what it can, and leaves the rest for later") {
  RuntimeOptions choosy = options();
  choosy.approve = [](const auto&, const Json& arguments, const auto&, const auto& decide) {
    if (arguments["what"] == "small") decide(true);
  };
  CHECK(Runtime(application, choosy).run({"fork large small"}).pending.size() == 1);
  CHECK(paid == Words{"small"});
}

TEST_CASE_FIXTURE(
    Waiting, "a question keeps its session open, and its answer revives one that has expired") {
  application.may_ask_user = true;
  script = [](const MockRequest& request) {
    return request.history.size() == 1 ? calls("ask_user", {{"question", "Which?"}}) : says("done");
  };
  process()->run({"Pay it.", "s", "ann"});
  skipped = std::chrono::days(3);
  CHECK(process()->session("s")["status"] == "open");
  skipped = std::chrono::days(40);
  RuntimeOptions keeping = options();
  keeping.trace_retention_days = 0;
  Runtime runtime(application, keeping);
  REQUIRE(runtime.wait_for_curator(std::chrono::minutes(1)));
  CHECK(runtime.session("s")["status"] == "expired");
  CHECK(runtime.run({"The rent.", "s", "ann"}).answer.text == "done");
  CHECK(contains(last_request(), "Pay it."));
}

}  // namespace tine::test
