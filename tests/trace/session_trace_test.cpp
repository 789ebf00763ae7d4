#include "trace/session_trace.hpp"

#include <doctest/doctest.h>

#include "protocols/text.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/scratch_folder.hpp"
#include "trace/journals.hpp"

namespace tine::test {
namespace {

struct Sessions {
  trace::SessionTrace open(const std::string& session = "s", const std::string& user = "ann") {
    return {store->open(session, true), session, user, preamble,
            [this](LogLevel, std::string_view line) { logged += line; }};
  }

  /// A turn in which an executor reads `work` and the main agent says `answer`.
  void run_turn(const std::string& answer, const std::string& work = "work",
                bool completes = true) {
    trace::SessionTrace trace = open();
    const History history = trace.state().history.with({.content = answer});
    trace.record(AgentId::of_turn(trace.turn()).executor(1, 0), 0,
                 ToolFinished{.result = {.content = work}}, {});
    if (completes) trace.checkpoint({history, Value(Json::array({std::string(100, 'c')}))});
    trace.flush();
  }

  std::string bytes() const { return read_file(folder.path() / "s.jsonl"); }

  ScratchFolder folder;
  std::unique_ptr<JournalStore> store = trace::file_journals(folder.path());
  trace::Preamble preamble{{.prefix = {"THE PROMPT"}}};
  std::string logged;
};

}  // namespace

TEST_CASE_FIXTURE(Sessions, "a session goes on from its checkpoint, and stores each thing once") {
  for (const char* answer : {"first", "second", "first"}) run_turn(answer);
  const trace::SessionTrace trace = open();
  CHECK(trace.turn() == 4);
  CHECK(trace.state().history.digest() == History()
                                              .with({.content = "first"})
                                              .with({.content = "second"})
                                              .with({.content = "first"})
                                              .digest());
  CHECK(trace.state().shown_items->size() == 1);
  for (const char* stored : {"THE PROMPT", ":\"first\"", "\"second\"", "[\"ccc"}) {
    CHECK(bytes().find(stored) == bytes().rfind(stored));
  }
}

TEST_CASE_FIXTURE(Sessions, "starting a turn does not read the executors' work") {
  run_turn("first", "unread");
  folder.write("s.jsonl", replace_all(bytes(), "unread", "broken"));
  CHECK(open().state().history.back().content == "first");
}

TEST_CASE_FIXTURE(Sessions, "after a kill at any byte, the last whole turn is still there") {
  run_turn("first");
  const std::size_t safe = bytes().size();
  run_turn("second");
  const std::string whole = bytes();
  for (std::size_t size = safe; size < whole.size(); ++size) {
    folder.write("s.jsonl", whole.substr(0, size));
    run_turn("third");
    REQUIRE(open().state().history.digest() ==
            History().with({.content = "first"}).with({.content = "third"}).digest());
  }
  CHECK(contains(logged, "torn last line"));
}

TEST_CASE_FIXTURE(Sessions, "a turn that was cut short keeps its number") {
  run_turn("lost", "work", false);
  CHECK(open().turn() == 2);
}

TEST_CASE_FIXTURE(Sessions,
                  "a changed or newer trace is refused with its line, and left as it is") {
  run_turn("first");
  const std::string good = bytes();
  folder.write("s.jsonl", replace_all(good, "\"first\"", "\"frist\""));
  CHECK(contains(thrown_by([&] { open(); }), "line 6: the checksum is wrong"));
  folder.write("s.jsonl", replace_all(good, "\"version\":2", "\"version\":3") + "torn");
  CHECK(contains(thrown_by([&] { open(); }), "line 1: the trace has format version 3"));
  CHECK(bytes().ends_with("torn"));
}

TEST_CASE_FIXTURE(Sessions, "a session has one writer and one user") {
  run_turn("first");
  CHECK(thrown_by([&] { open("s", "bob"); }) == "bad_input: session s belongs to another user");
  const trace::SessionTrace writer = open();
  CHECK(thrown_by([&] { open(); }).starts_with("session_busy"));
}

TEST_CASE_FIXTURE(Sessions, "any session id gives a private file inside the folder") {
  namespace fs = std::filesystem;
  for (const std::string& id : {std::string("../../x"), std::string(".."), std::string(256, '/')}) {
    trace::SessionTrace trace = open(id);
    const fs::path file = trace.journal().location();
    CHECK(file.parent_path() == folder.path());
    CHECK(fs::status(file).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  }
}

}  // namespace tine::test
