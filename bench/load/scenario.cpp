#include <cmath>

#include <fmt/format.h>

#include "agents/node.hpp"
#include "bench/load/plan.hpp"

namespace tine::load {
namespace {

using agents::Node;

template <class Number>
auto between(Number& field, Number least, Number most) {
  return [&field, least, most](const Node& node) {
    node.store(field);
    if (field < least || field > most || std::isnan(field))
      node.fail(fmt::format("{} must be between {} and {}", node.path(), least, most));
  };
}

auto tokens(int& field, int least = 0) {
  return between(field, least, max_tokens_per_text);
}

template <class Element>
auto list_of(std::vector<Element>& field, Element (*read)(const Node&)) {
  return [&field, read](const Node& node) {
    for (const Node& element : node.elements()) field.push_back(read(element));
  };
}

ToolPlan read_tool(const Node& node) {
  ToolPlan tool;
  node.read({{"result_tokens", tokens(tool.result_tokens)}, {"ms", between(tool.ms, 0.0, 3.6e6)}});
  return tool;
}

AgentPlan read_executors(const Node& node);

CallPlan read_call(const Node& node) {
  CallPlan call;
  node.read({{"output_tokens", tokens(call.output_tokens, 1)},
             {"tools", list_of(call.tools, read_tool)},
             {"forks", list_of(call.forks, read_executors)}});
  if (call.output_tokens == 0) node.fail("a call needs output_tokens");
  return call;
}

AgentPlan read_agent(const Node& node, AgentPlan& agent, Node::Readers readers) {
  readers.emplace("input_tokens", tokens(agent.input_tokens));
  readers.emplace("calls", list_of(agent.calls, read_call));
  node.read(readers);
  if (agent.calls.empty()) node.fail("an agent needs a list of calls");
  for (std::size_t at = 0; at < agent.calls.size(); ++at) {
    const bool starts_work = !agent.calls[at].tools.empty() || !agent.calls[at].forks.empty();
    const bool is_last = at + 1 == agent.calls.size();
    if (starts_work != is_last) continue;
    node.find("calls")->elements()[at].fail(
        is_last ? "an agent's last call gives its result, so it takes no tools or forks"
                : "a call with no tools or forks ends its agent, so it must be the last");
  }
  return agent;
}

AgentPlan read_executors(const Node& node) {
  AgentPlan agent;
  return read_agent(node, agent, {{"count", between(agent.count, 1, max_executors_per_turn)}});
}

TurnPlan read_turn(const Node& node) {
  TurnPlan turn;
  read_agent(node, turn.main, {{"weight", between(turn.weight, 1e-6, 1e6)}});
  if (size_of(turn.main, 0).executors > max_executors_per_turn)
    node.fail("a turn may have at most 100,000 executors");
  return turn;
}

}  // namespace

Workload read_scenario(const std::filesystem::path& file) {
  const Node root = Node::read_file(file);
  const Node* version = root.find("version");
  if (version == nullptr) root.fail("a scenario needs `version: 1`");
  if (version->text() != "1") version->fail("this build reads scenarios of version 1");
  Workload workload{.kind = Workload::Kind::scenario, .name = file.filename()};
  root.read({{"version", [](const Node&) {}},
             {"prefix_tokens", tokens(workload.prefix_tokens)},
             {"turns", list_of(workload.turns, read_turn)}});
  if (workload.turns.empty()) root.fail("a scenario needs a list of turns");
  return workload;
}

}  // namespace tine::load
