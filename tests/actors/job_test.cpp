#include <atomic>
#include <fstream>
#include <set>
#include <sstream>

#include <doctest/doctest.h>

#include "protocols/json.hpp"
#include "protocols/parts.hpp"
#include "tests/support/rig.hpp"
#include "tine/replay.hpp"

namespace tine::test {
namespace {

using Earlier = JobOptions::Earlier;

/// A row is a look-up and a result. Each run has a runtime of its own, as a process would.
struct Mapping {
  Mapping() {
    rig.threads = 2;
    rig.provider.prices = {.input = 1, .output = 2};
    options.out = rig.folder().path() / "out.jsonl";
    options.key = "task";
    if (!rig.store.empty()) options.name = "job";
    add_rows(40);
  }

  void add_rows(int count) {
    while (count-- > 0) rows.push_back({{"task", "r" + std::to_string(rows.size())}});
  }

  JobReport run() const { return Runtime(application, rig.options()).map(rows_of(rows), options); }

  std::string output() const {
    return (std::ostringstream() << std::ifstream(options.out).rdbuf()).str();
  }

  /// Requires that no key is there twice.
  std::map<std::string, Json> results() const {
    std::map<std::string, Json> by_key;
    std::istringstream text(output());
    for (std::string line; std::getline(text, line);) {
      const Json row = Json::parse(line);
      REQUIRE(by_key.emplace(row["key"], row).second);
    }
    return by_key;
  }

  Application application = librarian();
  std::vector<Json> rows;
  JobOptions options;
  Script script = diligent_executor;
  Rig rig{[this](const MockRequest& request) { return script(request); }};
};

}  // namespace

TEST_CASE_FIXTURE(Mapping, "each row runs once, and a second run gives the same rows for nothing") {
  std::vector<RowResult> given;
  options.on_row = [&](const RowResult& row) { given.push_back(row); };
  const JobReport report = run();
  CHECK(report.status == JobStatus::done);
  CHECK(report.found == 40);
  CHECK(report.usage.model_calls == 80);
  const auto first = results();
  CHECK(first.at("r7")["result"] == "read about r7");
  CHECK(first.at("r7")["usage"]["model_calls"] == 2);
  CHECK((*given[0].demand)["task"] == given[0].key);
  if (rig.store.empty())
    CHECK_FALSE(replay_trace(std::filesystem::path(given[0].trace)).divergence);

  std::filesystem::remove(options.out);
  CHECK(run().usage.model_calls == 80);
  CHECK(results() == first);
  CHECK(given.size() == 80);
  CHECK(rig.requests().size() == 80);
}

TEST_CASE_FIXTURE(Mapping, "no more rows run at once than the concurrency, over all loops") {
  std::size_t most = 0;
  std::set<std::string> running;
  script = [&](const MockRequest& request) {
    if (!running.insert(task_of(request)).second) running.erase(task_of(request));
    most = std::max(most, running.size());
    return diligent_executor(request);
  };
  std::mutex mutex;
  std::set<std::thread::id> loops;
  application.tools[0].blocking = false;
  application.tools[0].run = [&](const Json&, const ToolContext&) {
    const std::scoped_lock lock(mutex);
    loops.insert(std::this_thread::get_id());
    return Json();
  };
  options.concurrency = 3;
  CHECK(run().found == 40);
  CHECK(most <= 3);
  CHECK(loops.size() == 2);
}

TEST_CASE_FIXTURE(Mapping,
                  "a trial estimates the whole, and the job goes on from it under other limits") {
  options.trial = 5;
  const JobReport trial = run();
  CHECK(trial.status == JobStatus::tried);
  CHECK(results().size() == 5);
  CHECK(trial.seconds_left > 0);
  options.trial = 0;
  options.concurrency = 2;
  rig.limits.executor_steps = 9;
  const JobReport whole = run();
  CHECK(results().size() == 40);
  CHECK(rig.requests().size() == 80);
  CHECK(*whole.usage.cost == doctest::Approx(*trial.expected_cost).epsilon(0.05).scale(0));
}

TEST_CASE_FIXTURE(Mapping, "the cap is never passed, and a higher one goes on without a repeat") {
  rig.provider.request.max_output_tokens = 50;
  JobReport report;
  int runs = 0;
  for (options.max_cost = 0.001; (report = run()).status == JobStatus::capped;
       options.max_cost += 0.004) {
    CHECK(report.usage.cost.value_or(0) <= options.max_cost);
    CHECK(std::cmp_equal(report.usage.model_calls, rig.requests().size()));
    CHECK(std::ssize(results()) == report.finished());
    REQUIRE(++runs < 50);
  }
  CHECK(runs > 2);
  CHECK(report.found == 40);
  CHECK(rig.requests().size() == 80);

  rig.provider.prices = {};
  CHECK(contains(thrown_by([&] { run(); }), "needs the model's prices"));
}

TEST_CASE_FIXTURE(Mapping, "each attempt that was cut short counts against the cap at its most") {
  rig.provider.prices = {.output = 1};
  rig.provider.request.max_output_tokens = 1000;
  rig.provider.http.retries = 2;
  options.max_cost = 0.0105;
  script = [](const MockRequest&) { return MockReply{{.content = "half"}, MockReply::Fault::cut}; };
  CHECK(run().status == JobStatus::capped);
  CHECK(rig.requests().size() == 10);
}

TEST_CASE_FIXTURE(Mapping,
                  "a row that has had a side effect is not begun again under a new prompt") {
  std::atomic<int> writes = 0;
  application.tools[0].read_only = false;
  application.tools[0].run = [&](const Json&, const ToolContext&) { return Json(++writes); };
  // Its second call does not fit.
  rig.provider.prices = {.output = 1};
  rig.provider.request.max_output_tokens = 1000;
  options.max_cost = 0.001001;
  CHECK(run().status == JobStatus::capped);
  CHECK(writes == 1);
  options.max_cost = 0;
  options.earlier = Earlier::keep;
  application.prompt = "Look harder.";
  CHECK(run().found == 40);
  CHECK(writes == 40);
}

TEST_CASE_FIXTURE(Mapping, "under a cap, a reply with no bound of its own gets one") {
  options.max_cost = 100;
  run();
  CHECK(rig.requests().back().output_cap > 0);
}

TEST_CASE_FIXTURE(Mapping,
                  "it stops when nearly every row fails, and failed rows are retried alone") {
  add_rows(960);
  options.concurrency = 4;
  script = [](const MockRequest& request) {
    return task_of(request) == "r0" ? diligent_executor(request) : fails(400, "broken");
  };
  const JobReport failing = run();
  CHECK(failing.status == JobStatus::failing);
  CHECK(contains(failing.message, "broken"));
  CHECK(failing.failed < 900);

  script = diligent_executor;
  const JobReport kept = run();
  CHECK(kept.failed == failing.failed);
  CHECK(kept.finished() == 1000);
  const std::size_t before = rig.requests().size();
  options.retry_failed = true;
  CHECK(run().found == 1000);
  CHECK(std::cmp_equal(rig.requests().size() - before, 2 * failing.failed));
  CHECK(results().size() == 1000);
}

TEST_CASE_FIXTURE(
    Mapping, "a changed prompt or input is noticed, and what is done is kept or not as chosen") {
  options.trial = 10;
  run();
  options.trial = 0;
  application.prompt = "Look harder.";
  CHECK(contains(thrown_by([&] { run(); }), "prompt"));
  CHECK(results().size() == 10);
  options.earlier = Earlier::keep;
  CHECK(run().found == 40);
  const auto is_new = [](const MockRequest& request) { return contains(request.prefix, "harder"); };
  CHECK(std::ranges::count_if(rig.requests(), is_new) == 60);

  options.earlier = Earlier::same;
  std::ranges::reverse(rows);
  CHECK(run().status == JobStatus::done);
  rows[0]["note"] = "changed";
  rows[1]["task"] = "new";
  CHECK(contains(thrown_by([&] { run(); }), "the rows"));
  options.earlier = Earlier::keep;
  CHECK(run().rows == 40);
  CHECK(rig.requests().size() == 84);
  CHECK(results().contains("new"));
  CHECK_FALSE(results().contains("r38"));

  options.earlier = Earlier::restart;
  CHECK(run().usage.model_calls == 80);
  CHECK(results().size() == 40);
}

TEST_CASE_FIXTURE(Mapping, "bad rows and duplicate keys are named before anything runs") {
  rows[3] = 7;
  rows[9] = rows[4];
  rows[11] = {{"tusk", "x"}};
  const std::string refusal = thrown_by([&] { run(); });
  CHECK(contains(refusal, "row 4: it is neither"));
  CHECK(contains(refusal, "row 10: the key r4 is also that of row 5"));
  CHECK(contains(refusal, "row 12: it has no task"));
  CHECK(rig.requests().empty());
  options.skip_bad_rows = true;
  CHECK(run().found == 37);
}

TEST_CASE_FIXTURE(Mapping, "a file that is not the job's is left as it is") {
  rig.folder().write("out.jsonl", "mine\n");
  CHECK(contains(thrown_by([&] { run(); }), "exists"));
  CHECK(output() == "mine\n");
  std::filesystem::remove(options.out);
  run();
  rig.folder().write("out.jsonl", "mine\n");
  CHECK(contains(thrown_by([&] { run(); }), "exists"));
}

TEST_CASE_FIXTURE(Mapping, "a caller that throws or stops leaves the job to be resumed") {
  options.concurrency = 2;
  options.on_row = [](const RowResult&) { throw Exception(ErrorCode::internal, "mine"); };
  CHECK(thrown_by([&] { run(); }) == "internal: mine");
  options.on_row = nullptr;
  const std::stop_source stop;
  stop.request_stop();
  options.stop = stop.get_token();
  run();
  options.stop = {};
  CHECK(run().usage.model_calls == 80);
  CHECK(results().size() == 40);
}

TEST_CASE_FIXTURE(Mapping, "in CSV a typed result has columns, and a formula stays text") {
  options.out = rig.folder().path() / "out.csv";
  application.result_schema =
      Json::parse(R"({"type": "object", "properties": {"n": {}, "status": {}}})");
  script = [](const MockRequest&) {
    return calls("report_result", {{"n", -1}, {"status", "=SUM(1,\"2\")"}});
  };
  rows = {{{"task", "@a"}}};
  run();
  CHECK(output().starts_with("key,status,n,result.status,error,"));
  CHECK(contains(output(), "\n'@a,found,-1,\"'=SUM(1,\"\"2\"\")\",,1,"));
}

TEST_CASE_FIXTURE(
    Mapping,
    "a reduce in stages gives one typed answer within the window, and is not paid for twice") {
  add_rows(260);
  rig.context.window_tokens = 1500;
  application.required = Required::fork;
  application.output_schema = {{"type", "integer"}};
  options.reduce = "Count them.";
  script = [](const MockRequest& request) {
    if (!task_of(request).empty()) return says(std::string(400, 'x'));
    int count = 0;
    std::istringstream text(user_words(request.history.back()));
    for (std::string line; std::getline(text, line);)
      count += line.starts_with('{') ? Json::parse(line).value("answer", 1) : 0;
    return calls("give_answer", {{"value", count}});
  };
  const JobReport report = run();
  CHECK(*report.answer.value().output == 300);
  const auto combines = [](const MockRequest& request) {
    return contains(request.body, "Combine");
  };
  CHECK(std::ranges::count_if(rig.requests(), combines) > 1);
  CHECK(*run().answer.value().output == 300);
  CHECK(std::cmp_equal(report.usage.model_calls, rig.requests().size()));
}

TEST_CASE_FIXTURE(Mapping,
                  "runs share a job through a store, and without one the second is refused") {
  add_rows(360);
  options.concurrency = 2;
  // Two calls could cost all of it.
  options.max_cost = 1;
  rig.provider.request.max_output_tokens = 240'000;
  JobOptions other = options;
  other.out = rig.folder().path() / (rig.store.empty() ? "out.jsonl" : "other.jsonl");
  std::future<std::string> second;
  options.on_row = [&](const RowResult&) {
    if (second.valid()) return;
    second = std::async(std::launch::async, [&] {
      return thrown_by([&] { Runtime(application, rig.options()).map(rows_of(rows), other); });
    });
    if (rig.store.empty()) second.wait();
  };
  CHECK(run().found == 400);
  CHECK(second.get().starts_with("session_busy") == rig.store.empty());
  CHECK(rig.requests().size() == 800);
  const auto own = results();
  options.out = other.out;
  CHECK(results() == own);
}

TEST_CASE_FIXTURE(Mapping,
                  "runs that share a cap both end at it, with all the rows that were paid for") {
  if (rig.store.empty()) return;
  options.out.clear();
  options.concurrency = 2;
  options.max_cost = 0.006;
  rig.provider.request.max_output_tokens = 50;
  std::future<JobReport> other = std::async(std::launch::async, [this] { return run(); });
  for (const JobReport& report : {run(), other.get()}) {
    CHECK(report.status == JobStatus::capped);
    CHECK(report.usage.cost <= options.max_cost);
    CHECK(std::cmp_equal(report.usage.model_calls, rig.requests().size()));
  }
}

}  // namespace tine::test
