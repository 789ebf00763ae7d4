// Every kind of turn against the mock as it plays each provider.

#include <sstream>

#include <doctest/doctest.h>

#include "bench/mock/long_turns.hpp"
#include "protocols/parts.hpp"
#include "protocols/tags.hpp"
#include "tests/support/rig.hpp"
#include "tine/replay.hpp"

namespace tine::test {
namespace {

struct Played {
  Played(const std::string& provider, const std::string& model)
      : rig{[this](const MockRequest& request) { return reply_to(request); }, {.plays = provider}} {
    rig.provider.provider = provider;
    rig.provider.model = model;
    rig.context.window_tokens = 5000;
    application.may_ask_user = true;
    application.memory.emplace();
    application.merge_steps = {count_step()};
    application.sections = {
        {.name = "who", .text = "You serve {{user}}.", .changes = Changes::per_user}};
    application.tools.push_back(
        {.name = "pay",
         .run = [](const Json&, const ToolContext&) { return Json(File{"", "GIF89a"}); },
         .needs_approval = true});
  }

  MockReply reply_to(const MockRequest& request) {
    const Message& last = request.history.back();
    if (prompts::asks_for_brief(request.history)) {
      ++briefs;
      return says(R"({"goal": "Learn."})");
    }
    if (read_tag(last.content, "learn"))
      return calls("save_memories", {{"topic", "Wool"}, {"memories", Json::array()}});
    if (!task_of(request).empty())
      return last.role == Role::tool ? says("read") : calls("lookup", {{"query", "x"}});
    const std::string words = user_words(last);
    if (words == "fork") return dispatches({"a", "b"});
    if (words == "ask")
      return calls({{.name = "lookup", .arguments = R"({"query":"y"})"},
                    {.name = "ask_user", .arguments = R"({"question":"Which?"})"}});
    return words == "pay" ? calls("pay", Json::object()) : says(bench::varied_text("it", 40));
  }

  /// A new one each time, as for each command.
  Runtime& process() {
    RuntimeOptions options = rig.options();
    options.defer_approvals = true;
    // It also logs each request that was refused, and then mended.
    options.log = [this](LogLevel, std::string_view line) { logged += line; };
    runtime.reset();
    return runtime.emplace(application, options);
  }

  TurnResult say(const std::string& text) {
    TurnResult result = process().run({text, "s", "ann"});
    CHECK_MESSAGE(!result.error, text, ": ", result.error.value_or(Error()).message);
    return result;
  }

  Application application = librarian();
  int briefs = 0;
  std::string logged;
  Rig rig;
  std::optional<Runtime> runtime;
};

void run_every_kind_of_turn(Played& played) {
  CHECK(played.say("fork").forks.size() == 2);
  played.application.fork_mode = ForkMode::inherit;
  CHECK(played.say("fork").answer.status == TurnStatus::answered);
  played.application.prompt += " Be brief.";
  CHECK(played.say("ask").answer.status == TurnStatus::needs_input);
  played.say("The first.");
  const std::string call = played.say("pay").pending.at(0).id;
  CHECK(played.process().decide("s", {{call, true}}).wait().answer.status == TurnStatus::answered);
  for (int turn = 0; played.briefs == 0; ++turn) {
    REQUIRE(turn < 40);
    played.say("Go on.");
  }
  played.say("fork");
  std::istringstream trace(played.rig.trace("s"));
  CHECK_FALSE(replay_trace(trace).divergence);

  Runtime& runtime = played.process();
  CHECK(runtime.map(rows_of({"a", "b", "c"}), {}).found == 3);
  runtime.end_session("s");
  CHECK(runtime.wait_for_curator(std::chrono::minutes(1)));
  CHECK(contains(runtime.memory("ann").dump(), "Wool"));
}

}  // namespace

TEST_CASE(
    "no provider refuses a request of a fork, follow-up, question, approval, compaction, job or "
    "curator") {
  for (const auto& [provider, model] : std::vector<std::pair<std::string, std::string>>{
           {"openai", ""},
           {"openai", "gpt-6-luna"},
           {"openai", "gpt-6-astra"},
           {"openai", "gpt-4.1"},
           {"openai-responses", ""},
           {"azure", ""},
           {"bedrock", ""},
           {"anthropic", ""},
           {"anthropic", "claude-haiku-4-5"},
           {"gemini", ""},
           {"vertex", ""},
           {"deepseek", ""},
           {"dashscope", ""},
           {"openrouter", "anthropic/claude-sonnet-5.5"},
           {"vllm", ""},
           {"llama.cpp", ""},
           {"ollama", "gemma"}}) {
    INFO(provider, " ", model);
    Played played(provider, model);
    run_every_kind_of_turn(played);
    played.runtime.reset();
    CHECK(played.logged == "");
  }
}

TEST_CASE("reasoning goes back while it is valid") {
  Played played("anthropic", "");
  played.say("One.");
  played.say("Two.");
  CHECK(contains(played.rig.requests().back().body, "signature"));
  CHECK_FALSE(contains(played.rig.requests().back().body, "tine_"));
  played.rig.provider.request.send_reasoning = false;
  played.say("Three.");
  CHECK_FALSE(contains(played.rig.requests().back().body, "signature"));
}

TEST_CASE("reasoning that a model binds unexpectedly is refused once, and not again") {
  Played played("anthropic", "unknown");
  played.say("One.");
  played.application.prompt += " Be brief.";
  played.say("Two.");
  CHECK(contains(std::exchange(played.logged, ""),
                 "bound to a different conversation; asking without the earlier reasoning"));
  played.say("Three.");
  CHECK(played.logged == "");
  CHECK(contains(played.rig.requests().back().body, "signature"));
}

TEST_CASE("a model's limit on tools is found at the start") {
  Played played("openai", "");
  for (Tool tool = played.application.tools[0]; played.application.tools.size() < 128;) {
    tool.name = "t" + std::to_string(played.application.tools.size());
    played.application.tools.push_back(tool);
  }
  played.rig.context = {};
  CHECK(contains(thrown_by([&] { played.process(); }), "takes at most 128"));
}

}  // namespace tine::test
