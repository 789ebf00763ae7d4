#include <algorithm>
#include <array>
#include <csignal>
#include <fstream>
#include <latch>

#include <doctest/doctest.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/cli/terminal.hpp"

namespace tine::test {
namespace {

/// A user with an agent's file, whose model is `script` and whose tools are the fake server's.
struct AgentUser : Terminal {
  AgentUser() { write_agent("Help."); }

  void write_agent(const std::string& prompt) const {
    home.write("a.yaml", "version: 1\nprompt: " + prompt +
                             "\nmodel: {provider: openai, name: small, base_url: '" +
                             rig.server().base_url() + R"('}
limits: {demands: 7}
servers:
  fake:
    command: [')" TINE_FAKE_MCP R"(', current]
    trust_hints: true
tools:
  search: {callers: executors}
  write: {approval: true}
)");
  }

  static Words with_app(Words words) {
    words.insert(words.end(), {"--app", "a.yaml"});
    return words;
  }

  /// Makes one call, and then says its result.
  static Script calling(const std::string& tool, const Json& arguments) {
    return [=](const MockRequest& request) {
      const Message& last = request.history.back();
      return last.role == Role::tool ? says(last.content) : calls(tool, arguments);
    };
  }

  /// Runs `ask` on a terminal, types an answer to each question, and returns all that was shown.
  std::string on_terminal(const Words& answers) const {
    const int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    std::array<char, 64> name{};
    REQUIRE((unlockpt(terminal) == 0 && ptsname_r(terminal, name.data(), name.size()) == 0));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, home.path().c_str());
    for (const int stream : {0, 1, 2})
      posix_spawn_file_actions_addopen(&actions, stream, name.data(), O_RDWR, 0);
    Words words = with_app({TINE_PROGRAM, "ask", "Go.", "--data", "data"});
    std::vector<char*> arguments(words.size() + 1);
    for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
    pid_t id = 0;
    REQUIRE(posix_spawn(&id, TINE_PROGRAM, &actions, nullptr, arguments.data(),
                        &arguments.back()) == 0);
    posix_spawn_file_actions_destroy(&actions);

    std::string shown;
    std::size_t asked = 0;
    for (char c = 0; read(terminal, &c, 1) == 1;) {
      shown += c;
      if (!shown.ends_with("in this run: ")) continue;
      const std::string line = (asked < answers.size() ? answers[asked] : "n") + '\n';
      ++asked;
      std::ignore = write(terminal, line.data(), line.size());
    }
    waitpid(id, nullptr, 0);
    close(terminal);
    CHECK(asked == answers.size());
    return shown;
  }

  bool has_written() const { return std::filesystem::exists(home.path() / "written"); }

  Script script = forking({"a", "b"}, calling("search", {{"query", "q"}}));
  Rig rig{[this](const MockRequest& request) { return script(request); }};
};

}  // namespace

TEST_CASE_FIXTURE(AgentUser, "no command takes another agent's trace for the shopping agent's") {
  REQUIRE(run(with_app({"ask", "Go.", "--session", "s"})).status == 0);
  for (const Words& words : {Words{"replay", "s", "--current-prompt"},
                             {"replay", "s", "--live-tools"},
                             {"replay", "s", "--rerun"},
                             {"replay", "s", "--live-from", "1", "--trace", "new"},
                             {"session", "resume", "s"},
                             {"session", "approve", "s", "call"},
                             {"prompt", "audit", "--traces", "s"},
                             {"trace", "explain", "s", "--item", "a:1"},
                             asking("More.", {"--session", "s"})}) {
    const Ended ended = run(words);
    CAPTURE(ended.err);
    CHECK(ended.status == 2);
    CHECK(contains(ended.err, "the shopping agent's"));
  }
}

TEST_CASE_FIXTURE(AgentUser, "a rerun fails on a changed prompt, until its trace is renewed") {
  REQUIRE(run(with_app({"ask", "Go.", "--trace", "old"})).status == 0);
  const std::size_t calls = rig.requests().size();
  CHECK(run(with_app({"replay", "old", "--rerun"})).status == 0);
  write_agent("Help at once.");
  const Ended changed = run(with_app({"replay", "old", "--rerun"}));
  CHECK(changed.status == 3);
  CHECK(contains(changed.out, "today:    Help at once."));
  CHECK(rig.requests().size() == calls);
  CHECK(json(with_app({"replay", "old", "--rerun", "--live", "--trace", "new"}))["live_calls"] ==
        calls);
  CHECK(run(with_app({"replay", "new", "--rerun"})).status == 0);
}

TEST_CASE_FIXTURE(AgentUser,
                  "an agent from a file forks over MCP tools, and replays without them") {
  const Ended ended = run(with_app({"ask", "Go.", "--session", "s"}));
  CHECK(ended.status == 0);
  CHECK(ended.out == "done\n");
  CHECK(contains(ended.err, "Model: small"));
  CHECK(contains(ended.err, "executor 1  reports    \"search got"));
  CHECK(run({"replay", "s"}).out == "done\n");

  CHECK(json(with_app({"replay", "s", "--live-tools", "--current-prompt"})).dump() ==
        R"({"calls":2,"changed_requests":0,"changes":[],"skipped_tools":[]})");
  write_agent("Help more.");
  CHECK(run(with_app({"replay", "s", "--current-prompt"})).status == 3);
  Json again = json(with_app({"replay", "s", "--live-from", "1", "--trace", "new"}));
  CHECK(contains(again["forks"][0]["result"].dump(), "search got"));

  CHECK(run(with_app({"chat", "--session", "s"}), {}, "More.\n").out == "done\n");
  CHECK(json(with_app({"session", "end", "s"}))["status"] == "ended");
}

TEST_CASE_FIXTURE(AgentUser,
                  "flags and the environment go over the file, and it over the settings") {
  home.write("settings.yaml", "limits: {demands: 1}\n");
  const auto forks = [this](Words more, const Words& variables = {}) {
    more.insert(more.begin(), {"ask", "Go.", "--json", "--config", "settings.yaml"});
    return Json::parse(run(with_app(more), variables).out)["forks"].size();
  };
  CHECK(forks({}) == 2);
  CHECK(forks({}, {"TINE_LIMITS_DEMANDS=1"}) < 2);
  CHECK(forks({"--set", "limits.demands=2"}, {"TINE_LIMITS_DEMANDS=1"}) == 2);
  CHECK(contains(run(with_app({"ask", "Go.", "--model", "large"})).err, "Model: large"));
  // With the file's loopback URL it would need no key.
  CHECK(contains(run(with_app({"ask", "Go.", "--provider", "anthropic"})).err, "needs a key"));
}

TEST_CASE_FIXTURE(AgentUser, "with no terminal, only a tool that was approved in advance runs") {
  script = calling("write", {{"text", "x"}});
  const Ended refused = run(with_app({"ask", "Go.", "--session", "s"}), {}, "y\n");
  CHECK(contains(refused.out, "did not approve"));
  CHECK(contains(refused.err, "--approve write allows it"));
  CHECK(run(with_app({"replay", "s", "--live-tools", "--allow-side-effects"})).status == 0);
  CHECK(contains(run(with_app({"ask", "Go.", "--approve", "wirte"})).err, "the nearest is write"));
  CHECK(!has_written());
  CHECK(contains(run(with_app({"ask", "Go.", "--approve", "write"})).out, "write got"));
  CHECK(has_written());
}

TEST_CASE_FIXTURE(AgentUser,
                  "tool lists an agent's tools and runs one, and mistakes are bad usage") {
  const std::string list = run(with_app({"tool"})).out;
  CHECK(contains(list, "search (executors, read-only): Does search.\n"));
  CHECK(contains(list, "write (everyone, needs approval)"));
  const Ended ended = run(with_app({"tool", "act"}), {}, "{\"do\": \"die\"}\n{}\n");
  CHECK(ended.status == 1);
  CHECK(contains(ended.out, "exited with status 3"));
  CHECK(ended.out.ends_with("\"done\"\n"));

  home.write("a.yaml", "version: 1\nprompt: Help.\n");
  CHECK(contains(run(with_app({"ask", "Go."})).err, "the agent needs a model"));
  home.write("a.yaml", "version: 1\nprompt: Help.\nlimit: {}\n");
  const Ended mistaken = run(with_app({"ask", "Go."}));
  CHECK(mistaken.status == 2);
  CHECK(mistaken.err == "tine: a.yaml:3: there is no key limit; the nearest is limits\n");
}

TEST_CASE_FIXTURE(AgentUser,
                  "a deferred call is approved, denied or cancelled by a later command") {
  script = calling("write", Json::object());
  const Words asking = with_app({"ask", "Go.", "--defer-approvals", "--key", "k"});
  const Json waiting = json(asking);
  REQUIRE(waiting["status"] == "needs_approval");
  CHECK(json(asking) == waiting);
  const std::string session = waiting["session"];
  const std::string call = waiting["pending"][0]["id"];
  CHECK(json({"replay", session}) == waiting);
  CHECK(contains(run({"turn", "list"}).out, call + "  write {}"));
  write_agent("Another prompt.");
  CHECK(run(with_app({"session", "approve", session, call, "--arguments", "[]"})).status == 2);
  std::string told;
  SUBCASE("approved") {
    told = json(with_app({"session", "approve", session, call}))["text"];
    CHECK_FALSE(contains(told, "error"));
  }
  SUBCASE("denied") {
    told = json(with_app({"session", "deny", session, call, "--reason", "Not today."}))["text"];
    CHECK(contains(told, "Not today."));
  }
  SUBCASE("cancelled") {
    CHECK(json({"session", "cancel", session})["cancelled"] == true);
  }
  CHECK(json({"turn", "show", "--key", "k"})["text"] == told);
  CHECK(json({"turn", "list"})["turns"].empty());
  CHECK(run({"replay", session}).status == 0);
}

TEST_CASE_FIXTURE(AgentUser, "killing tine ends all that a server started, and the turn resumes") {
  const auto pipe = home.path() / "alive";
  REQUIRE(mkfifo(pipe.c_str(), 0600) == 0);
  std::latch has_result(1);
  bool is_first_run = true;
  script = [&, usual = calling("act", {{"do", "linger"}})](const MockRequest& request) {
    if (request.history.size() == 1 || !std::exchange(is_first_run, false)) return usual(request);
    has_result.count_down();
    return stalls();
  };
  Process first(home, with_app({"ask", "Go.", "--session", "s"}));
  std::ifstream alive(pipe);
  has_result.wait();
  first.signal(SIGKILL);
  first.wait();
  // The pipe ends only once no process holds it.
  CHECK(std::string(std::istreambuf_iterator<char>(alive), {}) == "started\n");
  CHECK(run(with_app({"session", "resume", "s"})).out == "\"done\"\n");
}

TEST_CASE_FIXTURE(AgentUser,
                  "the terminal asks about one call at a time, and hides nothing of it") {
  const Json arguments = Json::parse(R"({"text": "é\u001b[2J\u202e\u009b"})");
  script = forking({"a", "b", "c", "d", "e"}, calling("write", arguments));
  const std::string shown = on_terminal({"", "y", "n", "a"});
  CHECK(contains(shown, R"("text": "é\u001b[2J\u{202e}\u{9b}")"));
  CHECK(!contains(shown, "\x1b"));
  CHECK(std::ranges::count(read_file(home.path() / "written"), '\n') == 3);
}

}  // namespace tine::test
