#include <atomic>
#include <latch>
#include <sstream>

#include <doctest/doctest.h>

#include "actors/live/archive.hpp"
#include "actors/replay/replay.hpp"
#include "protocols/tags.hpp"
#include "tests/support/rig.hpp"
#include "tine/journal.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;

/// A librarian with memory, whose curator keeps "I like X" and who notes down what it is told.
struct Remembering {
  Remembering() {
    application.memory.emplace();
    application.tools.push_back(
        {.name = "note", .plan = [](const Json& arguments, Json& state, const ToolContext&) {
           state = arguments["text"];
           return Json();
         }});
  }

  MockReply play(const MockRequest& request) {
    const auto task = read_tag(request.history.back().content, "learn");
    if (!task) return main_agent(request);
    read.insert(read.end(), (*task)["messages"].begin(), (*task)["messages"].end());
    if (curator_fault) return curator_fault();
    Json memories = Json::array();
    for (const std::string said : (*task)["messages"]) {
      if (said.starts_with("I like ")) {
        memories.push_back({{"key", "like:book:" + said.substr(7)}, {"quote", said}});
      }
    }
    return calls("save_memories", {{"topic", "books"}, {"memories", memories}});
  }

  Runtime& restart() {
    runtime.reset();
    RuntimeOptions options = rig.options();
    options.clock = [this] { return std::chrono::system_clock::now() + skipped.load(); };
    options.on_session_end = [this](const SessionEnd& end) {
      ends.push_back(end.session + (end.expired ? " expired" : " ended"));
    };
    return runtime.emplace(application, options);
  }

  /// Once the curator has done all that is due.
  std::size_t entries() {
    REQUIRE(runtime->wait_for_curator(1min));
    return runtime->memory("ann")["preferences"].size();
  }

  Application application = librarian();
  Script main_agent = [](const MockRequest&) { return says("ok"); };
  std::function<MockReply()> curator_fault;
  std::atomic<std::chrono::seconds> skipped{};
  std::vector<std::string> read;
  std::vector<std::string> ends;
  Rig rig{[this](const MockRequest& request) { return play(request); }};
  std::optional<Runtime> runtime;
};

using Texts = std::vector<std::string>;

}  // namespace

TEST_CASE("an anonymous session can be ended, and its id then starts a new one") {
  Rig rig([](const MockRequest&) { return says("Yes."); });
  Runtime& runtime = rig.runtime(librarian());
  const std::string session = runtime.run({.text = "One."}).session;
  runtime.end_session(session);
  runtime.run({.text = "Two.", .session = session});
  CHECK(rig.requests().back().history.size() == 1);
}

TEST_CASE_FIXTURE(Remembering,
                  "a planning call goes first, and its state reaches demands, tools and steps") {
  main_agent = [](const MockRequest& request) {
    if (!task_of(request).empty()) return diligent_executor(request);
    if (request.history.size() > 1) return says("done");
    return calls(
        {{"", "parallel_dispatch", R"({"demands": [{"task": "a", "session_state": "forged"}]})"},
         {"", "note", R"({"text": "only poetry", "tasks": ["sort"]})"}});
  };
  application.tools[0].run = [](const Json&, const ToolContext& context) { return *context.state; };
  application.merge_steps = {{.name = "skipped", .run = count_step().run, .tasks = {"count"}},
                             {.name = "sorted",
                              .run = [](const TurnView& turn) { return *turn.state; },
                              .tasks = {"sort"}}};
  const TurnResult result = restart().run({"go", "s"});
  CHECK(result.usage.model_calls == 4);
  CHECK(result.forks.at(0).demand->at("session_state") == "only poetry");
  CHECK(results_in(rig.requests().at(2).history).at(0) == "only poetry");
  const Json merged = results_in(rig.requests().back().history).at(0);
  CHECK(merged["sorted"] == "only poetry");
  CHECK_FALSE(merged.contains("skipped"));
  CHECK_FALSE(contains(rig.requests().front().body, "<session_state>"));

  restart().run({"more", "s"});
  CHECK(rig.requests().back().history.back().content ==
        "<session_state>\"only poetry\"</session_state>\nmore");
}

TEST_CASE_FIXTURE(
    Remembering,
    "a session that expired while nothing ran is announced, curated and starts afresh") {
  restart().run({"I like poems", "s", "ann"});
  runtime.reset();
  skipped = 25h;
  restart();
  CHECK(entries() == 1);
  CHECK(runtime->session("s")["status"] == "expired");
  runtime->run({"again", "s", "ann"});
  const History history = rig.requests().back().history;
  REQUIRE(history.size() == 2);
  CHECK(contains(history.messages()[0]->content, "like:book:poems"));

  runtime->end_session("s");
  runtime->end_session("s");
  entries();
  restart();
  entries();
  CHECK(ends == Texts{"s expired", "s ended"});
  CHECK(thrown_by([&] { runtime->end_session("never"); }) ==
        "bad_input: there is no session never");
}

TEST_CASE_FIXTURE(Remembering,
                  "an open session is curated when idle or left, and each message is read once") {
  restart().run({"I like poems", "s", "ann"});
  CHECK(entries() == 0);
  skipped = 11min;
  CHECK(entries() == 1);
  runtime->run({"I like maps", "s", "ann"});
  runtime->run({"hello", "other", "ann"});
  CHECK(entries() == 2);
  runtime->end_session("s");
  entries();
  CHECK(read == Texts{"I like poems", "I like maps"});

  std::istringstream trace(rig.trace("s", true));
  const replay::Outcome replayed = replay::run(trace);
  CHECK(replayed.turns.size() >= 2);
  CHECK_FALSE(replayed.divergence);
}

TEST_CASE_FIXTURE(Remembering, "a session that another process is curating is left to it") {
  const std::string session(100, 's');
  auto lock = live::storage_for(rig.options()).curator_traces->open(session, true);
  restart().run({"I like poems", session, "ann"});
  runtime->end_session(session);
  CHECK(entries() == 0);
  lock.reset();
  skipped = 2s;
  CHECK(entries() == 1);
}

TEST_CASE_FIXTURE(Remembering, "a curator's failed call is retried later") {
  SUBCASE("a server error") {
    curator_fault = [] { return fails(500); };
  }
  SUBCASE("a reply that proposes nothing") {
    curator_fault = [] { return says("Sure!"); };
  }
  restart().run({"I like poems", "s", "ann"});
  runtime->end_session("s");
  CHECK(entries() == 0);
  CHECK(rig.requests().size() == 2);
  curator_fault = nullptr;
  skipped = 1min;
  CHECK(entries() == 1);
}

TEST_CASE_FIXTURE(Remembering,
                  "a stuck curator delays no answer, and its work outlives the runtime") {
  std::latch stuck(1);
  curator_fault = [&] {
    stuck.count_down();
    return stalls();
  };
  restart().run({"I like poems", "s", "ann"});
  runtime->end_session("s");
  stuck.wait();
  CHECK(runtime->run({"hello", "t", "ann"}).answer.text == "ok");
  CHECK_FALSE(runtime->wait_for_curator(0ms));
  runtime.reset();
  curator_fault = nullptr;
  restart();
  CHECK(entries() == 1);
}

TEST_CASE_FIXTURE(Remembering,
                  "an anonymous session stores nothing, and one user's memory is theirs alone") {
  restart().run({"I like poems", "anonymous"});
  runtime->end_session("anonymous");
  runtime->remember("ann", {"like:book:atlases"});
  entries();
  CHECK(read.empty());
  runtime->run({"hello", "b", "bob"});
  runtime->run({"hello", "c"});
  for (const MockRequest& request : rig.requests()) CHECK_FALSE(contains(request.body, "atlases"));
}

TEST_CASE_FIXTURE(
    Remembering,
    "recalled memory is frozen until the user forgets, which reaches an open session") {
  main_agent = [](const MockRequest&) { return says("Hello. You like atlases, so here is one."); };
  restart().remember("ann", {"like:book:atlases"});
  runtime->run({"one", "s", "ann"});
  runtime->run({"two", "s", "ann"});
  const std::string first = rig.requests()[0].body;
  CHECK(rig.requests()[1].body.starts_with(first.substr(0, first.size() - 2)));

  CHECK(runtime->forget("ann", "like:book:atlases").size() == 1);
  main_agent = [](const MockRequest&) { return says("ok"); };
  runtime->run({"three", "s", "ann"});
  const TurnResult last = restart().run({"four", "s", "ann"});
  CHECK(rig.requests().back().history.size() == 7);
  CHECK_FALSE(contains(rig.requests().back().body, "atlases"));
  std::istringstream trace(rig.trace(last.session));
  CHECK_FALSE(replay::run(trace).divergence);
}

TEST_CASE_FIXTURE(Remembering, "forgetting a user leaves no byte of theirs in the data folder") {
  restart().run({"I like limericks", "s", "ann"});
  runtime->run({"I like maps", "t", "bob"});
  runtime->end_session("s");
  CHECK(entries() == 1);
  runtime->forget_user("ann");
  CHECK(runtime->sessions()["sessions"].size() == 1);
  CHECK((rig.trace("s") + rig.trace("s", true)).empty());
  for (const auto& file : std::filesystem::recursive_directory_iterator(rig.folder().path())) {
    if (file.is_regular_file()) CHECK_FALSE(contains(read_file(file), "limericks"));
  }
}

}  // namespace tine::test
