#include <atomic>
#include <csignal>
#include <fstream>
#include <semaphore>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/cli/terminal.hpp"

namespace tine::test {
namespace {

/// A user whose agent's result is its demand, in one call.
struct Mapper : Terminal {
  Mapper() { write_agent(""); }

  void write_agent(const std::string& fork) const {
    home.write("a.yaml", fmt::format("version: 1\nprompt: Help.\nfork: {{{}}}\n"
                                     "model: {{provider: openai, name: big, base_url: '{}'}}\n",
                                     fork, rig.server().base_url()));
  }

  void write_rows(int count) const {
    std::string rows = "id,task\n";
    while (count-- > 0) rows += fmt::format("k{0},t{0}\n", count);
    home.write("in", rows);
  }

  Words mapping(Words more = {}) const {
    more.insert(more.begin(),
                {"map", "in", "--app", "a.yaml", "--out", "out.jsonl", "--key", "id"});
    if (!rig.store.empty())
      more.insert(more.end(), {"--store", rig.store, "--set", "cluster.lease_s=1"});
    return more;
  }

  /// By key. Requires that none is there twice.
  Json results() const {
    Json by_key = Json::object();
    std::ifstream file(home.path() / "out.jsonl");
    for (std::string line; std::getline(file, line);) {
      const Json row = Json::parse(line);
      REQUIRE(by_key.emplace(row["key"].get<std::string>(), row["result"]).second);
    }
    return by_key;
  }

  Script script = [](const MockRequest& request) { return says(task_of(request)); };
  Rig rig{[this](const MockRequest& request) { return script(request); }};
};

}  // namespace

TEST_CASE_FIXTURE(
    Mapper, "after kill -9 each row is in the output once, and only calls under way are repeated") {
  constexpr int rows = 600;
  constexpr int kills = 5;
  constexpr int concurrency = 4;
  write_rows(rows);
  std::binary_semaphore is_due(0);
  std::atomic<int> until_kill = 0;
  script = [&](const MockRequest& request) {
    if (--until_kill == 0) is_due.release();
    return until_kill > -concurrency || until_kill < -rows ? says(task_of(request)) : stalls();
  };
  for (int kill = 0; kill < kills; ++kill) {
    until_kill = 1 + (37 * kill);
    Process job(home, mapping({"--concurrency", std::to_string(concurrency)}));
    is_due.acquire();
    job.signal(SIGKILL);
    job.wait();
  }
  until_kill = -2 * rows;
  // With a store, two processes finish it together.
  std::optional<Process> second;
  if (!rig.store.empty()) second.emplace(home, mapping());
  const Ended last = run(mapping());
  CHECK_MESSAGE(last.status == 0, last.err);
  if (second) CHECK(second->wait().status == 0);
  CHECK(results().size() == rows);
  CHECK(results()["k77"] == "t77");
  CHECK(rig.requests().size() <= rows + (kills * concurrency));
}

TEST_CASE_FIXTURE(Mapper, "rows give the same results however their file was saved") {
  using namespace std::string_literals;
  const Json expected{{"1", "café, \"noir\""}, {"2", "two\nlines"}};
  for (
      const std::string& file : {
          "id,task\n1,\"café, \"\"noir\"\"\"\n2,\"two\nlines\""s,
          "\xEF\xBB\xBFid; task\r\n1;\"café, \"\"noir\"\"\"\r\n;\r\n2;\"two\r\nlines\"\r\n"s,
          "sep=|\nid|task|\n1|\"caf\xE9, \"\"noir\"\"\"|\n2|\"two\nlines\"|\n"s,
          "{\"id\": 1, \"task\": \"café, \\\"noir\\\"\"}\r\n\r\n{\"id\": 2, \"task\": \"two\\nlines\"}"s,
          "[\n{\"id\": 1, \"task\": \"café, \\\"noir\\\"\"},\n{\"id\": 2, \"task\": \"two\\nlines\"}]"s,
      }) {
    home.write("in", file);
    const Ended ended = run(mapping({"--restart"}));
    CHECK_MESSAGE(results() == expected, file, ended.err);
  }
  home.write("in", R"(["a", {"task": "b"}])");
  run({"map", "in", "--app", "a.yaml", "--out", "out.jsonl", "--restart"});
  CHECK(results() == Json{{"1", "a"}, {"2", "b"}});
}

TEST_CASE_FIXTURE(Mapper, "a refusal names the line, and the flag that gets past it") {
  home.write("in", "id,task\n1,\"a\nb\"\n1,c\n2,d,e\n3,f\n");
  const Ended refused = run(mapping());
  CHECK(refused.status == 2);
  CHECK(contains(refused.err, "line 4: the key 1 is also that of line 2; line 5: it has 3 cells"));
  CHECK(contains(refused.err, "--skip-bad-rows"));
  CHECK(json(mapping({"--skip-bad-rows"}))["found"] == 2);

  write_agent("result: {type: string}");
  CHECK(contains(run(mapping({"--skip-bad-rows"})).err, "--keep-done"));
  home.write("in", "Report,\nid,task\n1,a\n");
  CHECK(contains(run(mapping()).err, "remove any title above the header"));
}

TEST_CASE_FIXTURE(Mapper, "a file's join and executors' model hold for the demands of ask") {
  write_agent("model: {name: small}, join: {first: 2}");
  home.write("in", "task\na\nstall\nb\n");
  script = [](const MockRequest& request) {
    return task_of(request) == "stall" ? stalls() : says(request.model);
  };
  const Json result = json({"ask", "Sum up.", "--demands", "in", "--app", "a.yaml"});
  CHECK(result["status"] == "answered");
  CHECK(result["text"] == "big");
  CHECK(result["forks"][1]["lost"] == true);
  CHECK(result["forks"][2]["result"] == "small");
  CHECK(run({"replay", result["trace"]}).status == 0);

  write_agent("demand: {type: object, required: [n], properties: {n: {type: integer}}}");
  CHECK(
      contains(run({"ask", "--demands", "in", "--app", "a.yaml"}).err, "in: line 2: demand lacks"));
}

}  // namespace tine::test
