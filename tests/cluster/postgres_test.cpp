#include <latch>
#include <sstream>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "actors/live/archive.hpp"
#include "llm/scheduler.hpp"
#include "postgres/migration.hpp"
#include "postgres/rate_sharer.hpp"
#include "postgres/store.hpp"
#include "protocols/tags.hpp"
#include "tests/support/rig.hpp"
#include "tine/journal.hpp"
#include "tine/replay.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;

MockReply keeps_what_is_liked(const MockRequest& request) {
  const auto task = read_tag(request.history.back().content, "learn");
  if (!task) return says("ok");
  Json memories = Json::array();
  for (const std::string said : (*task)["messages"]) {
    if (said.starts_with("I like "))
      memories.push_back({{"key", "like:book:" + said.substr(7)}, {"quote", said}});
  }
  return calls("save_memories", {{"topic", "books"}, {"memories", memories}});
}

struct Replicas {
  Replicas() { application.memory.emplace(); }

  /// No lease is renewed, or runs out, unless the test says so.
  RuntimeOptions options() const {
    RuntimeOptions options = rig.options();
    options.cluster.lease_s = 3600;
    return options;
  }

  void let_leases_run_out() { database.run("UPDATE journals SET lease_until = '-infinity'", {}); }

  Application application = librarian();
  Script script = keeps_what_is_liked;
  Rig rig{[this](const MockRequest& request) { return script(request); }};
  postgres::Database database{rig.store, {}};
};

}  // namespace

TEST_CASE_FIXTURE(Replicas, "either store's journal keeps any bytes, and has one writer") {
  SUBCASE("files") {
    rig.store.clear();
  }
  SUBCASE("PostgreSQL") {}
  const auto journals = live::storage_for(options()).traces;
  const auto others = live::storage_for(options()).traces;
  const std::string name = "a/b'; DROP TABLE journals; --";
  CHECK_FALSE(journals->peek(name));
  std::string bytes;
  {
    const auto journal = journals->open(name, true);
    CHECK(contains(thrown_by([&] { others->open(name, true); }), "session_busy"));
    for (const int size : {1, 300'000, 7, 200'000, 5}) {
      const std::size_t start = bytes.size();
      for (int i = 0; i < size; ++i) bytes += static_cast<char>(bytes.size() % 251);
      journal->append(bytes.substr(start));
      journal->sync();
    }
    bytes.resize(400'000);
    journal->truncate(bytes.size());
    journal->append("end");
  }
  bytes += "end";
  for (const std::size_t at : {0, 1, 299'999, 300'004, 399'990, 400'003}) {
    const auto journal = others->open(name, true);
    CHECK(journal->size() == bytes.size());
    CHECK(journal->read(at, 20) == bytes.substr(at, 20));
  }
  CHECK(std::ranges::equal(others->peek(name)->read(0, bytes.size()), bytes));
  others->erase(name);
  CHECK_FALSE(journals->peek(name));
}

TEST_CASE_FIXTURE(Replicas, "any replica takes any session, and a user's text may hold any byte") {
  Runtime first(application, options());
  Runtime second(application, options());
  const std::string text("one\0 'two' ? $1", 15);
  CHECK_FALSE(first.run({text, "s", "ann"}).error);
  CHECK_FALSE(second.run({"two", "s", "ann"}).error);
  CHECK_FALSE(first.run({"three", "s", "ann"}).error);
  CHECK(rig.requests().back().history.size() == 5);
  CHECK(second.export_memory("ann")["messages"].size() == 3);
  CHECK(second.session("s")["messages"][0]["text"] == text);
}

TEST_CASE_FIXTURE(Replicas,
                  "another replica resumes a frozen owner's turn, which then cannot write") {
  std::latch frozen(1);
  std::latch thawed(1);
  Application freezing = application;
  freezing.tools[0].blocking = false;
  freezing.tools[0].run = [&](const Json&, const ToolContext&) {
    frozen.count_down();
    thawed.wait();
    return Json("stale");
  };
  script = forking({"a"}, diligent_executor);
  Runtime owner(freezing, options());
  Runtime heir(application, options());
  const Turn stale = owner.start({"go", "s"});
  frozen.wait();
  CHECK(contains(thrown_by([&] { heir.resume("s"); }), "session_busy"));

  let_leases_run_out();
  CHECK(heir.resume("s")->wait().answer.text == "done");
  const std::string trace = rig.trace("s");
  const std::size_t calls = rig.requests().size();
  thawed.count_down();
  CHECK(contains(stale.wait().error->message, "another owner"));
  CHECK(stale.wait().may_go_on);
  CHECK(rig.trace("s") == trace);
  CHECK(rig.requests().size() == calls);
  std::istringstream bytes(trace);
  CHECK(replay_trace(bytes).turns.size() == 1);
}

TEST_CASE_FIXTURE(Replicas, "a crash of the database loses no answer, and turns wait for it") {
  std::latch asked(1);
  std::latch crashed(1);
  Runtime runtime(application, options());
  CHECK_FALSE(runtime.run({"I like poems", "s", "ann"}).error);
  script = [&](const MockRequest&) {
    asked.count_down();
    crashed.wait();
    return says("second");
  };
  const Turn turn = runtime.start({"more", "s", "ann"});
  asked.wait();
  crash_postgres();
  crashed.count_down();
  start_postgres();
  CHECK(turn.wait().answer.text == "second");
  CHECK(Runtime(application, options()).session("s")["messages"].size() == 4);
}

TEST_CASE_FIXTURE(Replicas, "a transaction whose connection breaks takes effect once") {
  int runs = 0;
  database.write_alone([&](postgres::Connection& connection) {
    connection.execute("INSERT INTO notes (layer) VALUES (1)");
    if (++runs == 1) connection.execute("SELECT pg_terminate_backend(pg_backend_pid())");
  });
  CHECK(runs == 2);
  CHECK(database.number("SELECT count(*) FROM notes") == 1);
}

TEST_CASE_FIXTURE(Replicas, "a user's lock holds up no other user, and no read") {
  Runtime runtime(application, options());
  runtime.run({"one", "s", "ann"});
  std::vector<Turn> waiting;
  database.write_for("ann", [&](postgres::Connection& connection) {
    connection.number("SELECT 1");
    for (int turn = 0; turn < 30; ++turn) waiting.push_back(runtime.submit({"more", "", "ann"}));
    CHECK_FALSE(runtime.run({"two", "t", "bob"}).error);
    CHECK_FALSE(runtime.submit({"three", "t", "bob"}).wait().error);
    CHECK(runtime.sessions("ann")["sessions"].size() == 1);
  });
  for (const Turn& turn : waiting) CHECK_FALSE(turn.wait().error);
}

TEST_CASE_FIXTURE(Replicas, "a statement that fails undoes its trip, and the connection goes on") {
  const auto write = [&](const char* then) {
    database.write_for("ann", [&](postgres::Connection& connection) {
      connection.send("INSERT INTO notes (layer) VALUES (1)", {});
      connection.send(then, {});
      connection.send("INSERT INTO notes (layer) VALUES (2)", {});
    });
  };
  CHECK(contains(thrown_by([&] { write("SELECT 1 / 0"); }), "division by zero"));
  CHECK(contains(thrown_by([&] { write("no statement"); }), "syntax error"));
  write("SELECT 1");
  CHECK(database.number("SELECT count(*) FROM notes") == 2);
}

TEST_CASE_FIXTURE(Replicas,
                  "a server that only reads is passed over, and a role needs only its schema") {
  const std::string other = new_database();
  const std::string role = "role" + std::to_string(postgres::random_token());
  postgres::Connection(other, 1min, 1min)
      .execute(fmt::format("CREATE ROLE {0} LOGIN; CREATE SCHEMA tine AUTHORIZATION {0}", role));
  CHECK(postgres::Database(other + "&user=" + role, {}).number("SELECT count(*) FROM turn") == 0);
  CHECK(contains(thrown_by([&] {
                   postgres::Database(other + "&options=-cdefault_transaction_read_only%3Don", {});
                 }),
                 "session is read-only"));
}

TEST_CASE_FIXTURE(Replicas, "a database that gives no answer fails the work in the end") {
  postgres::Database impatient(rig.store, {.lease_s = 0.2, .store_wait_s = 0.2});
  CHECK(
      contains(thrown_by([&] { impatient.run("SELECT pg_sleep(3600)", {}); }), "does not answer"));
  CHECK(impatient.number("SELECT 1") == 1);
}

TEST_CASE_FIXTURE(Replicas, "traces of the first format move too, and their sessions go on") {
  std::filesystem::copy(TINE_ROOT "/tests/fixtures/v1", rig.folder().path(),
                        std::filesystem::copy_options::recursive);
  const auto stray = rig.folder().write("traces/notes.txt", "mine");
  CHECK(migrate(rig.folder().path(), database).left_out == std::set{stray});
  CHECK(rig.trace("ann") == read_file(rig.folder().path() / "traces/ann.jsonl"));
  CHECK_FALSE(Runtime(application, options()).run({"more", "ann", "ann"}).error);
  CHECK(rig.requests().back().history.size() > 2);
}

TEST_CASE_FIXTURE(Replicas, "the curator's work takes effect once among replicas") {
  Runtime first(application, options());
  Runtime second(application, options());
  for (int user = 0; user < 8; ++user) {
    const std::string name = std::to_string(user);
    first.run({"I like poems", name, name});
    first.end_session(name);
    second.end_session(name);
  }
  REQUIRE(second.wait_for_curator(1min));
  REQUIRE(first.wait_for_curator(1min));
  // A session that the other was still at is left to it.
  REQUIRE(second.wait_for_curator(1min));
  CHECK(database.number("SELECT count(*) FROM entries") == 8);
  CHECK(database.number("SELECT count(*) FROM notes") == 8);
  CHECK(rig.requests().size() == 16);
}

TEST_CASE_FIXTURE(Replicas, "a data folder moves whole, and only into an empty database") {
  const std::string url = std::exchange(rig.store, "");
  Json before;
  {
    Runtime runtime(application, options());
    runtime.run({"I like poems", "ended", "ann"});
    runtime.end_session("ended");
    REQUIRE(runtime.wait_for_curator(1min));
    runtime.remember("ann", {"like:book:atlases"});
    runtime.forget("ann", "atlases");
    runtime.run({"I like maps", "queued", "ann"});
    runtime.run({"I like secrets", "erased", "bob"});
    runtime.forget_user("bob");
    CHECK(contains(thrown_by([&] { migrate(rig.folder().path(), database); }), "is locked"));
    before = runtime.export_memory("ann");
  }
  const std::string traces = rig.trace("ended") + rig.trace("ended", true) + rig.trace("queued");
  {
    const auto running = live::storage_for(options()).traces->open("queued", true);
    CHECK(contains(thrown_by([&] { migrate(rig.folder().path(), database); }), "session_busy"));
    CHECK(database.number("SELECT count(*) FROM sessions") == 0);
  }
  CHECK(migrate(rig.folder().path(), database).counts.at("traces") == 2);
  CHECK(contains(thrown_by([&] { migrate(rig.folder().path(), database); }), "already holds"));

  rig.store = url;
  CHECK(rig.trace("ended") + rig.trace("ended", true) + rig.trace("queued") == traces);
  CHECK(database.number("SELECT last_value FROM messages_id_seq") == 3);
  Runtime runtime(application, options());
  CHECK(runtime.export_memory("ann") == before);
  runtime.run({"and more", "queued", "ann"});
  CHECK(runtime.session("queued")["messages"].size() == 4);
  runtime.end_session("queued");
  REQUIRE(runtime.wait_for_curator(1min));
  CHECK(runtime.memory("ann")["preferences"].size() == 2);
}

TEST_CASE_FIXTURE(Replicas, "a store that cannot be used is named, and its password is not") {
  const auto error = [](const std::string& url) {
    return thrown_by([&] { const postgres::Database opened(url, {}); });
  };
  for (const std::string url :
       {"mysql://u:hunter2@h/d", "postgresql://u:hunter2%zz@h/d", "postgresql://u:a@hunter2@h/d",
        "postgresql://u:hunter2/a@h/d", "postgresql://u:hunter2/@h/d"}) {
    CHECK(contains(error(url), "bad_setting"));
    CHECK_FALSE(contains(error(url), "hunter2"));
  }
  CHECK(
      contains(error("postgresql://u@/d?host=" + rig.folder().path().string()), "cannot connect"));
  database.run("UPDATE version SET version = 3", {});
  CHECK(contains(error(rig.store), "has version 3"));
}

TEST_CASE_FIXTURE(Replicas, "replicas count each other, and each then uses its share of a rate") {
  rig.provider.admission.requests_per_minute = 1000;
  const Runtime replica(application, options());
  int members = 0;
  const postgres::RateSharer sharer(
      std::make_shared<postgres::Database>(rig.store, options().cluster), "openai/mock",
      [&](int count) { members = count; });
  CHECK(members == 2);

  // A request takes 40 s of the rate alone, and 80 s among two. A minute may be spent ahead.
  for (const int sharers : {1, 2}) {
    llm::Scheduler scheduler({.requests_per_minute = 1.5, .burst_s = 60});
    scheduler.share_among(sharers);
    std::array<llm::Gate::Ticket, 2> tickets;
    scheduler.enter(tickets[0]);
    CHECK((scheduler.enter(tickets[1]) == llm::Gate::Verdict::admitted) == (sharers == 1));
    for (llm::Gate::Ticket& ticket : tickets) scheduler.leave(ticket);
  }
}

}  // namespace tine::test
