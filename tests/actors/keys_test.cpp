#include <latch>

#include <doctest/doctest.h>

#include "actors/live/archive.hpp"
#include "actors/simulation/faulty_storage.hpp"
#include "postgres/database.hpp"
#include "tests/actors/payments.hpp"
#include "tine/journal.hpp"
#include "tine/store.hpp"

namespace tine::test {
namespace {

struct Keys : Payments {
  /// The model takes the turn's first call, and never answers it.
  Turn hang(Runtime& runtime, const TurnRequest& what) {
    std::latch asked(1);
    script = [&](const MockRequest&) {
      asked.count_down();
      return stalls();
    };
    Turn turn = runtime.submit(what);
    asked.wait();
    rig.requests();  // The script has returned once this has the lock.
    script = pays;
    return turn;
  }

  const TurnRequest request{.text = "rent", .session = "s", .user = "ann", .key = "k"};
  const std::string id = turn_id("ann", "k");
};

/// The disk is full from the moment that the first reply is under way.
struct FullDisk : Keys {
  FullDisk() {
    rig.store.clear();
    RuntimeOptions faulty = options();
    const auto write = [this] {
      if (is_full) throw Exception(ErrorCode::storage, "the disk is full");
    };
    faulty.storage =
        simulation::with_faults(live::storage_for(faulty), {write, [] { return false; }});
    script = [this](const MockRequest& asked) {
      is_full = true;
      return pays(asked);
    };
    failure = Runtime(application, faulty).run(request);
    script = pays;
  }

  std::atomic<bool> is_full = false;
  TurnResult failure;
};

}  // namespace

TEST_CASE_FIXTURE(Keys,
                  "copies of a request run once, in one process or several, at once or later") {
  const auto first = process();
  const auto second = process();
  std::vector<Turn> copies;
  for (Runtime* runtime : {first.get(), second.get(), first.get(), second.get()})
    copies.push_back(runtime->submit(request));
  for (const Turn& copy : copies) CHECK(copy.wait().answer.text == "done");
  CHECK(process()->run(request).usage.model_calls == 2);
  CHECK(paid == Words{"rent"});
  CHECK(rig.requests().size() == 2);

  TurnRequest other = request;
  other.text = "gas";
  CHECK(contains(thrown_by([&] { process()->start(other); }), "key_reused"));
  other.user = "bob";
  other.session = "";
  CHECK(first->run(other).session == second->run(other).session);
  CHECK(paid == Words{"rent", "gas"});
}

TEST_CASE_FIXTURE(Keys, "copies of a request with no user and no session run once too") {
  const auto first = process();
  const auto second = process();
  for (int round = 0; round < 20; ++round) {
    const TurnRequest anonymous{.text = "rent", .key = std::to_string(round)};
    const Turn copy = first->submit(anonymous);
    CHECK(second->run(anonymous).session == copy.wait().session);
  }
  CHECK(paid.size() == 20);
}

TEST_CASE_FIXTURE(Keys, "erasing a user cancels their turn in another process") {
  const auto owner = process();
  const Turn turn = hang(*owner, request);
  process()->forget_user("ann");
  CHECK(turn.wait().error->code == ErrorCode::cancelled);
}

TEST_CASE_FIXTURE(
    Keys, "a turn that could not be resumed, and was told so, does not run after a rollback") {
  rig.store.clear();
  {
    const auto first = process();
    hang(*first, request);
    first->leave_turns();
  }
  CHECK(contains(Runtime({.prompt = "New."}, options()).run(request).error->message,
                 "cannot be resumed"));
  CHECK_FALSE(process()->run({"rent", "s", "ann"}).resumed);
  CHECK(paid == Words{"rent"});
}

TEST_CASE_FIXTURE(Keys, "a turn is found by its user alone, with its events, for a day") {
  process()->run({.text = "fork a", .user = "ann", .key = "k"});
  const auto runtime = process();
  CHECK_FALSE(runtime->find_turn(id, "bob"));
  Words told;
  const Turn turn = runtime->find_turn(id, "ann").value();
  turn.listen([&](const Progress& event) { told.push_back(event.text); });
  CHECK(told == Words{"", "pay", "", "done"});
  CHECK(turn.wait().forks.size() == 1);
  skipped = std::chrono::hours(25);
  REQUIRE(runtime->wait_for_curator(std::chrono::minutes(1)));
  CHECK_FALSE(runtime->find_turn(id));
}

TEST_CASE_FIXTURE(Keys, "submit does not wait for the store, and a refusal is its result") {
  const auto runtime = process();
  runtime->run(request);
  std::optional<Turn> turn;
  live::storage_for(options()).database->write(
      [&](Transaction&) { turn = runtime->submit({"gas", "t", "ann"}); });
  CHECK_FALSE(turn->wait().error);

  std::promise<std::optional<Error>> refusal;
  turn = runtime->submit({"gas", "s", "bob"});
  turn->when_begun([&](const auto& error) { refusal.set_value(error); });
  CHECK(contains(refusal.get_future().get()->message, "another user"));
  CHECK(turn->wait().error->code == ErrorCode::bad_input);
}

TEST_CASE_FIXTURE(Keys, "another process lists a running turn, and cancels it") {
  const auto owner = process();
  const Turn turn = hang(*owner, request);
  const auto other = process();
  CHECK(other->open_turns("ann")["turns"] ==
        Json::array({{{"id", id}, {"session", "s"}, {"status", "running"}}}));
  CHECK(other->open_turns("bob")["turns"].empty());
  CHECK(other->cancel("s")->wait().error->code == ErrorCode::cancelled);
  CHECK(turn.wait().error->code == ErrorCode::cancelled);
  CHECK(other->open_turns()["turns"].empty());
  CHECK_FALSE(other->cancel("s"));
}

TEST_CASE_FIXTURE(Keys, "a shutdown leaves a turn, which goes on under other limits") {
  {
    const auto first = process();
    const Turn turn = hang(*first, request);
    first->leave_turns();
    CHECK(turn.wait().may_go_on);
    CHECK(contains(thrown_by([&] { first->submit({"gas"}); }), "closing"));
  }
  rig.limits = {.fork_width = 2, .turn_timeout_s = 77, .turns_in_flight = 9};
  CHECK(process()->open_turns()["turns"][0]["status"] == "interrupted");
  CHECK(process()->find_turn(id)->wait().may_go_on);
  SUBCASE("on request") {
    CHECK(process()->resume("s")->wait().answer.text == "done");
  }
  SUBCASE("on a repeat") {
    CHECK(process()->run(request).answer.text == "done");
  }
  SUBCASE("before the next turn") {
    CHECK(process()->run({"fork x", "s", "ann"}).resumed->answer.text == "done");
  }
  SUBCASE("by itself") {
    std::promise<Turn> taken;
    RuntimeOptions heirs = options();
    heirs.take_over = true;
    heirs.on_turn = [&](const Turn& turn, bool) { taken.set_value(turn); };
    if (!rig.store.empty())
      postgres::Database(rig.store, {}).run("UPDATE journals SET lease_until = '-infinity'", {});
    const Runtime heir(application, heirs);
    CHECK(taken.get_future().get().wait().answer.text == "done");
  }
  CHECK(process()->run(request).answer.text == "done");
  CHECK(std::ranges::count(paid, "rent") == 1);
  CHECK_FALSE(replayed().divergence);
}

TEST_CASE_FIXTURE(FullDisk, "a turn that was reported failed runs only if its key asks for it") {
  REQUIRE(failure.error->code == ErrorCode::storage);
  CHECK_FALSE(failure.may_go_on);
  RuntimeOptions heirs = options();
  heirs.take_over = true;
  Runtime heir(application, heirs);
  SUBCASE("the user sends it again") {
    CHECK_FALSE(heir.run({"rent", "s", "ann"}).resumed);
    CHECK(heir.run(request).error->code == ErrorCode::storage);
  }
  SUBCASE("a client repeats its key") {
    CHECK(heir.run(request).answer.text == "done");
  }
  CHECK(paid == Words{"rent"});
  CHECK_FALSE(replayed().divergence);
}

TEST_CASE_FIXTURE(Keys, "earlier words are stored with the turn, or not at all") {
  const auto runtime = process();
  TurnRequest chat = request;
  chat.earlier = {{Role::user, "I am Ann."}, {Role::assistant, "Hello."}};
  runtime->run(chat);
  runtime->run({"gas", "s", "ann"});
  CHECK(runtime->session("s")["messages"].size() == 6);
  chat.session = "t";
  CHECK(contains(thrown_by([&] { runtime->start(chat); }), "key_reused"));
  CHECK_FALSE(live::storage_for(options()).traces->peek("t"));
}

}  // namespace tine::test
