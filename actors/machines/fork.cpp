#include "actors/machines/fork.hpp"

#include "actors/machines/results.hpp"

namespace tine {

ForkMachine::ForkMachine(const Rulebook& rules, Plan plan, std::vector<Value> demands, Outbox& out)
    : rules_(rules), plan_(std::move(plan)) {
  forks_.reserve(demands.size());
  for (int index = plan_.first_index; Value& demand : demands) {
    forks_.push_back({.index = index++, .demand = std::move(demand)});
  }
  start_queued(out);
}

bool ForkMachine::finish(const AgentId& child, Finding finding, Outbox& out) {
  const auto entry = running_.extract(child);
  if (entry.empty()) return false;
  record(forks_[entry.mapped()], std::move(finding), out);
  start_queued(out);
  return true;
}

void ForkMachine::stop(const Error& reason, Outbox& out) {
  if (merging_) out.tell(StopChild{merging_->id, reason});
  for (const auto& [child, position] : running_) out.tell(StopChild{child, reason});
  for (; started_ < forks_.size(); ++started_) {
    record(forks_[started_], failed_finding(reason), out);
  }
}

std::optional<MergeFinished> ForkMachine::merge(MergeStarted start, bool with_actor, Outbox& out) {
  if (!with_actor)
    return close_results(start.turn.history, std::move(start.results), forks_, {}, rules_.policy());
  merging_ = Merging{out.agent().merge(plan_.round), start.turn.history, start.results};
  out.tell(Spawn{merging_->id, std::move(start)});
  return std::nullopt;
}

MergeFinished ForkMachine::without_merge(const Error& cause) const {
  MergeFinished merged =
      close_results(merging_->history, merging_->results, forks_, {}, rules_.policy());
  merged.error = cause;
  return merged;
}

AgentId ForkMachine::child_id(const Fork& fork, const Outbox& out) const {
  return out.agent().executor(plan_.round, fork.index);
}

void ForkMachine::start_queued(Outbox& out) {
  for (; started_ < forks_.size() && std::ssize(running_) < rules_.limits().fork_width;
       ++started_) {
    const Fork& fork = forks_[started_];
    const AgentId child = child_id(fork, out);
    running_.emplace(child, started_);
    out.emit({.kind = Progress::Kind::fork_started, .agent = child.text(), .fork = fork});
    ExecutorStarted start = plan_.start;
    start.scope.demand = fork.demand;
    out.tell(Spawn{child, std::move(start)});
  }
}

void ForkMachine::record(Fork& fork, Finding finding, Outbox& out) const {
  fork.finding = std::move(finding);
  out.emit(
      {.kind = Progress::Kind::fork_finished, .agent = child_id(fork, out).text(), .fork = fork});
}

}  // namespace tine
