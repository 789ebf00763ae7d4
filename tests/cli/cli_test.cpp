#include <csignal>
#include <latch>

#include <doctest/doctest.h>

#include "tests/cli/terminal.hpp"

namespace tine::test {

TEST_CASE_FIXTURE(Terminal, "ask prints the answer, and its progress apart") {
  const Ended ended = run(asking(comparison));
  CHECK(ended.status == 0);
  CHECK(ended.out.starts_with(
      "Aurel AH-500 headphones: $169.00 at walmart, $179.99 at amazon (you save $10.99).\n"
      "Not found: Aurel AH-900.\n\n 1.    $169.00"));
  CHECK(contains(ended.err, "no LLM"));
  CHECK(ended.err.find("executor 1  started") < ended.err.find("executor 0  found"));
}

TEST_CASE_FIXTURE(Terminal, "tine mock drives the same turn over a socket, and a session goes on") {
  Process mock(home, {"mock", "--port", "0"});
  const Words flags{"--provider", "openai",  "--base-url", mock.read_line(), "--json", "--session",
                    "s",          "--trace", "copy"};
  Json answer = Json::parse(run(asking(comparison, flags)).out);
  CHECK(answer["status"] == "answered");
  CHECK(answer["forks"][0]["item_ids"] == Json{"walmart:1", "amazon:1"});
  CHECK(answer["forks"][1]["status"] == "not_found");
  CHECK(answer["usage"]["model_calls"] == 4);
  CHECK(answer["usage"]["cached_tokens"] > 0);
  CHECK(answer["trace"] == (home.path() / ".local/share/tine/traces/s.jsonl").string());
  CHECK(read_file(home.path() / "copy") == read_file(answer["trace"].get<std::string>()));

  CHECK(Json::parse(run(asking("the second one", flags)).out)["items"] ==
        Json::array({answer["items"][1]}));
  mock.signal(SIGTERM);
  CHECK(mock.wait().status == 0);

  const Ended unreachable = run(asking(comparison, flags), {"TINE_HTTP_RETRIES=0"});
  CHECK(unreachable.status == 1);
  CHECK(Json::parse(unreachable.out)["error"]["code"] == "unreachable");
  CHECK(std::ranges::count(unreachable.err, '\n') == 1);
}

TEST_CASE_FIXTURE(Terminal, "Ctrl-C cancels the turn and leaves a whole trace") {
  std::latch stalled(1);
  const Rig rig(forking({"a"}, [&](const MockRequest&) {
    stalled.count_down();
    return stalls();
  }));
  Process ask(
      home, asking("go", {"--provider", "openai", "--base-url", rig.provider.base_url, "--json"}));
  stalled.wait();
  ask.signal(SIGINT);
  const Ended ended = ask.wait();
  Json result = Json::parse(ended.out);
  CHECK(ended.status == 130);
  CHECK(result["forks"][0]["status"] == "cancelled");
  CHECK(contains(read_file(result["trace"].get<std::string>()), R"({"type":"checkpoint")"));
}

TEST_CASE_FIXTURE(Terminal, "bad usage gives one line that names the cause, and status 2") {
  home.write("bad.yaml", "limits:\n  depth: deep\n");
  const std::vector<std::pair<Words, std::string>> cases{
      {{}, "name a command"},
      {{"asq"}, "there is no command asq"},
      {asking("x", {"--trace", "bad.yaml"}), "would overwrite"},
      {asking("x", {"--data", "bad.yaml"}), "is a file"},
      {{"ask", "find a kettle"}, "--catalog"},
      {{"ask", "find a kettle", "--catalog", "missing.csv"}, "missing.csv"},
      {asking("  "), "the request is empty"},
      {asking("x", {"--set", "limits.executor_timeout=9"}),
       "the nearest is limits.executor_timeout_s"},
      {asking("x", {"--set", "limits.depth=0"}), "limits.depth must be between 1"},
      {asking("x", {"--set", "threads"}), "KEY=VALUE"},
      {asking("x", {"--config", "bad.yaml"}), "bad.yaml: limits.depth must be a whole number"},
      {asking("x", {"--currency", "XYZZY"}), "ISO code"},
      {asking("x", {"--provider", "nobody"}), "no provider nobody"},
      {asking("x", {"--base-url", "http://127.0.0.1:1"}), "need a --provider"},
      {asking("x", {"--provider", "openai", "--base-url", "nonsense"}), "base URL"},
      {asking("x", {"--trace", "no/such/folder"}), "cannot write"}};
  for (const auto& [arguments, cause] : cases) {
    const Ended ended = run(arguments);
    CAPTURE(ended.err);
    CHECK(ended.status == 2);
    CHECK(ended.out.empty());
    CHECK(contains(ended.err, cause));
    CHECK(std::ranges::count(ended.err, '\n') == 1);
  }
  CHECK(Json::parse(run(asking("", {"--json"})).out)["error"]["code"] == "bad_input");
}

TEST_CASE_FIXTURE(Terminal, "flags beat the environment, which beats the file") {
  home.write("tine.yaml", "currency: GBP\n");
  const auto currency = [&](Words flags, const Words& variables) {
    flags.insert(flags.end(), {"--config", "tine.yaml", "--json"});
    return Json::parse(run(asking(comparison, flags), variables).out)["items"][0]["currency"];
  };
  CHECK(currency({}, {}) == "GBP");
  CHECK(currency({}, {"TINE_CURRENCY=EUR"}) == "EUR");
  CHECK(currency({"--currency", "jpy"}, {"TINE_CURRENCY=EUR"}) == "JPY");
}

TEST_CASE_FIXTURE(Terminal, "tool answers each line with one line, errors too") {
  home.write("shop.csv", "id;title;price\n1;Korvo K2 Keyboard;84,50\n");
  Process tool(home, {"tool", "item_search", "--catalog", "shop.csv"}, {},
               "{\"limit\":1}\n{\"query\":\"keyboard\"}\n");
  CHECK(Json::parse(tool.read_line())["error"]["code"] == "bad_input");
  CHECK(Json::parse(tool.read_line())["candidates"][0]["price"] == 84.5);
  CHECK(tool.wait().status == 2);
}

TEST_CASE_FIXTURE(Terminal, "a dear offer's price is not taken for the basket's total") {
  CHECK(contains(run(asking("A keyboard and headphones, $300 for everything")).out,
                 "The cheapest combination comes to"));
}

}  // namespace tine::test
