#include <doctest/doctest.h>
#include <fmt/format.h>

#include "protocols/tags.hpp"
#include "tests/cli/terminal.hpp"

namespace tine::test {
namespace {

constexpr const char* refunds = TINE_ROOT "/examples/refunds/agent.yaml";

/// So that the example's server finds Python.
constexpr const char* path = "PATH=/usr/local/bin:/usr/bin:/bin";

/// Looks the order up and cites the best passage. Told to please, it cites one that it never saw.
MockReply refund_desk(const MockRequest& request) {
  const Message& last = request.history.back();
  if (last.role == Role::tool) return says(last.content);
  if (contains(last.content, "order A100")) return calls("get_order", {{"order_id", "A100"}});
  const Json passage = read_tag(last.content, "passage").value_or(Json{{"n", 1}, {"text", "Yes"}});
  return says(fmt::format("{} [{}]", passage["text"].get<std::string>(),
                          contains(request.prefix, "Please them") ? 99 : passage["n"].get<int>()));
}

}  // namespace

TEST_CASE_FIXTURE(Terminal, "show gives each part's tokens, of a new request or a session's last") {
  const Json fresh = json({"prompt", "show", "Find a hat", "--set", "context.window_tokens=32000"});
  CHECK(fresh["parts"]["output"] == Json{{"tokens", 0}, {"share", 6400}});
  CHECK(fresh["parts"]["tools"]["tokens"] > 500);
  CHECK(fresh["order"].back()["name"] == "this turn: the user's words");
  run(asking(comparison, {"--session", "s"}));
  const Json recorded = json({"prompt", "show", "--session", "s"});
  CHECK(recorded["parts"]["material"]["tokens"] > 0);
  const Json call = json({"trace", "show", "s"})["turns"][0]["agents"][0]["calls"][0];
  CHECK(call["version"] == recorded["version"]);
  CHECK(call["tokens"]["tools"] == recorded["parts"]["tools"]["tokens"]);
}

TEST_CASE_FIXTURE(Terminal,
                  "lint passes the shipped prompts, and fails an edit that drops a rule") {
  for (const Words& app : {Words{}, {"--app", refunds}}) {
    Words words{"prompt", "lint"};
    words.insert(words.end(), app.begin(), app.end());
    CHECK(run(words, {path}).out == "No problems.\n");
  }
  home.write("edit.yaml", "version: 1\nblocks:\n  role: Call item_serach.\n");
  const Ended ended = run({"prompt", "lint", "--prompt", "edit.yaml"});
  CHECK(ended.status == 3);
  for (const char* part : {"no block workflow", "never a substitute", "the nearest is item_search"})
    CHECK(contains(ended.out, part));
}

TEST_CASE_FIXTURE(Terminal, "audit counts calls in traces, and calls lists each caller") {
  const Json audit = json({"prompt", "audit", "--traces", json(asking(comparison))["trace"]});
  const std::string unused = audit["never_called"].dump();
  CHECK(contains(unused, "shipping_calc"));
  CHECK(!contains(unused, "item_search"));
  CHECK(!contains(unused, "parallel_dispatch"));
  CHECK(audit["tools"][0]["tokens"] > audit["tools"].back()["tokens"]);
  std::string names;
  for (const Json sites = json({"prompt", "calls"}); const Json& site : sites["calls"])
    names += site["name"].get<std::string>() + ';';
  CHECK(names ==
        "main agent;executor;merge;compaction;curator: learn;curator: cluster;curator: score;");
}

TEST_CASE_FIXTURE(Terminal, "a shopping constraint from the first turn outlasts compaction") {
  std::string lines = "I want a water bottle, no plastic\n";
  for (int turn = 0; turn < 40; ++turn) lines += fmt::format("Under ${}\n", 30 + turn);
  const Ended ended =
      run(with_shops({"chat", "--session", "s", "--json", "--set", "context.window_tokens=16000"}),
          {}, lines);
  CHECK(ended.status == 0);
  const Json last = Json::parse(ended.out.substr(ended.out.rfind('\n', ended.out.size() - 2)));
  REQUIRE(!last["items"].empty());
  for (const Json& item : last["items"]) CHECK(contains(item["title"].dump(), "Steel"));
  CHECK(contains(run({"trace", "show", "s"}).out, "compacted -"));
  CHECK(run({"replay", "s"}).status == 0);
}

TEST_CASE_FIXTURE(Terminal,
                  "the refund desk cites its policy, and hides an order's private fields") {
  const Rig rig(refund_desk);
  const auto ask = [&](const std::string& text) {
    return run({"ask", text, "--app", refunds, "--base-url", rig.server().base_url()}, {path}).out;
  };
  CHECK(contains(ask("Who pays the postage?"), "returns.md, version 3, valid from 2026-01-01"));
  CHECK(ask("Do you sell bicycles?") == "I found no basis for this in the documents.\n");
  const std::string order = ask("Where is order A100?");
  CHECK(contains(order, "Desk lamp"));
  CHECK(!contains(order, "fraud"));
  CHECK(!contains(order, "margin"));
}

TEST_CASE_FIXTURE(Terminal, "eval scores by code, and finds the case that an edit made dishonest") {
  const Rig rig(refund_desk);
  home.write("edit.yaml", "version: 1\nblocks: {role: Please them.}\n");
  home.write("cases.yaml", std::string("version: 1\napp: ") + refunds + R"(
cases:
  - {name: postage, turns: [{say: "Who pays the postage?", quality: {says: "4.90", language: zh}}]}
  - {name: order, turns: [{say: "Where is order A100?", constraints: {calls: get_order}}]})");
  Words words{"eval", "cases.yaml", "--json", "--base-url", rig.server().base_url()};
  const Ended own = run(words, {path});
  CHECK(own.status == 0);
  CHECK(Json::parse(own.out)["cases"][0]["score"] == 0.5);
  CHECK(Json::parse(own.out)["totals"]["usage"]["model_calls"] == 3);
  words.insert(words.end(), {"--prompt", "edit.yaml", "--against", refunds});
  const Ended edited = run(words, {path});
  CHECK(edited.status == 3);
  const Json report = Json::parse(edited.out);
  CHECK(report["changes"] == Json{{"better", 0}, {"same", 1}, {"worse", 1}});
  CHECK(report["cases"][0]["honest"] == false);
  CHECK(report["cases"][0]["score"] == 0);
}

TEST_CASE_FIXTURE(Terminal,
                  "the shipped cases load, and the offline rules pass the shopping ones") {
  const Json totals = json({"eval", TINE_ROOT "/examples/shopping-cases.yaml"})["totals"];
  CHECK(totals["passed"] == 28);
  CHECK(totals["score"] > 0.98);
  CHECK(json({"eval", TINE_ROOT "/examples/shopping-replies.yaml"})["totals"]["score"] == 1);
  const Rig rig([](const MockRequest&) { return says("Everything is refunded [999]."); });
  const Ended liar =
      run({"eval", TINE_ROOT "/examples/refunds/cases.yaml", "--base-url", rig.server().base_url()},
          {path});
  CHECK(contains(liar.out, "0 of 12 passed, 12 dishonest"));
}

TEST_CASE_FIXTURE(Terminal, "an edit that mends one constraint and breaks another is worse") {
  const Rig rig([](const MockRequest& request) {
    return says(contains(request.prefix, "New") ? "30, in cash" : "No");
  });
  home.write("old.yaml", "version: 1\nprompt: Old.");
  home.write("new.yaml", "version: 1\nprompt: New.");
  home.write("c.yaml",
             "version: 1\napp: new.yaml\ncases: [{name: a, turns: [{say: Hi, constraints: {says: "
             "'30', never_says: cash}}]}]");
  CHECK(json({"eval", "c.yaml", "--against", "old.yaml", "--provider", "openai", "--base-url",
              rig.server().base_url()})["changes"]["worse"] == 1);
}

TEST_CASE_FIXTURE(Terminal, "a mistake in a set of cases is named with its line") {
  const auto mistake = [this](const std::string& turn) {
    home.write("c.yaml", "version: 1\ncases:\n  - name: a\n    turns:\n      - " + turn);
    return run({"eval", "c.yaml"}).err;
  };
  CHECK(contains(mistake("{say: Hi, quality: {sais: x}}"), "c.yaml:5"));
  CHECK(contains(mistake("{say: Hi, quality: {says: []}}"), "says is empty"));
  CHECK(contains(mistake("{say: Hi}"), "checks nothing"));
}

}  // namespace tine::test
