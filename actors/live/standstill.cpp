#include "actors/live/standstill.hpp"

#include "protocols/approvals.hpp"

namespace tine::live {
namespace {

bool is_within(AgentId agent, const AgentId& ancestor) {
  while (agent.depth() > ancestor.depth()) agent = AgentId(agent.parent());
  return agent == ancestor;
}

}  // namespace

void Standstill::resume(const replay::Suspended& agent) {
  const AgentId& id = agent.machine->id();
  agents_[id].mail = agent.undelivered.size();
  for (const auto& child : agent.children) resume(*child);
  for (const Effect& effect : agent.unanswered) expect(id, effect);
}

void Standstill::note(const Agent& agent, const Event& event, std::span<const Effect> effects) {
  Waits& waits = agents_[agent.id()];
  if (const auto* crash = std::get_if<ChildCrashed>(&event)) {
    std::erase_if(agents_, [&](const auto& other) { return is_within(other.first, crash->child); });
  } else if (const auto* fork = std::get_if<ToolForked>(&event)) {
    waits.forks.emplace(fork->run, fork->name);
  } else if (!id_of(event) && !std::holds_alternative<Lagging>(event) && waits.mail > 0) {
    --waits.mail;
  }
  for (const Effect& effect : effects) expect(agent.id(), effect);
  std::erase_if(waits.work, [&](EffectId id) { return !agent.awaits(id); });
  std::erase_if(waits.deferred, [&](const auto& call) { return !agent.awaits(call.first); });
  if (agent.finished()) agents_.erase(agent.id());
}

void Standstill::defer(std::int64_t began_ms, const AgentId& agent, const AskApproval& question) {
  const auto found = agents_.find(agent);
  if (found == agents_.end() || std::erase(found->second.work, question.id) == 0) return;
  found->second.deferred[question.id] = {pending_id(began_ms, agent, question.id), question.name,
                                         question.arguments};
}

std::vector<PendingCall> Standstill::pending() const {
  const auto is_busy = [](const auto& agent) {
    const Waits& waits = agent.second;
    // A tool that waits for its fork can run again later.
    const auto is_working = [&](EffectId id) {
      const auto fork = waits.forks.lower_bound({id, ""});
      return fork == waits.forks.end() || fork->first != id;
    };
    return std::ranges::any_of(waits.work, is_working) || waits.mail > 0;
  };
  if (std::ranges::any_of(agents_, is_busy)) return {};
  std::vector<PendingCall> calls;
  for (const auto& [id, waits] : agents_) {
    for (const auto& [question, call] : waits.deferred) calls.push_back(call);
  }
  return calls;
}

void Standstill::expect(const AgentId& agent, const Effect& effect) {
  const auto post = [this](const AgentId& to) {
    if (const auto found = agents_.find(to); found != agents_.end()) ++found->second.mail;
  };
  if (const auto* spawn = std::get_if<Spawn>(&effect)) {
    ++agents_[spawn->child].mail;
  } else if (const auto* stop = std::get_if<StopChild>(&effect)) {
    post(stop->child);
  } else if (const auto* given = std::get_if<GiveForks>(&effect)) {
    agents_[agent].forks.erase({given->run, given->name});
  } else if (std::holds_alternative<Report>(effect)) {
    post(agent.parent());
  } else if (const auto id = id_of(effect); id && !std::holds_alternative<SetTimer>(effect)) {
    agents_[agent].work.push_back(*id);
  }
}

}  // namespace tine::live
