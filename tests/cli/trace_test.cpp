#include <csignal>
#include <latch>

#include <doctest/doctest.h>

#include "protocols/text.hpp"
#include "tests/cli/terminal.hpp"

namespace tine::test {

TEST_CASE_FIXTURE(Terminal, "replay prints what the runs printed, and touches nothing") {
  std::string printed;
  for (const std::string& text : {comparison, std::string("the second one")}) {
    printed += run(asking(text, {"--session", "s", "--trace", "copy"})).out;
  }
  const Ended replayed = run({"replay", "copy", "--data", "unused"});
  CHECK(replayed.status == 0);
  CHECK(replayed.out == printed);
  CHECK_FALSE(std::filesystem::exists(home.path() / "unused"));

  home.write("edited", replace_all(read_file(home.path() / "copy"), "179.99", "17.99"));
  const Ended edited = run({"replay", "edited"});
  CHECK(edited.status == 3);
  CHECK(contains(edited.err, "the file was changed"));
  const Ended shown = run({"trace", "show", "edited"});
  CHECK(shown.status == 3);
  CHECK(contains(shown.out, "main 1"));
  home.write("other", "hello\n");
  CHECK(run({"replay", "other"}).status == 2);
  CHECK(run({"replay", "missing"}).status == 2);
}

TEST_CASE_FIXTURE(Terminal, "a trace of format version 1 still replays, with its curator's") {
  const Ended replayed = run({"replay", TINE_ROOT "/tests/fixtures/v1/traces/ann.jsonl"});
  CHECK(replayed.status == 0);
  CHECK(contains(replayed.out, "Aurel AH-500 headphones: $169.00 at walmart"));
  CHECK(contains(replayed.err, "their steps were not decided again"));
}

TEST_CASE_FIXTURE(Terminal, "list finds turns, and diff tells runs apart") {
  run(asking(comparison, {"--session", "a", "--user", "ann", "--request-id", "r1"}));
  run(asking(comparison, {"--session", "b"}));
  run(asking("find the Aurel AH-900", {"--session", "c"}));
  const auto found = [&](const std::string& flag, const std::string& value) {
    std::string sessions;
    for (const Json list = json({"trace", "list", flag, value}); const Json& turn : list["turns"]) {
      sessions += turn.value("session", "");
    }
    std::ranges::sort(sessions);
    return sessions;
  };
  CHECK(found("--user", "ann") == "a");
  CHECK(found("--request-id", "r1") == "a");
  CHECK(found("--status", "not_found") == "c");
  CHECK(found("--text", "ah-500") == "ab");
  CHECK(found("--since", "2020-01-01") == "abc");
  CHECK(found("--until", "2020-01-01").empty());
  CHECK(run({"trace", "list", "--since", "yesterday"}).status == 2);

  CHECK(run({"trace", "diff", "a", "b"}).status == 0);
  const Ended different = run({"trace", "diff", "b", "c"});
  CHECK(different.status == 3);
  CHECK(contains(different.out, "1 status\n  - answered\n  + not_found"));
}

TEST_CASE_FIXTURE(Terminal,
                  "live tools show what a new price alters, and a branch answers with it") {
  const auto shop_with = [&](const std::string& price) {
    return home.write("shop.csv", "id,title,price\n1,Aurel AH-500 Headphones," + price + "\n");
  };
  const std::string shop = shop_with("10.00");
  run({"ask", "find the Aurel AH-500", "--catalog", shop, "--session", "s"});
  CHECK(run({"replay", "s", "--live-tools", "--current-prompt", "--catalog", shop}).status == 0);

  shop_with("12.00");
  const Json changes = json({"replay", "s", "--live-tools", "--catalog", shop})["changes"];
  REQUIRE(changes.size() == 1);
  CHECK(contains(changes[0].value("today", ""), R"("price":12)"));
  const auto answer_from = [&](int step) {
    return run({"replay", "s", "--live-from", std::to_string(step), "--trace", "new", "--catalog",
                shop})
        .out;
  };
  const int result_step = changes[0]["step"];
  CHECK(contains(answer_from(result_step), "$10.00"));
  CHECK(contains(answer_from(result_step - 1), "$12.00"));
  CHECK(contains(run({"replay", "new"}).out, "$12.00"));
  CHECK(json({"session", "list"})["sessions"].size() == 1);
}

TEST_CASE_FIXTURE(Terminal, "explain names the filter, constraint or memory that removed an item") {
  std::string rows =
      "id,title,price\n1,Steel Water Bottle,9\n2,Plastic Water Bottle,5\n3,Glass Water "
      "Bottle,6\n4,Brush for Water Bottle,2\n5,Desk Lamp,3\n";
  for (int id = 100; id < 250; ++id) rows += std::to_string(id) + ",Copper Water Bottle,90\n";
  const std::string shop = home.write("shop.csv", rows);
  run({"memory", "add", "--user", "ann", "I hate plastic"});
  run({"ask", "find a water bottle under $20, no glass", "--catalog", shop, "--session", "s",
       "--user", "ann"});
  const auto fate = [&](const std::string& id, const Words& more = {}) {
    Words words{"trace", "explain", "s", "--item", "shop:" + id};
    words.insert(words.end(), more.begin(), more.end());
    return run(words).out;
  };
  CHECK(contains(fate("1"), "answer: shown"));
  CHECK(contains(fate("2"), "removed by the memory dislike:material:plastic"));
  CHECK(contains(fate("3"), "removed by the session's constraint c1 (no glass)"));
  CHECK(contains(fate("4"), "removed by the filter"));
  CHECK(contains(fate("100"), "removed by the session's budget of $20.00"));
  CHECK(contains(fate("249"), "pass --catalog"));
  CHECK(contains(fate("249", {"--catalog", shop}), "budget of $20.00, on today's catalogue"));
  CHECK(contains(fate("5", {"--catalog", shop}), "not among the items that the query matched"));
}

TEST_CASE_FIXTURE(Terminal, "a copy of a trace never replaces a session's own") {
  const std::string own = json(asking(comparison, {"--session", "s"}))["trace"];
  CHECK(run({"simulate", "--seed", "1", "--trace", own}).status == 2);
  CHECK(contains(run({"replay", "s"}).out, "Aurel AH-500"));
}

TEST_CASE_FIXTURE(Terminal, "a question keeps the session open for its answer") {
  const Json asked = json(asking("compare prices"));
  CHECK(asked["status"] == "needs_input");
  const Json answered = json(asking("the Aurel AH-500", {"--session", asked["session"]}));
  CHECK(answered["items"].size() == 2);
}

TEST_CASE_FIXTURE(Terminal, "a killed turn can be shown, exported and resumed") {
  std::latch stalled(1);
  const Rig rig(forking({"a"}, [&, calls_so_far = 0](const MockRequest&) mutable {
    if (++calls_so_far == 1) return calls("item_search", {{"query", "keyboard"}});
    if (calls_so_far > 2) return says("Found some.");
    stalled.count_down();
    return stalls();
  }));
  const Words model{"--provider", "openai", "--base-url", rig.provider.base_url};
  Words flags = model;
  flags.insert(flags.end(), {"--session", "s"});
  Process ask(home, asking("go", flags));
  stalled.wait();
  ask.signal(SIGKILL);
  ask.wait();

  CHECK(run({"trace", "show", "s", "--request", "3"}).out == rig.requests().at(2).body + '\n');
  Json agents = json({"trace", "show", "s"})["turns"][0]["agents"];
  CHECK(agents[1]["status"] == "unfinished");
  CHECK(agents[1]["critical"] == true);
  Json spans = json({"trace", "export", "s"})["resourceSpans"][0]["scopeSpans"][0]["spans"];
  REQUIRE(spans.size() == 6);
  CHECK(spans[4]["name"] == "execute_tool item_search");
  CHECK(spans[4]["parentSpanId"] == spans[2]["spanId"]);
  CHECK(json({"trace", "export", "s", "--format", "chrome"})["traceEvents"].size() == 9);

  Words resume = with_shops({"resume", "s"});
  resume.insert(resume.begin(), "session");
  CHECK(run(resume).status == 2);
  resume.insert(resume.end(), model.begin(), model.end());
  CHECK(json(resume)["status"] == "answered");
  CHECK(rig.requests().at(3).body == rig.requests().at(2).body);
  CHECK(run({"replay", "s"}).status == 0);
}

}  // namespace tine::test
