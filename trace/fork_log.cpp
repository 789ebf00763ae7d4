#include "trace/fork_log.hpp"

#include "protocols/json.hpp"

namespace tine::trace {
namespace {

std::size_t demands_in(const std::optional<Message>& reply) {
  std::size_t count = 0;
  if (!reply) return count;
  for (const ToolCall& call : reply->calls) {
    if (call.name == dispatch_tool)
      count += member(parse_json(call.arguments).value_or(nullptr), "demands").size();
  }
  return count;
}

ForkRun* fork_in(AgentRun& agent, int round) {
  const auto found = std::ranges::find(agent.forks, round, &ForkRun::round);
  return found == agent.forks.end() ? nullptr : &*found;
}

/// The first, its twin and its escalation, as far as they were started.
std::vector<AgentRun*> attempts_at(TurnRun& turn, const AgentId& parent, int round, int index) {
  std::vector<AgentRun*> attempts;
  for (const int attempt : {0, AgentId::twin, AgentId::escalation}) {
    const auto found = turn.agents.find(parent.executor(round, index, attempt));
    if (found != turn.agents.end()) attempts.push_back(&found->second);
  }
  return attempts;
}

/// `cause` is the event in whose step the demand was settled.
void settle_demand(TurnRun& turn, AgentRun& parent, const Progress& progress, const Event& cause) {
  const AgentId first = AgentId::parse(progress.agent);
  const std::vector<AgentRun*> attempts =
      attempts_at(turn, parent.id, first.round(), first.index());
  if (ForkRun* fork = attempts.empty() ? fork_in(parent, first.round()) : nullptr) {
    ++fork->unstarted;
    fork->why_unstarted = progress.fork->finding.error;
  }
  const auto* report = std::get_if<ForkFinished>(&cause);
  for (AgentRun* attempt : attempts) {
    attempt->is_replaced = report != nullptr && report->child != attempt->id;
    attempt->is_lost = progress.fork->finding.lost;
  }
}

/// A join has the last word: it may set a result aside, and its judge or deadline may fail one.
void take_verdicts(TurnRun& turn, const AgentRun& parent, int round, std::span<const Fork> forks) {
  for (const Fork& fork : forks) {
    for (AgentRun* attempt : attempts_at(turn, parent.id, round, fork.index)) {
      if (attempt->is_replaced) continue;
      attempt->is_lost = fork.finding.lost;
      attempt->score = fork.finding.score;
      if (!fork.finding.error) continue;
      attempt->status = to_string(fork.finding.status);
      attempt->error = fork.finding.error;
    }
  }
}

/// Those of an agent's dispatches, once it has ended or begins to merge.
const std::vector<Fork>* dispatched_in(const Effect& effect) {
  if (const auto* end = std::get_if<EndTurn>(&effect)) return &end->forks;
  if (const auto* report = std::get_if<Report>(&effect)) {
    const auto* finished = std::get_if<ForkFinished>(&report->event);
    return finished != nullptr ? &finished->finding.forks : nullptr;
  }
  const auto* spawn = std::get_if<Spawn>(&effect);
  const auto* merge = spawn != nullptr ? std::get_if<MergeStarted>(&spawn->start) : nullptr;
  return merge != nullptr ? &merge->turn.forks : nullptr;
}

}  // namespace

void ForkLog::take(TurnRun& turn, const RecordedStep& step, const std::vector<Effect>& effects,
                   const Policy& policy) {
  AgentRun& agent = turn.agents.at(step.agent);
  plan(agent, step.event);
  const auto* forked = std::get_if<ToolForked>(&step.event);
  for (const Effect& effect : effects) {
    if (const auto* spawn = std::get_if<Spawn>(&effect);
        spawn != nullptr && spawn->child.kind() == AgentId::Kind::executor) {
      add(agent, turn.agents.at(spawn->child), policy);
      if (forked != nullptr)
        tools_rounds_[{agent.id, forked->run, forked->name}] = spawn->child.round();
    }
    if (const auto* stop = std::get_if<StopChild>(&effect);
        stop != nullptr && turn.agents.contains(stop->child)) {
      turn.agents.at(stop->child).is_outrun = std::holds_alternative<ForkFinished>(step.event) ||
                                              std::holds_alternative<HookReturned>(step.event);
    }
    if (const auto* emit = std::get_if<Emit>(&effect);
        emit != nullptr && emit->progress.kind == Progress::Kind::fork_finished &&
        emit->progress.fork) {
      settle_demand(turn, agent, emit->progress, step.event);
    }
    if (const auto* given = std::get_if<GiveForks>(&effect))
      take_verdicts(turn, agent, tools_rounds_[{agent.id, given->run, given->name}], given->forks);
    if (const std::vector<Fork>* forks = dispatched_in(effect)) {
      for (const ForkRun& fork : agent.forks) {
        if (fork.tool.empty()) take_verdicts(turn, agent, fork.round, *forks);
      }
    }
  }
  // A fork that was asked for again after a resume starts nobody.
  if (forked != nullptr) plans_.erase(agent.id);
}

void ForkLog::plan(const AgentRun& agent, const Event& event) {
  const auto dispatch = [&](const std::optional<Message>& reply) {
    if (const std::size_t count = demands_in(reply)) plans_[agent.id] = {.demands = count};
  };
  if (const auto* call = std::get_if<ModelFinished>(&event)) dispatch(call->outcome.reply);
  if (const auto* merged = std::get_if<MergeFinished>(&event)) dispatch(merged->reply);
  if (const auto* start = std::get_if<TurnStarted>(&event); start != nullptr && start->fork)
    plans_[agent.id] = {*start->fork, start->fork->demands.size()};
  const auto* forked = std::get_if<ToolForked>(&event);
  if (forked == nullptr) return;
  Plan& plan = plans_[agent.id] = {forked->request, forked->request.demands.size(), "a tool"};
  for (const Span& span : agent.spans) {
    if (span.effect == forked->run) plan.tool = span.name;
  }
}

void ForkLog::add(AgentRun& parent, AgentRun& child, const Policy& policy) {
  ForkRun* fork = fork_in(parent, child.id.round());
  if (fork == nullptr) {
    const Plan plan = std::exchange(plans_[parent.id], {});
    fork = &parent.forks.emplace_back(
        ForkRun{.round = child.id.round(),
                .tool = plan.tool,
                .join = plan.request.join.value_or(policy.join),
                .width = plan.request.width.value_or(policy.limits.fork_width),
                .demands = plan.demands,
                .start_us = child.start_us});
  }
  fork->executors.push_back(child.id);
  if (child.id.attempt() == 0) child.asked_us = fork->start_us;
}

}  // namespace tine::trace
