#include "protocols/files.hpp"

#include <sstream>

#include <doctest/doctest.h>

#include "actors/live/archive.hpp"
#include "protocols/parts.hpp"
#include "tests/support/rig.hpp"
#include "tine/journal.hpp"
#include "tine/replay.hpp"

namespace tine::test {
namespace {

File picture(const std::string& name) {
  return {name, "\x89PNG\r\n" + name + std::string(100'000, '\xfe')};
}

/// Its model says which files it was sent.
struct Looking {
  static MockReply lists_files(const MockRequest& request) {
    std::string seen = "saw";
    for (const File& file : request.files) seen += ' ' + file.name + ':' + file.bytes.substr(6, 5);
    return says(seen);
  }

  TurnResult say(const std::string& text, std::vector<File> files = {}) {
    return rig.runtime(application)
        .run({.text = text, .session = "s", .user = "ann", .files = std::move(files)});
  }

  Application application = librarian();
  Script script = lists_files;
  Rig rig{[this](const MockRequest& request) { return script(request); }};
};

}  // namespace

TEST_CASE_FIXTURE(Looking,
                  "files reach the model in each format, from a request and from a tool, and stay "
                  "out of the trace") {
  application.tools[0].run = [](const Json&, const ToolContext&) {
    return Json{
        {"long", std::string(50'000, 'x')}, {"shot", picture("b.png")}, {"bad", File{"c", "text"}}};
  };
  script = [](const MockRequest& request) {
    return user_words(request.history.back()) == "look" ? calls("lookup", {{"query", "x"}})
                                                        : lists_files(request);
  };
  say("first", {picture("a.png"), {"doc", "%PDF-1lease"}});
  say("look");
  for (const char* provider : {"openai", "openai-responses", "anthropic"}) {
    rig.provider.provider = provider;
    CHECK(say("again").answer.text == "saw image/png:a.png application/pdf:lease image/png:b.png");
  }
  CHECK(rig.trace("s").size() < 100'000);
  std::istringstream trace(rig.trace("s"));
  CHECK_FALSE(replay_trace(trace).divergence);
}

TEST_CASE_FIXTURE(Looking, "a file is kept once, and goes with its user") {
  say("one", {picture("a.png")});
  say("two", {picture("a.png")});
  const Storage storage = live::storage_for(rig.options());
  const auto journal = storage.traces->peek("s");
  const std::string id = describe_file(picture("a.png"), INT64_MAX).id;
  CHECK(journal->file(id) == picture("a.png").bytes);
  rig.runtime(application).forget_user("ann");
  CHECK_FALSE(journal->file(id));
  CHECK_FALSE(std::filesystem::exists(rig.folder().path() / "traces" / "s.files"));
}

TEST_CASE_FIXTURE(Looking,
                  "an executor sees its own demand's file, or one that it names, and no other") {
  const ForkRequest fork{.demands = {Json{{"task", "x"}, {"photo", picture("a.png")}},
                                     "see:\n1.png.", "see 11.png, my-1.png, 1.png.pdf"}};
  const TurnResult result =
      rig.runtime(application).run({.fork = fork, .files = {picture("1.png")}});
  CHECK(*result.forks[0].finding.result == "saw image/png:a.png");
  CHECK(*result.forks[1].finding.result == "saw image/png:1.png");
  CHECK(*result.forks[2].finding.result == "saw");
  CHECK(result.answer.text == "saw image/png:1.png");
}

TEST_CASE_FIXTURE(Looking, "a job's rows name their files, and a changed file is a changed row") {
  rig.folder().write("a.png", picture("a.png").bytes);
  Rows rows = rows_of({Json{{"photo", "a.png"}}, Json{{"own", picture("b.png")}}});
  rows.folder = rig.folder().path();
  std::map<std::string, Json> seen;
  JobOptions options{.name = "job", .attach = {"photo"}};
  options.on_row = [&](const RowResult& row) { seen[row.key] = *row.finding.result; };
  Runtime& runtime = rig.runtime(application);
  runtime.map(rows, options);
  CHECK(Json(seen) == Json{{"1", "saw image/png:a.png"}, {"2", "saw image/png:b.png"}});
  rig.folder().write("a.png", picture("c.png").bytes);
  CHECK(contains(thrown_by([&] { runtime.map(rows, options); }), "have changed"));
  rig.folder().write("a.png", "text");
  CHECK(contains(thrown_by([&] { runtime.map(rows, options); }), "row 1: a.png is not a PNG"));
}

TEST_CASE_FIXTURE(
    Looking,
    "a file that is too large, of no use or not for this model is refused with its cause") {
  rig.limits.file_bytes = 1000;
  CHECK(
      contains(thrown_by([&] { say("x", {picture("a.png")}); }), "limits.file_bytes allows 1000"));
  CHECK(contains(thrown_by([&] { say("x", {{"a.png", "text"}}); }), "a.png is not a PNG"));
  rig.provider.provider = "vllm";
  CHECK(contains(thrown_by([&] { say("x", {{"a.pdf", "%PDF-1"}}); }), "takes no PDFs"));
  CHECK(rig.trace("s") == "");
  rig.limits.turn_tokens = 1000;
  CHECK(say("x", {{"a.gif", "GIF89a"}}).error.value().code == ErrorCode::budget);
  CHECK(rig.requests().empty());
}

TEST_CASE_FIXTURE(Looking, "a server that refuses a file fails that turn, and not the session") {
  script = [](const MockRequest& request) {
    return contains(request.body, "data:application/pdf") ? fails(400, "unknown variant")
                                                          : lists_files(request);
  };
  say("x", {picture("a.png")});
  CHECK(contains(say("x", {{"b.pdf", "%PDF-1"}}).error.value().message, "may not take PDFs"));
  CHECK(say("go on").answer.text == "saw image/png:a.png");
  CHECK(contains(rig.requests().back().body, "You cannot see the file"));
  const std::size_t before = rig.requests().size();
  CHECK(say("more", {picture("c.png")}).answer.text == "saw image/png:a.png image/png:c.png");
  CHECK(rig.requests().size() == before + 1);

  rig.provider.http.retries = 1;
  script = [is_first = true](const MockRequest& request) mutable {
    return std::exchange(is_first, false) ? fails(500) : lists_files(request);
  };
  CHECK(say("again").answer.text == "saw image/png:a.png image/png:c.png");
}

TEST_CASE_FIXTURE(Looking, "a reference to another session's file fetches nothing") {
  say("one", {picture("a.png")});
  const Json stolen = describe_file(picture("a.png"), INT64_MAX).to_json();
  const TurnResult result =
      rig.runtime(application).run({.fork = ForkRequest{.demands = {Json{{"photo", stolen}}}}});
  CHECK(*result.forks[0].finding.result == "saw");
}

}  // namespace tine::test
