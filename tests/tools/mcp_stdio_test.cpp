#include <condition_variable>
#include <csignal>
#include <future>

#include <doctest/doctest.h>
#include <fcntl.h>
#include <unistd.h>

#include "tests/support/scratch_folder.hpp"
#include "tests/tools/calling.hpp"
#include "tine/mcp.hpp"
#include "tools/mcp/names.hpp"

namespace tine::test {
namespace {

struct Fake {
  void connect(const std::string& kind = "current", const std::vector<std::string>& more = {}) {
    server.command = {TINE_FAKE_MCP, kind};
    server.command.insert(server.command.end(), more.begin(), more.end());
    tools = mcp_tools({server}, [this](LogLevel, std::string_view line) {
      const std::scoped_lock lock(mutex);
      log.append(line) += '\n';
      logged.notify_all();
    });
  }

  /// All of the log, once it holds `part`.
  std::string await_log(const std::string& part) {
    std::unique_lock lock(mutex);
    logged.wait(lock, [&] { return contains(log, part); });
    return log;
  }

  Json state() const { return outcome(named(tools, "state"), Json::object()); }
  Json echo(const Json& result) const { return outcome(named(tools, "echo"), result); }
  std::string act(const std::string& deed, const ToolContext& context = {}) const {
    return outcome(named(tools, "act"), {{"do", deed}}, context);
  }

  /// Cancels the call once the server has begun it.
  std::string act_and_cancel(const std::string& deed) {
    std::stop_source stop;
    auto call =
        std::async(std::launch::async, [&] { return act(deed, {.stop = stop.get_token()}); });
    await_log("about to " + deed);
    stop.request_stop();
    return call.get();
  }

  ScratchFolder folder;
  McpServer server{.name = "fake", .directory = folder.path(), .restart_delay_s = 0.001};
  std::mutex mutex;
  std::condition_variable logged;
  std::string log;
  std::vector<Tool> tools;
};

bool exists(const Json& pid) {
  return kill(pid.get<pid_t>(), 0) == 0;
}

}  // namespace

TEST_CASE_FIXTURE(Fake, "a current server is probed, and its pages make one sorted list") {
  connect();
  CHECK(names_of(tools) == "act echo search state write");
  CHECK(state()["heard"][0] == "server/discover");
  CHECK(state()["heard"][1] == "tools/list");
  CHECK(state()["meta"]["io.modelcontextprotocol/protocolVersion"] == "2026-07-28");
  CHECK(act("defer") == "doneagain");
}

TEST_CASE_FIXTURE(Fake,
                  "an earlier server is found whether it refuses, ignores or dies of the probe") {
  for (const std::string kind : {"earlier", "quiet", "brittle"}) {
    CAPTURE(kind);
    server.probe_timeout_s = kind == "quiet" ? 0.01 : 60;
    connect(kind);
    const std::size_t first = kind == "brittle" ? 0 : 1;
    CHECK(state()["heard"][first] == "initialize");
    CHECK(state()["heard"][first + 1] == "notifications/initialized");
    CHECK(state()["meta"].is_null());
  }
}

TEST_CASE_FIXTURE(Fake, "a current server that missed the probe is probed again") {
  server.probe_timeout_s = 0.01;
  connect("late");
  CHECK(state()["meta"].is_object());
}

TEST_CASE_FIXTURE(Fake, "a server that cannot be used says why at the start") {
  CHECK(contains(thrown_by([&] { connect("future"); }), "speaks the revisions [\"2099-01-01\"]"));
  CHECK(contains(thrown_by([&] { connect("endless"); }), "limit: MCP server fake: lists more"));
  server.protocol = "2026-07-28";
  CHECK(contains(thrown_by([&] { connect("earlier"); }), "does not speak the revision"));
  server.command = {"./absent"};
  CHECK(contains(thrown_by([&] { mcp_tools({server}); }), "cannot run ./absent in"));
  server.command = {"sh", "-c", "printf 'no such module' >&2; exit 7"};
  CHECK(
      contains(thrown_by([&] { mcp_tools({server}); }), "status 7, after saying: no such module"));
  server.start_timeout_s = 0.05;
  CHECK(thrown_by([&] { connect("mute"); }).starts_with("timed_out"));
}

TEST_CASE_FIXTURE(Fake, "names are made legal, and a clash is reported") {
  const std::string long_name(70, 'z');
  server.prefix = "f_";
  connect("current", {"files.read", long_name + 'a', long_name + 'b'});
  CHECK(outcome(named(tools, "f_files_read"), Json::object()) == "files.read got {}");
  CHECK(tools.back().name.size() == 64);
  server.prefix = "";
  const std::vector<std::string> awkward{"a.b", "a/b", "a_b", "3d_view", "查找订单", "取消订单"};
  connect("current", awkward);
  std::vector<std::string> names;
  names.reserve(tools.size());
  for (const Tool& tool : tools) names.push_back(tool.name);
  for (const std::string& name : awkward)
    CHECK(outcome(named(tools, mcp::name_among(name, names).value()), Json::object()) ==
          name + " got {}");
  CHECK(mcp::name_among("3d_view", names) == "_3d_view");
  CHECK(contains(thrown_by([&] { connect("current", {"ask_user"}); }), "the runtime's own"));
  server.tools = {"write", "echo"};
  connect("current", {"ask_user"});
  CHECK(names_of(tools) == "echo write");
  server.tools = {"serach"};
  CHECK(contains(thrown_by([&] { connect(); }), "no tool serach; the nearest is search"));
}

TEST_CASE_FIXTURE(Fake, "hints count only from a trusted server") {
  connect();
  CHECK(!named(tools, "search").read_only);
  server.trust_hints = true;
  connect();
  CHECK(named(tools, "search").read_only);
  CHECK(!named(tools, "write").read_only);
}

TEST_CASE_FIXTURE(Fake, "each kind of result reaches the model once, and without binary data") {
  connect();
  const auto result = [this](const char* json) { return echo(Json::parse(json)).dump(); };
  CHECK(result(R"({"content": [{"type": "text", "text": "a"}, {"type": "text", "text": "b"}]})") ==
        R"("a\nb")");
  CHECK(result(R"({"content": [{"type": "text", "text": "{\"n\": 1}"}],
                   "structuredContent": {"n": 1}})") == R"({"n":1})");
  CHECK(
      result(
          R"({"content": [{"type": "text", "text": "Stale."}], "structuredContent": {"n": 1}})") ==
      R"({"content":["Stale."],"structured":{"n":1}})");
  CHECK(
      result(R"({"content": [{"type": "image", "data": "AAAAAA==", "mimeType": "image/png"}]})") ==
      R"({"content":[{"mimeType":"image/png","omitted_bytes":4,"type":"image"}]})");
  CHECK(contains(result(R"({"content": [{"type": "image", "data": "R0lGODlh", "mimeType": "x"}]})"),
                 R"("file":{"$file":{"base64":"R0lGODlh")"));
  CHECK(result(R"({"content": [{"type": "resource", "resource": {"uri": "a:b", "text": "c"}}]})") ==
        R"({"content":[{"text":"c","type":"resource","uri":"a:b"}]})");
  CHECK(result(R"({"content": [{"type": "text", "text": "No row."}], "isError": true})") ==
        R"("tool_failed: No row.")");
  CHECK(contains(result(R"({"resultType": "input_required", "inputRequests": {"a": {}}})"),
                 "asks for input"));
  Json deep = 0;
  for (int i = 0; i < 100; ++i) deep = Json{{"in", deep}};
  CHECK(contains(echo(deep).dump(), "nests too deeply"));
}

TEST_CASE_FIXTURE(Fake, "many large calls at once each get their own result") {
  connect();
  std::vector<std::future<bool>> calls;
  for (char letter = 'a'; letter < 'q'; ++letter) {
    calls.push_back(std::async(std::launch::async, [this, letter] {
      const Json data{{"text", std::string(100'000, letter)}};
      return echo({{"structuredContent", data}}) == data;
    }));
  }
  for (auto& call : calls) CHECK(call.get());
}

TEST_CASE_FIXTURE(Fake, "a server's ping is answered, and its other requests are declined") {
  connect("earlier");
  Json answers = outcome(named(tools, "act"), {{"do", "ask back"}});
  CHECK(answers["ping"]["result"] == Json::object());
  CHECK(answers["sampling/createMessage"]["error"]["code"] == -32601);
}

TEST_CASE_FIXTURE(Fake,
                  "junk is skipped, and neither a change nor a restart lists the tools again") {
  connect();
  CHECK(act("babble") == "done");
  CHECK(act("change") == "done");
  CHECK(contains(await_log("its tools have changed"), "no MCP message: Loading"));
  act("die");
  CHECK(state()["heard"] == Json{"server/discover", "tools/call"});
}

TEST_CASE_FIXTURE(Fake, "a server that fails in a call costs that call, and is replaced") {
  server.message_bytes = 100'000;
  connect();
  const Json first = state()["pid"];
  SUBCASE("by dying") {
    CHECK(act("die") ==
          "unreachable: MCP server fake: the call may or may not have taken effect: exited with "
          "status 3, after saying: about to die");
  }
  SUBCASE("by writing without end") {
    CHECK(contains(act("flood"), "more than 100000 bytes"));
  }
  SUBCASE("by closing its input, which raises no SIGPIPE here") {
    std::ignore = std::signal(SIGPIPE, SIG_DFL);
    CHECK(act("go deaf") == "done");
    CHECK(act("anything").starts_with("unreachable"));
  }
  CHECK(state()["pid"] != first);
  CHECK(!exists(first));
}

TEST_CASE_FIXTURE(Fake, "a hung server is replaced, and the next call waits for that") {
  server.probe_timeout_s = 0.05;
  server.protocol = "2026-07-28";
  connect();
  const Json first = state()["pid"];
  CHECK(act("hang", {.deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(50)})
            .starts_with("timed_out"));
  CHECK(state()["pid"] != first);
  CHECK(!exists(first));
}

TEST_CASE_FIXTURE(Fake, "a cancelled call is announced, and a server that still answers is kept") {
  server.probe_timeout_s = 60;
  connect("earlier");
  const Json first = state()["pid"];
  CHECK(act_and_cancel("ignore").starts_with("cancelled"));
  CHECK(state()["pid"] == first);
  CHECK(contains(state()["heard"].dump(), R"("tools/call","notifications/cancelled","ping")"));
}

TEST_CASE_FIXTURE(Fake, "restarts in a row are bounded, and an answer starts the count again") {
  server.restarts = 2;
  connect();
  for (int i = 0; i < 4; ++i) {
    CHECK(contains(act("die"), "status 3"));
    CHECK(act("nothing") == "done");
  }
  for (int i = 0; i < 3; ++i) CHECK(contains(act("die"), "taken effect: exited"));
  CHECK(contains(act("nothing"), "failed 3 times in a row, and rests"));
}

TEST_CASE_FIXTURE(Fake, "a server inherits nothing but a few variables, and is reaped at the end") {
  setenv("TINE_TEST_OTHER", "x", 1);  // NOLINT(concurrency-mt-unsafe): no thread runs yet
  server.env = {{"MODE", "$${as is}"}};
  const int open_here = dup(STDERR_FILENO);
  const auto handler = std::signal(SIGPIPE, SIG_IGN);
  connect();
  Json seen = state();
  std::ignore = std::signal(SIGPIPE, handler);
  close(open_here);
  CHECK(contains(seen["env"].dump(), R"("MODE=${as is}")"));
  CHECK(contains(seen["env"].dump(), "\"PATH="));
  CHECK(!contains(seen["env"].dump(), "TINE_TEST_OTHER"));
  CHECK(seen["descriptors"] == Json{0, 1, 2});
  CHECK(seen["blocks_signals"] == false);
  CHECK(seen["ignores_sigpipe"] == false);
  CHECK(seen["directory"] == std::filesystem::canonical(folder.path()).string());

  std::optional<Tool> kept = named(tools, "state");
  tools.clear();
  CHECK(outcome(*kept, Json::object())["pid"] == seen["pid"]);
  kept.reset();
  CHECK(!exists(seen["pid"]));
}

TEST_CASE_FIXTURE(Fake, "a key that a server repeats reaches no result, error or log") {
  setenv("TINE_TEST_KEY", "open-\"sesame", 1);  // NOLINT(concurrency-mt-unsafe): no thread runs yet
  server.env = {{"KEY", "${TINE_TEST_KEY}"}};
  connect();
  const std::string error = act("leak");
  act("die");
  for (const std::string& text : {state().dump(), error, await_log("about to die")}) {
    CHECK(contains(text, "KEY=[redacted]"));
    CHECK(!contains(text, "sesame"));
  }
  server.env = {{"KEY", "${TINE_TEST_UNSET}"}};
  CHECK(contains(thrown_by([&] { connect(); }), "variable TINE_TEST_UNSET is not set"));
}

}  // namespace tine::test
