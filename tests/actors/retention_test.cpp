#include <atomic>
#include <semaphore>

#include <doctest/doctest.h>

#include "tests/support/rig.hpp"
#include "tine/journal.hpp"
#include "tine/store.hpp"

namespace tine::test {

using namespace std::chrono_literals;

namespace {

Application remembering() {
  Application application = librarian();
  application.memory.emplace();
  return application;
}

bool is_curators(const MockRequest& request) {
  return std::ranges::any_of(std::array{"<learn>", "<score>", "<cluster>"}, [&](const char* tag) {
    return request.history.back().content.starts_with(tag);
  });
}

/// It learns nothing.
MockReply greet_or_curate(const MockRequest& request) {
  return says(is_curators(request) ? R"({"memories": [], "scores": [], "themes": []})" : "hello");
}

}  // namespace

TEST_CASE("old traces are erased, but not those of open or uncurated sessions") {
  Rig rig([](const MockRequest&) { return says("hello"); });
  const Application application = remembering();
  RuntimeOptions options = rig.options();
  options.memory.curate = false;
  options.memory.session_ttl_s = 100 * 24 * 3600;
  {
    Runtime runtime(application, options);
    runtime.run({"hi", "ended"});
    runtime.run({"hi", "open"});
    runtime.run({"hi", "uncurated", "ann"});
    runtime.end_session("ended");
    runtime.end_session("uncurated");
  }
  rig.folder().write("copy.jsonl", rig.trace("ended"));
  const auto copy = options.data_dir / "traces/copy.jsonl";
  std::filesystem::create_directories(copy.parent_path());
  std::filesystem::rename(options.data_dir / "copy.jsonl", copy);
  const auto left_after = [&](std::chrono::hours age) {
    options.clock = [age] { return std::chrono::system_clock::now() + age; };
    REQUIRE(Runtime(application, options).wait_for_curator(1min));
    std::string left;
    for (const std::string name : {"ended", "open", "uncurated"})
      left += rig.trace(name).empty() ? "" : name + ' ';
    return left + (exists(copy) ? "copy " : "");
  };
  CHECK(left_after(29 * 24h) == "ended open uncurated copy ");
  options.trace_retention_days = 0;
  CHECK(left_after(31 * 24h) == "ended open uncurated copy ");
  options.trace_retention_days = 30;
  CHECK(left_after(31 * 24h) == "open uncurated copy ");
}

TEST_CASE("old sessions and messages are erased, but not the messages that recall shows") {
  const Rig rig(greet_or_curate);
  RuntimeOptions options = rig.options();
  {
    Runtime runtime(remembering(), options);
    for (int number = 0; number < 25; ++number)
      runtime.end_session(runtime.run({"hi " + std::to_string(number), "", "ann"}).session);
    REQUIRE(runtime.wait_for_curator(1min));
  }
  const auto left_after = [&](std::chrono::hours age) {
    options.clock = [age] { return std::chrono::system_clock::now() + age; };
    Runtime runtime(remembering(), options);
    REQUIRE(runtime.wait_for_curator(1min));
    return Json{runtime.sessions("ann")["sessions"].size(),
                runtime.export_memory("ann")["messages"].size()};
  };
  CHECK(left_after(29 * 24h) == Json{25, 25});
  CHECK(left_after(31 * 24h) == Json{0, 20});
}

TEST_CASE("a session kept in memory is erased when it is old") {
  const Rig rig(greet_or_curate);
  RuntimeOptions options{.provider = rig.options().provider};
  options.storage = open_storage("");
  {
    Runtime runtime(remembering(), options);
    runtime.end_session(runtime.run({"hi", "s"}).session);
  }
  REQUIRE(options.storage.traces->peek("s") != nullptr);
  options.clock = [] { return std::chrono::system_clock::now() + 31 * 24h; };
  REQUIRE(Runtime(remembering(), options).wait_for_curator(1min));
  CHECK(options.storage.traces->peek("s") == nullptr);
}

TEST_CASE("a curator that begins while its user is being erased leaves no trace") {
  // Writes as a run does that read its task just before the rows were erased.
  struct LateCurator : Store {
    void read(const Work& work) override { inner->read(work); }
    void scrub() override { inner->scrub(); }
    void write(const Work& work) override {
      inner->write(work);
      if (is_armed.exchange(false)) traces->open("s", false)->append("I hate wool\n");
    }

    std::shared_ptr<Store> inner;
    std::shared_ptr<JournalStore> traces;
    std::atomic<bool> is_armed = false;
  };
  const Rig rig(greet_or_curate);
  RuntimeOptions options = rig.options();
  options.memory.curate = false;
  options.storage = open_storage(options.data_dir);
  const auto store = std::make_shared<LateCurator>();
  store->inner = std::exchange(options.storage.database, store);
  store->traces = options.storage.curator_traces;
  Runtime runtime(remembering(), options);
  runtime.run({"I hate wool", "s", "ann"});
  REQUIRE(runtime.wait_for_curator(1min));
  store->is_armed = true;
  runtime.forget_user("ann");
  CHECK_FALSE(store->is_armed);
  CHECK(store->traces->peek("s") == nullptr);
}

TEST_CASE("the curator takes users in turn, however long some backlogs are") {
  std::atomic<int> earlier_calls = 0;
  std::atomic<bool> has_read_bob = false;
  std::binary_semaphore read_bob(0);
  const Rig rig([&](const MockRequest& request) {
    if (is_curators(request) && contains(request.history.back().content, "Bob here") &&
        !has_read_bob.exchange(true))
      read_bob.release();
    if (is_curators(request) && !has_read_bob) ++earlier_calls;
    return greet_or_curate(request);
  });
  RuntimeOptions options = rig.options();
  options.memory.curate = false;
  {
    Runtime runtime(remembering(), options);
    for (int number = 0; number < 300; ++number)
      runtime.end_session(runtime.run({"hi", "", "user" + std::to_string(number % 5)}).session);
    runtime.end_session(runtime.run({"Bob here", "", "bob"}).session);
  }
  options.memory.curate = true;
  const Runtime runtime(remembering(), options);
  read_bob.acquire();
  CHECK(earlier_calls < 60);
}

TEST_CASE("a trace that was opened and never written leaves no file") {
  const ScratchFolder folder;
  const Storage storage = open_storage(folder.path());
  storage.traces->open("refused", true);
  storage.traces->open("kept", true)->append("x");
  CHECK(storage.traces->peek("refused") == nullptr);
  CHECK(storage.traces->peek("kept") != nullptr);
}

}  // namespace tine::test
