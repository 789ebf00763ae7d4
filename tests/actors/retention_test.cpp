#include <doctest/doctest.h>

#include "tests/support/rig.hpp"

namespace tine::test {

using namespace std::chrono_literals;

TEST_CASE("old traces are erased, but not those of open or uncurated sessions") {
  Rig rig([](const MockRequest&) { return says("hello"); });
  Application application = librarian();
  application.memory.emplace();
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

}  // namespace tine::test
