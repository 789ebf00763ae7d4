#pragma once

#include <atomic>
#include <sstream>

#include "protocols/parts.hpp"
#include "tests/support/rig.hpp"
#include "tine/replay.hpp"

namespace tine::test {

/// An agent that pays for each word of a request, or of an executor's task. "fork a b" gives each
/// word an executor. Each runtime of a test stands for a process.
struct Payments {
  Payments() {
    application.tools.push_back(
        {.name = "pay",
         .description = "Pays.",
         .parameters = Json::parse(
             R"({"type": "object", "required": ["what"], "properties": {"what": {"type": "string"}}})"),
         .run = [this](const Json& arguments, const ToolContext&) {
           const std::scoped_lock lock(mutex);
           paid.push_back(arguments["what"]);
           return Json("paid");
         }});
  }

  static MockReply pays(const MockRequest& request) {
    if (request.history.back().role == Role::tool) return says("done");
    std::istringstream text(task_of(request).empty() ? user_words(request.history.back())
                                                     : task_of(request));
    const std::vector<std::string> words{std::istream_iterator<std::string>(text), {}};
    if (words.front() == "fork") return dispatches({words.begin() + 1, words.end()});
    std::vector<ToolCall> list;
    list.reserve(words.size());
    for (const std::string& word : words) list.push_back({"", "pay", Json{{"what", word}}.dump()});
    return calls(list);
  }

  RuntimeOptions options() {
    RuntimeOptions made = rig.options();
    made.defer_approvals = defers;
    made.memory.curate = curates;
    made.clock = [this] { return std::chrono::system_clock::now() + skipped.load(); };
    return made;
  }

  std::unique_ptr<Runtime> process() { return std::make_unique<Runtime>(application, options()); }

  Replay replayed(const std::string& session = "s") const {
    std::istringstream trace(rig.trace(session));
    return replay_trace(trace);
  }

  std::string last_request() const { return rig.requests().back().body; }

  using Words = std::vector<std::string>;

  Application application = librarian();
  bool defers = false;
  bool curates = false;
  std::atomic<std::chrono::hours> skipped{};
  std::mutex mutex;
  Words paid;
  Script script = pays;
  Rig rig{[this](const MockRequest& request) { return script(request); }};
};

}  // namespace tine::test
