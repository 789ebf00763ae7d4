#include "tine/agent_file.hpp"

#include <doctest/doctest.h>

#include "tests/support/scratch_folder.hpp"
#include "tests/tools/calling.hpp"

namespace tine::test {
namespace {

struct Desk {
  LoadedAgent load(const std::string& yaml) const {
    return load_agent(folder.write("a.yaml", yaml));
  }

  std::string mistake(const std::string& yaml) const {
    const std::string message = thrown_by([&] { load(yaml); });
    return message.substr(std::min(message.find("a.yaml"), message.size()));
  }

  ScratchFolder folder;
  const std::string start = "version: 1\nprompt: Help.\n";
  const std::string with_server =
      start + "servers:\n  fake:\n    command: ['" TINE_FAKE_MCP "', current]\n";
};

}  // namespace

TEST_CASE_FIXTURE(Desk, "a file gives the prompt in order, the model, the limits and the fork") {
  folder.write("style.md", "\xEF\xBB\xBFShort.\r\nPlain.\r\n");
  const auto [application, options] = load(R"(version: 1
prompt:
  - {name: role, text: Help.}
  - {name: manner, file: style.md}
model: {provider: llama.cpp}
limits: {fork_width: 3, turn_timeout_s: 1.5, reuse_repeated_calls: False}
ask_user: true
fork:
  mode: inherit
  demand: {type: object, properties: {page: {enum: [1, "2", null]}}}
)");
  REQUIRE(application.sections.size() == 2);
  CHECK(application.sections[0].name == "role");
  CHECK(application.sections[1].text == "Short.\nPlain.\n");
  CHECK(application.fork_mode == ForkMode::inherit);
  CHECK(application.may_ask_user);
  CHECK(application.demand_schema["properties"].dump() == R"({"page":{"enum":[1,"2",null]}})");
  CHECK(options.provider != nullptr);
  CHECK(options.limits.fork_width == 3);
  CHECK(options.limits.turn_timeout_s == 1.5);
  CHECK(!options.limits.reuse_repeated_calls);
}

TEST_CASE_FIXTURE(Desk, "mistakes in a demand, a budget and a section have their line") {
  CHECK(mistake(start + "fork:\n  demand: {type: object, propertis: {}}") ==
        "a.yaml:4: there is no key fork.demand.propertis; the nearest is properties");
  CHECK(mistake(start + "model: {provider: vllm, name: m}\nlimits: {turn_cost: 1}")
            .starts_with("a.yaml:4: limits.turn_cost needs"));
  CHECK(mistake(start + "context:\n  shares: {output: 30}").ends_with("add up to 100, not 110"));
  CHECK(mistake("version: 1\nprompt:\n  - {name: a, text: 'It is {{time}}.'}")
            .starts_with("a.yaml:3: the section a holds {{time}}"));
}

TEST_CASE_FIXTURE(Desk, "a tool's own rule goes over the one for all") {
  const std::vector<Tool> tools = load(with_server + R"(tools:
  search: &quick {approval: false, callers: executors, timeout_s: 2}
  echo: {<<: *quick, timeout_s: 3, read_only: true, description: Repeats.}
  "*": {approval: true, concurrency: 4}
)")
                                      .application.tools;
  CHECK(named(tools, "write").needs_approval);
  CHECK(named(tools, "write").limits.timeout_s == 60);
  CHECK(!named(tools, "search").needs_approval);
  CHECK(named(tools, "search").limits.concurrency == 4);
  CHECK(named(tools, "echo").callers == Callers::executors);
  CHECK(named(tools, "echo").limits.timeout_s == 3);
  CHECK(named(tools, "echo").description == "Repeats.");
}

TEST_CASE_FIXTURE(Desk, "a loaded agent runs, and a call that hangs costs only itself") {
  auto [application, options] = load(with_server + "tools: {act: {timeout_s: 0.05}}\n");
  options.provider = scripted_provider([](const History& history) -> Message {
    if (history.size() == 1) return {.calls = {{"1", "act", R"({"do": "ignore"})"}}};
    if (history.size() == 3) return {.calls = {{"2", "search", "{}"}}};
    return {.content = history.messages()[2]->content + history.back().content};
  });
  const std::string text = Runtime(application, options).run({.text = "Go."}).answer.text;
  CHECK(contains(text, "act gave no result within 0.05 s"));
  CHECK(contains(text, "search got {}"));
}

TEST_CASE_FIXTURE(Desk, "a mistake is reported with its file, its line and the nearest key") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "1: the file needs version: 1"},
      {"version: 2\nnew_key: 1", "1: this build reads agents of version 1"},
      {"version: 1", "1: the file needs the key prompt"},
      {"version: 1\npromt: x", "2: there is no key promt; the nearest is prompt"},
      {"version: 1\nprompt:\n- name: a\n  txt: b",
       "4: there is no key prompt[0].txt; the nearest is text"},
      {"version: 1\nprompt:\n- name: a", "3: the section a needs either text or a file"},
      {"version: 1\nprompt:\n- {name: a, file: absent}", "3: cannot read"},
      {"version: 1\nprompt: caf\xE9", "2: this is not UTF-8"},
      {start + "prompt: Again.", "3: prompt is given twice"},
      {start + "---\nversion: 1", "4: a second YAML document"},
      {start + "limits:\n  depth: 1\n   demands: 2", "5: this is not valid YAML"},
      {start + "limits:\n  forkWidth: 2",
       "4: there is no key limits.forkWidth; the nearest is fork_width"},
      {start + "limits:\n  depth: 1,5", "4: limits.depth must be a whole number"},
      {start + "limits:\n  depth: 0", "4: limits.depth must be between 1"},
      {start + "limits: &a\n  depth: *a", "4: the file nests too deeply"},
      {start + "model:\n  provider: opnai", "4: there is no provider opnai"},
      {start + "model:\n  name: m", "3: model needs the key provider"},
      {start + "fork:\n  mode: copy", "4: fork.mode must be one of fresh, inherit, not \"copy\""},
      {start + "fork:\n  demand: {type: object, minProperties: x}",
       "4: fork.demand is no JSON Schema"},
      {start + "servers:\n  s:\n    prefix: p",
       "4: MCP server s: it needs either a command or a url"},
      {start + "servers:\n  s:\n    command: a b", "5: servers.s.command must be a list"},
      {start + "servers:\n  s:\n    url: ftp://x", "5: MCP server s: the url must look like"},
      {with_server + "    env:\n      K: ${TINE_TEST_UNSET}",
       "6: MCP server fake: the environment"},
      {with_server + "    tools: [serch]",
       "6: MCP server fake: has no tool serch; the nearest is search"},
      {with_server + "tools:\n  wirte: {approval: true}",
       "7: there is no tool wirte; the nearest is write"},
      {with_server + "tools:\n  write: {approve: true}",
       "7: there is no key tools.write.approve; the nearest is approval"},
      {with_server + "tools:\n  write:\n    approval:",
       "8: tools.write.approval must be true or false, not empty"}};
  for (const auto& [yaml, expected] : cases) {
    const std::string message = mistake(yaml);
    CHECK_MESSAGE(message.starts_with("a.yaml:" + expected), message, " for ", yaml);
  }
}

}  // namespace tine::test
