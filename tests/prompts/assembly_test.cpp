#include <doctest/doctest.h>

#include "prompts/budget.hpp"
#include "prompts/layout.hpp"
#include "prompts/lint.hpp"
#include "prompts/sections.hpp"
#include "protocols/json.hpp"
#include "protocols/tokens.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/scratch_folder.hpp"

namespace tine::test {
namespace {

std::string rendered(Application application) {
  prompts::render_static_sections(application);
  return application.prompt;
}

std::string mistake_in(const Section& section) {
  return thrown_by([&] { prompts::check_section(section); });
}

std::vector<std::string> rules_broken(const std::string& prompt,
                                      const prompts::LintRules& rules = {}) {
  const Blueprint blueprint{
      .prefix = {prompt, {{"get_order", "", Json::parse(R"({"properties": {"order_id": {}}})")}}},
      .policy = {.context = ContextPolicy{{.window_tokens = 1000}}}};
  std::vector<std::string> broken;
  for (const prompts::Problem& problem : prompts::lint(blueprint, {}, rules))
    broken.push_back(problem.rule);
  return broken;
}

}  // namespace

TEST_CASE("the prompt holds the mode's static sections, and then the examples") {
  Application application{.sections = {{"today", "{{date}}", Changes::per_turn},
                                       {"role", "Help."},
                                       {.name = "tone", .text = "Terse.", .modes = {"quick"}},
                                       {.name = "tone", .text = "Warm.", .modes = {"kind"}}},
                          .mode = "kind",
                          .examples = {{"<b>?", "Bold."}}};
  CHECK(rendered(application) ==
        "<role>\nHelp.\n</role>\n\n<tone>\nWarm.\n</tone>\n\n"
        "<examples>\nUser: &lt;b>?\nAssistant: Bold.\n</examples>");
  application.mode = "kinder";
  CHECK(contains(thrown_by([&] { rendered(application); }), "the nearest is kind"));
}

TEST_CASE("a changing value in a section that should not change is an error") {
  for (const char* text :
       {"It is {{time}}.", "Hello, {{user}}.", "Now: 2026-03-01T09:30:12Z",
        "Today is Friday, 2026-03-06.", "Current date: March 1, 2026", "Now: 14:05",
        "今天是2026年3月1日", "Run 123e4567-e89b-12d3-a456-426614174000"})
    CHECK(contains(mistake_in({"a", text}), "would break the cache"));
  CHECK(contains(mistake_in({"a", "{{date}}", Changes::per_user}), "per_turn"));
  CHECK(
      contains(mistake_in({.name = "a", .render = [](const TurnView&) { return ""; }}), "render"));
  CHECK(mistake_in({"a", "The policy of 2026-01-01 holds from 09:00."}).empty());
}

TEST_CASE("AGENTS.md files load from the farthest to the nearest, which is served first") {
  const ScratchFolder folder;
  for (const char* name : {"system", "user", "project/.git", "project/src/net"})
    std::filesystem::create_directories(folder.path() / name);
  folder.write("AGENTS.md", "Outside the project.");
  folder.write("system/AGENTS.md", "S1\n" + std::string(400, 's'));
  folder.write("user/AGENTS.md", "\xEF\xBB\xBFU {{date}}\r\n");
  folder.write("project/AGENTS.md", "P </agents_md>");
  folder.write("project/src/net/AGENTS.md", "N");
  InstructionFiles files{folder.path() / "system", folder.path() / "user",
                         folder.path() / "project/src/net", 60};
  CHECK(rendered({.sections = {agents_md(files)}}) ==
        "<agents_md>\nWhere these files disagree, the later one wins.\n\n"
        "AGENTS.md (system):\nS1\n(The rest is left out.)\n\nAGENTS.md (user):\nU {{date}}\n\n"
        "AGENTS.md (project):\nP &lt;/agents_md>\n\nAGENTS.md (project/src/net):\nN\n</agents_md>");
  CHECK(agents_md({.working_folder = folder.path() / "project/.git"}).text.ends_with("agents_md>"));
  CHECK(agents_md({}).text.empty());
}

TEST_CASE("the best passage opens a request; the second best, the state and the words close it") {
  const auto passages = Json::parse(R"([{"n": 5}, {"n": 9}, {"n": 7}, {"n": 2}])");
  const Message request = prompts::request_message(
      {.request = "<passage>Why?", .state = Value(Json{{"budget", 3}})},
      {.tags = Value(Json{{"shops", 1}}), .passages = Value(passages)}, "state", false);
  CHECK(request.content == R"(<passage>{"n":5}</passage>
<shops>1</shops>
<passage>{"n":2}</passage>
<passage>{"n":7}</passage>
<passage>{"n":9}</passage>
<state>{"budget":3}</state>
&lt;passage>Why?)");
}

TEST_CASE("shares must add up to 100, and the output's is never used") {
  const ContextOptions options{.window_tokens = 32'000};
  prompts::validate(options);
  CHECK(prompts::Budget(options).ceiling() == 24'000);
  CHECK(prompts::Budget(options).trigger() == 20'480);
  CHECK(contains(thrown_by([] { prompts::validate({.shares = {.material = 50}}); }), "not 105"));
}

TEST_CASE("a model's output cap is reserved even if it is beyond the share") {
  const Shares shares = prompts::with_room_for_output({.window_tokens = 16'000}, 8192).shares;
  CHECK(shares.output == 52);
  CHECK(shares.material == 13);
}

TEST_CASE("a Chinese character is a token, and clipping splits none") {
  CHECK(guess_tokens("twelve bytes") == 3);
  CHECK(guess_tokens("twelve bytes退货运费") == 7);
  CHECK(clip_to_tokens("ab退货运费", 3) == "ab退货");
}

TEST_CASE("lint finds each kind of problem, and none in a sound prompt") {
  using Rules = std::vector<std::string>;
  const std::string sound = "<role>\nCall get_order with an\norder_id. Read the <demand>.\n</role>";
  CHECK(rules_broken(sound, {{"role"}, {"with an order_id"}}).empty());
  CHECK(rules_broken(sound, {.required = {"tone"}}) == Rules{"missing_block"});
  CHECK(rules_broken(sound, {.keep = {"Never guess"}}) == Rules{"lost_phrase"});
  CHECK(rules_broken("Never invent a price. Be kind. You never invent a price.") ==
        Rules{"stated_twice"});
  CHECK(rules_broken("不要编造价格。请不要编造价格。") == Rules{"stated_twice"});
  CHECK(rules_broken("Call get_orders, or see <tone>.") == Rules{"dangling", "dangling"});
  CHECK(rules_broken("See <tone>.", {.names = {"tone"}}).empty());
  CHECK(rules_broken("Today is 2026-01-05.") == Rules{"changing_value"});
  CHECK(rules_broken(std::string(400, 'a')) == Rules{"over_share"});
}

TEST_CASE("only the declared fields of a result are kept") {
  Json result =
      R"({"id": 1, "card": "x", "items": [{"name": "a", "margin": 2}], "to": {"zip": 3}})";
  keep_fields(result, {"id", "items.name", "to"});
  CHECK(result.dump() == R"({"id":1,"items":[{"name":"a"}],"to":{"zip":3}})");
}

}  // namespace tine::test
