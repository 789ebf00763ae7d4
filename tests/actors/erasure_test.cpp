#include <doctest/doctest.h>

#include "actors/live/archive.hpp"
#include "postgres/database.hpp"
#include "protocols/tags.hpp"
#include "tests/actors/payments.hpp"
#include "trace/session_trace.hpp"

namespace tine::test {
namespace {

struct Erasing : Payments {
  Erasing() {
    application.memory.emplace();
    curates = true;
    script = [](const MockRequest& request) {
      const auto task = read_tag(request.history.back().content, "learn");
      if (!task) return pays(request);
      const std::string said = (*task)["messages"][0];
      return calls("save_memories", {{"topic", said}, {"memories", Json::array()}});
    };
  }

  /// Every file, or every table.
  std::string stored_bytes() const {
    std::string bytes;
    for (const auto& file : std::filesystem::recursive_directory_iterator(rig.folder().path())) {
      if (file.is_regular_file()) bytes += file.path().string() + read_file(file);
    }
    if (rig.store.empty()) return bytes;
    postgres::Database database(rig.store, {});
    for (const memory::Cells& table :
         database.run("SELECT tablename::text FROM pg_tables WHERE schemaname = 'tine'", {})) {
      for (const memory::Cells& row : database.run("TABLE " + memory::bytes_in(table[0]), {})) {
        for (const memory::Cell& cell : row) bytes += memory::bytes_in(cell);
      }
    }
    return bytes;
  }
};

}  // namespace

TEST_CASE_FIXTURE(Erasing,
                  "erasure leaves no word, whatever turns and curators are doing in any process") {
  const auto first = process();
  const auto second = process();
  first->run({"kept", "other", "bob"});
  for (int round = 0; round < 12; ++round) {
    std::vector<Turn> turns;
    for (int number = 0; number < 4; ++number) {
      const std::string session = "secret" + std::to_string(round * 4 + number);
      turns.push_back((number % 2 == 0 ? first : second)
                          ->start({.text = "fork secret",
                                   .session = session,
                                   .user = "ann",
                                   .key = session,
                                   .earlier = {{Role::user, "secret"}}}));
    }
    // Each round meets them at another point.
    for (int number = 0; number < round % 5; ++number) {
      if (number < 4) first->end_session(turns[number].wait().session);
    }
    second->forget_user("ann");
    for (const Turn& turn : turns) turn.wait();
    REQUIRE(first->wait_for_curator(std::chrono::minutes(1)));
    REQUIRE(second->wait_for_curator(std::chrono::minutes(1)));
    REQUIRE_FALSE(contains(stored_bytes(), "secret"));
  }
  CHECK(contains(stored_bytes(), "kept"));
}

TEST_CASE_FIXTURE(Erasing,
                  "erasure finds a turn that waits, an import, and a trace that has no row") {
  application.tools.back().needs_approval = defers = true;
  const auto runtime = process();
  runtime->run({.text = "secret", .user = "ann", .key = "k"});
  runtime->import_session("imported", "ann", {{Role::user, "secret"}});
  for (const std::string user : {"ann", "anna"}) {
    const trace::Preamble preamble{{}};
    trace::SessionTrace stray(live::storage_for(options()).traces->open("of " + user, true),
                              "of " + user, user, preamble, {});
    stray.checkpoint({History().with({Role::user, user == "ann" ? "secret" : "kept"})});
    stray.flush();
  }
  runtime->forget_user("ann");
  CHECK_FALSE(contains(stored_bytes(), "secret"));
  CHECK(contains(rig.trace("of anna"), "kept"));
  CHECK_FALSE(runtime->find_turn(turn_id("ann", "k")));
}

}  // namespace tine::test
