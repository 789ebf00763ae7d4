#include <set>

#include <doctest/doctest.h>

#include "net/proxy.hpp"
#include "tests/cli/terminal.hpp"

namespace tine::test {
namespace {

constexpr const char* scenario = TINE_ROOT "/examples/load.yaml";

TEST_CASE("a load test runs each standard turn whole, and leaves no traces behind") {
  const Terminal terminal;
  const Json report = terminal.json({"load", "--forks", "3,40", "--turns", "4", "--concurrency",
                                     "2", "--data", terminal.home.path() / "data"});
  CHECK(report["complete_turns"] == 8);
  CHECK(report["executors"] == 4 * (3 + 40));
  CHECK(report["model_calls"] == 4 * (8 + 82));
  CHECK(report["lost_executors"] == 0);
  CHECK(report["cache_share"] > 0.9);
  CHECK(report["stages"][1]["server_metrics"]["increase"]["tine_mock_requests_total"] == 4 * 82);
  CHECK(std::filesystem::is_empty(terminal.home.path() / "data"));
}

TEST_CASE("at a rate, a turn's time includes its wait behind the others") {
  const Json report = Terminal().json({"load", "--rate", "1000", "--turns", "5", "--forks", "1",
                                       "--delay-ms", "10", "--set", "admission.concurrency=1"});
  CHECK(report["complete_turns"] == 5);
  // Twenty calls of 10 ms go one by one, and the last turn was due after 4 ms.
  CHECK(report["turn_ms"]["max"] >= 190);
  CHECK(contains(report["bottlenecks"].dump(), "own_limits"));
}

TEST_CASE("the wait for the last turns does not lower the rate that was served") {
  const Json report = Terminal().json({"load", "--rate", "100", "--turns", "20", "--forks", "1",
                                       "--delay-ms", "500", "--warmup", "0", "--no-cache-warmup"});
  CHECK(report["complete_turns_per_s"] > 20 / report["wall_s"].get<double>());
}

TEST_CASE("faults come from the seed, and partial turns are counted apart") {
  const auto run = [](const std::string& seed) {
    return Terminal().json({"load", "--turns", "60", "--forks", "2", "--no-retries", "--failed",
                            "0.05", "--cut", "0.05", "--seed", seed, "--concurrency", "8"});
  };
  const Json report = run("1");
  CHECK(report["partial_turns"] > 0);
  CHECK(report["failed_turns"] > 0);
  CHECK(report["turns"] == 60);
  CHECK(report["retries"] == 0);
  CHECK(report["causes"]["failed_executors"].contains("provider"));
  CHECK(report["causes"]["failed_executors"].contains("bad_reply"));
  const auto counts = [](const Json& of) {
    return Json{of["model_calls"], of["partial_turns"], of["failed_turns"]};
  };
  CHECK(counts(run("1")) == counts(report));
  CHECK(counts(run("2")) != counts(report));
}

TEST_CASE("retries ride out 429s and stalls") {
  const Json report =
      Terminal().json({"load", "--turns", "6", "--throttled", "0.1", "--stalled", "0.05", "--set",
                       "http.retries=9", "--set", "http.retry_delay_s=0.001", "--set",
                       "http.idle_timeout_s=0.3", "--concurrency", "6"});
  CHECK(report["complete_turns"] == 6);
  CHECK(report["causes"]["retries"].contains("rate_limited"));
  CHECK(report["causes"]["retries"].contains("timed_out"));
}

TEST_CASE("a scenario fixes the shape and the tokens whatever the model replies") {
  const Rig rig([](const MockRequest&) { return says("I would rather not."); });
  const Json report = Terminal().json(
      {"load", "--scenario", scenario, "--turns", "12", "--base-url", rig.server().base_url()});
  CHECK(report["complete_turns"] == 12);
  REQUIRE(report["executors"] > 0);
  CHECK(report["model_calls"] == 12 + (17 * report["executors"].get<int>() / 8));
  std::set<int> caps;
  std::set<std::uint64_t> histories;
  for (const MockRequest& request : rig.requests()) {
    caps.insert(request.output_cap);
    histories.insert(request.history.digest());
    CHECK(request.prefix == rig.requests().front().prefix);
  }
  CHECK(caps == std::set{30, 60, 80, 150, 250});
  CHECK(histories.size() == rig.requests().size());
  CHECK(contains(report["notes"].dump(), "decoding is under-tested"));
}

TEST_CASE("recorded traces are played with their forks") {
  const Terminal terminal;
  const Json answer = terminal.json(Terminal::asking(terminal.comparison));
  const Json report = terminal.json({"load", "--traces", answer["trace"], "--turns", "3"});
  CHECK(report["complete_turns"] == 3);
  CHECK(report["executors"] == 3 * answer["forks"].size());
  CHECK(report["model_calls"] == 3 * answer["usage"]["model_calls"].get<int>());
}

TEST_CASE("a host that is not loopback gets nothing until the user agrees") {
  // The name is never looked up: the mock stands in as the proxy.
  const Rig rig([](const MockRequest&) { return says("Fine."); });
  const std::string url = rig.server().base_url();
  const Words proxy{"http_proxy=" + url.substr(0, url.rfind('/')), "TINE_API_KEY=key"};
  const Words load{"load", "--turns", "1", "--base-url", "http://models.invalid/v1"};
  const Ended refused = Terminal().run(load, proxy, "n\n");
  CHECK(refused.status == 2);
  CHECK(contains(refused.err, "up to 12 calls, with an estimated"));
  CHECK(rig.server().connections_accepted() == 0);
  CHECK(Terminal().run(load, proxy, "y\n").status == 0);
  CHECK(rig.requests().size() == 12);
}

TEST_CASE("requirements set the exit status") {
  const auto status = [](const std::string& bound, const std::string& failed = "0") {
    return Terminal()
        .run({"load", "--turns", "2", "--no-retries", "--failed", failed, "--require", bound})
        .status;
  };
  CHECK(status("failed_turns<=0") == 0);
  CHECK(status("failed_turns<=0", "1") == 3);
  CHECK(status("turns>=2", "1") == 1);
  CHECK(status("no_such_figure<1") == 2);
}

TEST_CASE("a rate that the limit lets through only as a burst is never named") {
  // Twelve calls a turn, so the limit allows 27.8 turns a second.
  const Json report =
      Terminal().json({"load", "--rate", "20,40", "--duration-s", "0.3", "--rpm", "20000"});
  CHECK(report["stages"][0]["verdict"]["state"] == "too_short");
  CHECK(report["stages"][1]["quota_turns_per_s"] == doctest::Approx(20000.0 / 60 / 12));
  CHECK(report["highest_rates"][0]["complete_turns_per_s"].is_null());
}

TEST_CASE("a path that cannot be written stops the command before any call") {
  const Rig rig([](const MockRequest&) { return says("Fine."); });
  const Terminal terminal;
  const auto load = [&](const std::filesystem::path& page, const std::string& turns) {
    return terminal.run({"load", "--base-url", rig.server().base_url(), "--turns", turns,
                         "--concurrency", "2", "--html", page});
  };
  CHECK(contains(load(terminal.home.path() / "no/report.html", "2").err, "No such file"));
  CHECK(contains(load(terminal.home.path(), "2").err, "Is a directory"));
  CHECK(load(terminal.home.path() / "report.html", "1").status == 2);
  CHECK(!std::filesystem::exists(terminal.home.path() / "report.html"));
  CHECK(rig.requests().empty());
}

TEST_CASE("on the mock, an agent's own tools run, and none that writes unless it is named") {
  const Terminal terminal;
  const std::string agent = TINE_ROOT "/examples/refunds/agent.yaml";
  const Words load{"load", "--app", agent, "--turns", "3", "--forks", "4"};
  const auto with = [&](const Words& more) {
    Words all = load;
    all.insert(all.end(), more.begin(), more.end());
    return all;
  };
  const Words path{"PATH=" + net::environment_variable("PATH")};
  const auto run = [&](const Words& more) { return terminal.run(with(more), path); };
  const Json made_up = Json::parse(run({"--json"}).out);
  CHECK(made_up["tools"]["get_order"]["failed"] == 12);
  CHECK(!made_up["tools"].contains("issue_refund"));
  const Json given = Json::parse(run({"--json", "--call", R"(get_order={"order_id":"A100"})"}).out);
  CHECK(given["complete_turns"] == 3);
  CHECK(given["tools"]["get_order"]["calls"] == 12);
  CHECK(given["failed_tool_calls"] == 0);
  CHECK(contains(run({"--call", "issue_refund"}).err, "--approve issue_refund"));
  CHECK(contains(run({"--call", "get_order={}"}).err, "order_id"));
  CHECK(contains(run({"--call", "get_ordr"}).err, "get_order"));
}

TEST_CASE("typed demands, results and answers are played in their shapes") {
  const Json report =
      Terminal().json({"load", "--app", TINE_ROOT "/examples/leases/agent.yaml", "--turns", "2"});
  CHECK(report["complete_turns"] == 2);
  CHECK(report["executors"] == 10);
}

TEST_CASE("on a real model an agent gets its requests in turn, and the model decides") {
  const Rig rig([](const MockRequest&) { return says("Fine."); });
  const Terminal terminal;
  const Json report = terminal.json({"load", "--app",
                                     terminal.home.write("a.yaml", "version: 1\nprompt: Be brief."),
                                     "--base-url", rig.server().base_url(), "--turns", "3",
                                     "--requests", terminal.home.write("r.txt", "one\n\ntwo\n")});
  CHECK(report["complete_turns"] == 3);
  CHECK(report["executors"] == 0);
  Words said;
  for (const MockRequest& request : rig.requests()) said.push_back(request.history.back().content);
  CHECK(said == Words{"one", "two", "one"});
}

TEST_CASE("a run is compared with an earlier report, and so are two files") {
  const Terminal terminal;
  const Json first = terminal.json({"load", "--turns", "2"});
  const auto before = terminal.home.write("before.json", first.dump());
  const Json second =
      terminal.json({"load", "--turns", "2", "--failed", "1", "--no-retries", "--compare", before});
  const auto after = terminal.home.write("after.json", second.dump());
  CHECK(terminal.json({"load", "--compare", before, "--compare", after}) == second["comparison"]);
  CHECK(contains(terminal.run({"load", "--compare", before, "--compare", after}).out,
                 "Share of turns that failed"));
  CHECK(contains(terminal.run({"load", "--compare", scenario}).err,
                 "is not the report of a load test"));
}

TEST_CASE("the page needs no other file, and a name in it stays text") {
  const Terminal terminal;
  const auto file = terminal.home.path() / "<b>.yaml";
  std::filesystem::copy_file(scenario, file);
  const auto page = terminal.home.path() / "report.html";
  const Ended ended = terminal.run({"load", "--scenario", file, "--turns", "8", "--rate", "200,400",
                                    "--target-ms", "750", "--html", page});
  CHECK(contains(ended.out, "p99"));
  const std::string html = read_file(page);
  for (const char* part : {"<svg", "target: 750 ms", R"(class="band1")", "<td>200,400</td>"})
    CHECK(contains(html, part));
  CHECK(contains(html, "&lt;b&gt;.yaml"));
  for (const char* part : {"<b>.yaml", "src=", "<link", "<script"}) CHECK(!contains(html, part));
}

}  // namespace
}  // namespace tine::test
