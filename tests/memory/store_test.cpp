#include <csignal>

#include <doctest/doctest.h>
#include <sqlite3.h>
#include <sys/resource.h>

#include "tests/memory/desk.hpp"
#include "tests/support/scratch_folder.hpp"

namespace tine::test {
namespace {

struct OnDisk {
  OnDisk() { Desk({}, file).teach("like:color:red", "I love red"); }

  /// Runs `sql` as another program would, and keeps that connection open.
  std::shared_ptr<sqlite3> meddle(const char* sql) const {
    sqlite3* connection = nullptr;
    sqlite3_open(file.c_str(), &connection);
    REQUIRE(sqlite3_exec(connection, sql, nullptr, nullptr, nullptr) == SQLITE_OK);
    return {connection, sqlite3_close};
  }

  ScratchFolder folder;
  std::filesystem::path file = folder.path() / "tine.db";
};

}  // namespace

TEST_CASE_FIXTURE(OnDisk, "the database is private, and lasts") {
  using std::filesystem::perms;
  CHECK(std::filesystem::status(file).permissions() == (perms::owner_read | perms::owner_write));
  CHECK(Desk({}, file).keys() == Json{"like:color:red"});
}

TEST_CASE_FIXTURE(OnDisk, "a database that cannot be used is named, and left byte for byte") {
  std::string cause;
  SUBCASE("newer") {
    meddle("PRAGMA user_version = 3");
    cause = "has version 3";
  }
  SUBCASE("another program's") {
    meddle("PRAGMA application_id = 7");
    cause = "is not Tine's";
  }
  SUBCASE("no database") {
    folder.write("tine.db", std::string(5000, 'x'));
    cause = "is corrupt";
  }
  SUBCASE("damaged past its first page") {
    const std::string bytes = read_file(file);
    folder.write("tine.db", bytes.substr(0, 4096) + std::string(bytes.size() - 4096, 'x'));
    cause = "is corrupt";
  }
  const std::string before = read_file(file);
  const std::string error = thrown_by([&] { Desk({}, file).say("hello"); });
  CHECK(contains(error, "tine.db " + cause));
  CHECK(std::ranges::equal(read_file(file), before));
}

TEST_CASE_FIXTURE(OnDisk, "a locked database says so, and works again afterwards") {
  Desk desk({}, file);
  auto other = meddle("BEGIN IMMEDIATE");
  CHECK(contains(thrown_by([&] { desk.say("hello"); }), "is locked by another program"));
  CHECK(desk.keys() == Json{"like:color:red"});
  other.reset();
  CHECK(desk.teach("like:color:blue", "I love blue")["kept"] == true);
}

TEST_CASE_FIXTURE(OnDisk,
                  "a read waits for no writer, and erased bytes are never left in silence") {
  Desk desk({}, file);
  desk.keeper.write("ann",
                    [&](const memory::Context&) { CHECK(desk.keys() == Json{"like:color:red"}); });
  const auto reader = meddle("BEGIN; SELECT * FROM entries");
  desk.say("hello");
  CHECK(contains(thrown_by([&] { desk.keeper.scrub(); }), "still in its log"));
}

TEST_CASE_FIXTURE(OnDisk, "a full disk says so, and loses nothing") {
  Desk desk({}, file);
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tiny{1000, usual.rlim_max};
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tiny);
  const std::string error = thrown_by([&] { desk.say("hello"); });
  setrlimit(RLIMIT_FSIZE, &usual);
  CHECK(contains(error, "full"));
  CHECK(desk.keys() == Json{"like:color:red"});
  CHECK(desk.stored()["messages"].size() == 1);
}

}  // namespace tine::test
