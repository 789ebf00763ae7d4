#include <atomic>

#include <doctest/doctest.h>

#include "bench/mock/long_turns.hpp"
#include "protocols/findings.hpp"
#include "tests/support/rig.hpp"
#include "tine/replay.hpp"

namespace tine::test {
namespace {

using bench::varied_text;

std::string text_of(const History& history) {
  std::string text;
  for (const Message* message : history.messages()) text += message->content + '\n';
  return text;
}

/// A session in a window of 4,000 tokens, whose answers take about 250.
struct Chat {
  Chat() { rig.context.window_tokens = 4000; }

  TurnResult say(const std::string& text, bool is_pinned = false) {
    if (runtime == nullptr) runtime = &rig.runtime(application);
    return runtime->run({.text = text, .session = "s", .user = "ann", .pinned = is_pinned});
  }

  void go_on(int turns) {
    for (int i = 0; i < turns; ++i) REQUIRE(!say(fmt::format("Topic {}.", ++topics)).error);
  }

  std::string last_request() const { return text_of(rig.requests().back().history); }

  MockReply reply_to(const MockRequest& request) {
    const Message& last = request.history.back();
    if (std::ssize(request.body) > real_window_bytes)
      return fails(400, "This model's maximum context length is 999 tokens.");
    if (prompts::asks_for_brief(request.history)) {
      ++briefs;
      return brief;
    }
    if (application.may_ask_user) return calls("ask_user", {{"question", varied_text("it", 20)}});
    if (last.role == Role::tool) return says(last.content.substr(0, 600));
    const Json call = find_json_object(words_after_tags(last.content));
    if (call.contains("tool")) return calls(call["tool"], call["with"]);
    return says(varied_text("it", 40));
  }

  Application application = librarian();
  MockReply brief = says(R"({"goal": "Learn.", "constraints": ["I hate wool."]})");
  std::ptrdiff_t real_window_bytes = 1'000'000;
  std::atomic<int> briefs = 0;
  int topics = 0;
  Rig rig{[this](const MockRequest& request) { return reply_to(request); }};
  Runtime* runtime = nullptr;
};

}  // namespace

TEST_CASE("200 turns fit a 32,000-token window, keep the first constraint and keep the cache") {
  std::atomic<std::size_t> largest_bytes = 0;
  std::atomic<int> briefs = 0;
  const bench::MockServer mock({.script = [&](const MockRequest& request) {
    largest_bytes =
        std::max(largest_bytes.load(), request.prefix.size() + text_of(request.history).size());
    briefs += prompts::asks_for_brief(request.history) ? 1 : 0;
    return MockReply{bench::long_session_reply(request.history)};
  }});
  const ScratchFolder folder;
  Runtime runtime(bench::long_session_application(),
                  {.provider = http_provider({.base_url = mock.base_url()}),
                   .data_dir = folder.path(),
                   .context = {.window_tokens = 32'000}});
  Usage usage;
  TurnResult result;
  for (int turn = 0; turn < 200; ++turn) {
    result = runtime.run({bench::long_session_request(turn), "long"});
    REQUIRE(result.answer.status == TurnStatus::answered);
    usage += result.usage;
  }
  CHECK(largest_bytes / 4 <= 32'000 * 80 / 100);
  CHECK(result.answer.text.ends_with("3 metres."));
  CHECK(10 * usage.cached_tokens >= 9 * usage.input_tokens);
  CHECK((briefs >= 2 && briefs <= 10));
  const Replay again = replay_trace(result.trace);
  CHECK(!again.divergence);
  CHECK(again.turns.size() == 200);
}

TEST_CASE_FIXTURE(Chat, "a brief follows the prefix; pinned turns and the last four stay") {
  say("My locker is 4711.", true);
  while (briefs == 0) go_on(1);
  const std::string request = last_request();
  CHECK(request.starts_with(
      R"(<conversation_brief>{"goal":"Learn.","constraints":["I hate wool."])"));
  CHECK(contains(request, "My locker is 4711."));
  CHECK(contains(request, fmt::format("Topic {}.", topics - 4)));
  CHECK(!contains(request, fmt::format("Topic {}.", topics - 5)));
  go_on(1);
  CHECK(last_request().starts_with(request));
  CHECK(contains(rig.requests().back().history.back().content, "I hate wool."));
}

TEST_CASE_FIXTURE(Chat, "a failed or empty brief leaves the history as it was") {
  SUBCASE("empty") {
    brief = says("{}");
  }
  SUBCASE("failed") {
    brief = fails(400);
  }
  while (briefs == 0) go_on(1);
  CHECK(last_request().starts_with("Topic 1."));
  TurnResult result;
  for (int i = 0; i < 9 && !result.error; ++i) result = say("More.");
  REQUIRE(result.error);
  CHECK(contains(result.error->message, "wrote no brief"));
  CHECK(runtime->session("s")["messages"][0]["text"] == "Topic 1.");
  brief = says(R"({"goal": "Learn."})");
  go_on(1);
}

TEST_CASE_FIXTURE(Chat, "the provider's overflow causes one compaction and a retry") {
  SUBCASE("with a window that is set too large") {
    rig.context.window_tokens = 100'000;
  }
  SUBCASE("with none") {
    rig.context.window_tokens = 0;
  }
  go_on(12);
  real_window_bytes = std::ssize(rig.requests().back().body);
  CHECK(say("More.").usage.model_calls == 3);
  CHECK(briefs == 1);
  real_window_bytes = 0;
  const TurnResult result = say("More.");
  CHECK(result.error->code == ErrorCode::context_too_long);
  CHECK(result.usage.model_calls <= 6);
  CHECK(!replay_trace(result.trace).divergence);
}

TEST_CASE_FIXTURE(Chat,
                  "a result too long for the window is cut, and its original can be fetched") {
  application.tools[0].run = [](const Json&, const ToolContext&) {
    return Json(std::string(20'000, 'a') + "the end");
  };
  const std::string stub = say(R"({"tool": "lookup", "with": {"query": "q"}})").answer.text;
  REQUIRE(stub.starts_with(R"({"evicted":")"));
  CHECK(std::ssize(rig.requests().back().body) < 4 * 3200);
  const Json with{{"id", stub.substr(12, 10)}, {"offset", 20'001}};
  CHECK(say(dump_json({{"tool", "fetch_original"}, {"with", with}})).answer.text ==
        R"({"text":"the end\""})");
}

TEST_CASE_FIXTURE(Chat, "compacted turns can be fetched, but for what was forgotten or has ended") {
  application.memory.emplace();
  say("My locker is 4711, I hate wool");
  runtime->remember("ann", {"dislike:material:wool"});
  while (briefs == 0) go_on(1);
  const std::string fetch = R"({"tool": "fetch_original", "with": {"query": "locker"}})";
  const auto fetched = [&] {
    say(fetch);
    return rig.requests().back().history.back().content;
  };
  CHECK(contains(fetched(), "My locker is 4711, I hate wool"));
  runtime->forget("ann", "wool");
  CHECK(contains(fetched(), "My locker is 4711"));
  CHECK(!contains(last_request(), "wool"));
  CHECK(contains(last_request(), R"("goal":"Learn.")"));
  brief = says("{}");
  runtime->end_session("s");
  runtime->wait_for_curator(std::chrono::minutes(1));
  CHECK(say(fetch).answer.text == R"({"turns":[]})");
}

TEST_CASE_FIXTURE(Chat, "a history far beyond the real window is compacted in slices") {
  rig.context.window_tokens = 0;
  go_on(40);
  real_window_bytes = std::ssize(rig.requests().back().body) * 2 / 5;
  go_on(1);
  CHECK(briefs > 1);
}

TEST_CASE_FIXTURE(Chat, "a pinned request that cannot fit fails no later turn") {
  CHECK(say(std::string(30'000, 'a'), true).error->code == ErrorCode::context_too_long);
  go_on(1);
}

TEST_CASE_FIXTURE(Chat, "a long interview is compacted, and keeps its pinned answer") {
  application.may_ask_user = true;
  go_on(2);
  say("Peanuts.", true);
  go_on(60);
  CHECK(briefs > 0);
  CHECK(contains(last_request(), "Peanuts."));
  CHECK(!replay_trace(say("More.").trace).divergence);
}

TEST_CASE("an original can be fetched in a turn with no session's name and no data folder") {
  Application application = librarian();
  application.tools[0].run = [](const Json&, const ToolContext&) {
    return std::string(20'000, 'a');
  };
  const auto model = [](const History& history) -> Message {
    const Message& last = history.back();
    if (last.tool.empty()) return {.calls = {{"1", "lookup", R"({"query": "q"})"}}};
    if (last.tool != "lookup") return {.content = last.content};
    return {.calls = {{"2", "fetch_original", dump_json({{"id", last.content.substr(12, 10)}})}}};
  };
  Runtime runtime(application, {.provider = scripted_provider(model), .context = {4000}});
  CHECK(contains(runtime.run({"Go."}).answer.text, "next_offset"));
}

TEST_CASE("the provider's counts correct the estimate") {
  const auto turns_until_brief = [](int tokens_per_byte_percent) {
    bool has_asked = false;
    const auto model = [&](const ModelRequest& request, const ModelReply& reply) {
      has_asked = has_asked || prompts::asks_for_brief(request.history);
      const auto bytes = std::ssize(request.prefix.text() + text_of(request.history));
      reply.send({.content = std::string(1000, 'a')},
                 Usage{.input_tokens = bytes * tokens_per_byte_percent / 100});
    };
    Runtime runtime(librarian(), {.provider = custom_provider(model), .context = {16'000}});
    int turns = 0;
    for (; !has_asked; ++turns) runtime.run({"Go on.", "s"});
    return turns;
  };
  CHECK(turns_until_brief(50) < 0.6 * turns_until_brief(25));
}

TEST_CASE("results of a fork that overflow the window each get a share, and the turn says so") {
  Rig rig(
      forking({"a", "b", "c"}, [](const MockRequest&) { return says(std::string(9000, 'a')); }));
  rig.context.window_tokens = 4000;
  Application application = librarian();
  application.merge_steps = {count_step()};
  const TurnResult result = rig.runtime(application).run({"Go."});
  CHECK(result.answer.text == "done");
  CHECK(Json::parse(rig.requests().back().history.back().content).at("forks").size() == 3);
  CHECK(result.answer.status == TurnStatus::partial);
  CHECK(result.limits.at(0).limit == "window_tokens");
  CHECK(!replay_trace(result.trace).divergence);
}

TEST_CASE_FIXTURE(Chat, "sections stand by how often they change, and a user's are sent once") {
  std::string tier = "silver";
  application.sections = {
      {"now", "It is {{time}}.", Changes::per_turn},
      {.name = "tier", .changes = Changes::per_user, .render = [&](const TurnView& turn) {
         return turn.user + " is " + tier;
       }}};
  go_on(2);
  const History second = rig.requests().back().history;
  REQUIRE(second.size() == 4);
  CHECK(second.messages()[0]->content ==
        R"(<user_instructions>{"tier":"ann is silver"}</user_instructions>)");
  CHECK(second.back().content.ends_with(" UTC.\"}</turn_instructions>\nTopic 2."));
  tier = "gold";
  const TurnResult result = say("And now?");
  CHECK(contains(last_request(), "ann is gold"));
  CHECK(!contains(last_request(), "silver"));
  CHECK(rig.requests().back().prefix == rig.requests().front().prefix);
  CHECK(!replay_trace(result.trace).divergence);
}

}  // namespace tine::test
