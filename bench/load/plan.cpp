#include "bench/load/plan.hpp"

#include <algorithm>

#include "tine/error.hpp"

namespace tine::load {
namespace {

/// What a demand takes in the dispatch call, and again beside its result.
constexpr int demand_tokens = 14;

/// Shares `width` out among the groups, in the ratio of their counts.
void spread(std::vector<AgentPlan>& groups, int width) {
  std::int64_t planned = 0;
  for (const AgentPlan& group : groups) planned += group.count;
  std::int64_t so_far = 0;
  for (AgentPlan& group : groups) {
    const std::int64_t before = so_far * width / planned;
    so_far += group.count;
    group.count = static_cast<int>((so_far * width / planned) - before);
  }
  std::erase_if(groups, [](const AgentPlan& group) { return group.count == 0; });
}

}  // namespace

void Size::add(const Size& part, double times) {
  executors += times * part.executors;
  model_calls += times * part.model_calls;
  input_tokens += times * part.input_tokens;
  output_tokens += times * part.output_tokens;
}

Size size_of(const AgentPlan& agent, int prefix_tokens) {
  Size size;
  double context = prefix_tokens + std::max(agent.input_tokens, demand_tokens);
  for (const CallPlan& call : agent.calls) {
    size.add({0, 1, context, static_cast<double>(call.output_tokens)}, 1);
    context += call.output_tokens + call.merge_tokens;
    for (const ToolPlan& tool : call.tools) context += tool.result_tokens;
    for (const AgentPlan& group : call.forks) {
      size.add(size_of(group, prefix_tokens), group.count);
      size.executors += group.count;
      context += group.count * (2.0 * demand_tokens + group.calls.back().output_tokens);
    }
  }
  return size;
}

Size size_of(const Workload& workload) {
  double weights = 0;
  for (const TurnPlan& turn : workload.turns) weights += turn.weight;
  Size size;
  for (const TurnPlan& turn : workload.turns)
    size.add(size_of(turn.main, workload.prefix_tokens), turn.weight / weights);
  return size;
}

Workload standard_workload() {
  const AgentPlan executor{
      .calls = {{.output_tokens = 12, .tools = {{512}}}, {.output_tokens = 20}}};
  const AgentPlan main{.calls = {{.forks = {executor}}, {.output_tokens = 50}}};
  return with_width(
      {.name = "the standard turn", .prefix_tokens = 26 * 1024 / 4, .turns = {{main}}}, 5);
}

Workload with_width(Workload workload, int width) {
  bool forks = false;
  for (TurnPlan& turn : workload.turns) {
    for (CallPlan& call : turn.main.calls) {
      if (call.forks.empty()) continue;
      forks = true;
      spread(call.forks, width);
      if (workload.kind == Workload::Kind::standard) call.output_tokens = width * demand_tokens;
    }
    if (size_of(turn.main, 0).executors > max_executors_per_turn)
      throw Exception(ErrorCode::bad_setting, "--forks gives a turn more than 100,000 executors");
  }
  if (!forks) throw Exception(ErrorCode::bad_setting, "--forks needs a workload that forks");
  return workload;
}

}  // namespace tine::load
