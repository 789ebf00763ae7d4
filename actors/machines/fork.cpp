#include "actors/machines/fork.hpp"

#include <fmt/format.h>

#include "actors/machines/results.hpp"
#include "protocols/limits.hpp"

namespace tine {
namespace {

/// Twins cost at most a tenth more, or one executor.
constexpr std::size_t demands_per_twin = 10;

}  // namespace

ForkMachine::ForkMachine(const Rulebook& rulebook, Plan plan, std::vector<Value> demands,
                         Outbox& out)
    : rulebook_(rulebook),
      plan_(std::move(plan)),
      board_(plan_.join, demands.size(), rulebook),
      attempts_(demands.size()),
      twins_left_(std::max<std::size_t>(demands.size() / demands_per_twin, 1)) {
  forks_.reserve(demands.size());
  for (int index = plan_.first_index; Value& demand : demands) {
    forks_.push_back({.index = index++, .demand = std::move(demand)});
  }
  const int at_once = std::min(static_cast<int>(forks_.size()), plan_.width);
  if (plan_.hedges && at_once > 1 && rulebook.may_repeat_executors())
    plan_.start.quorum = at_once * 4 / 5;
  if (plan_.join.first > 0 || plan_.join.deadline_s > 0) plan_.start.races = true;
  if (plan_.join.deadline_s > 0) {
    deadline_ = out.ask(
        SetTimer{.after_ms = to_duration(plan_.join.deadline_s).count(), .round = plan_.round});
  }
  start_queued(out);
}

// -- Attempts ------------------------------------------------------------------------------------

AgentId ForkMachine::child_id(std::size_t position, int attempt, const Outbox& out) const {
  return out.agent().executor(plan_.round, forks_[position].index, attempt);
}

void ForkMachine::start_queued(Outbox& out) {
  const auto has_room = [this] { return std::ssize(running_) < plan_.width; };
  for (; started_ < forks_.size() && has_room(); ++started_) spawn(started_, 0, out);
  for (; !lagging_.empty() && twins_left_ > 0 && has_room(); lagging_.pop_front()) {
    Attempts& attempts = attempts_[lagging_.front()];
    if (attempts.is_settled || attempts.has_escalated || std::exchange(attempts.has_twin, true))
      continue;
    --twins_left_;
    spawn(lagging_.front(), AgentId::twin, out);
  }
}

void ForkMachine::spawn(std::size_t position, int attempt, Outbox& out) {
  const Fork& fork = forks_[position];
  const AgentId child = child_id(position, attempt, out);
  running_.emplace(child, position);
  ++attempts_[position].running;
  if (attempt == 0)
    out.emit({.kind = Progress::Kind::fork_started, .agent = child.text(), .fork = fork});
  ExecutorStarted start = plan_.start;
  start.scope.demand = fork.demand;
  if (attempt > 0) start.quorum.reset();
  out.tell(Spawn{child, std::move(start)});
}

bool ForkMachine::take(const Lagging& event, Outbox& out) {
  const auto found = running_.find(event.executor);
  if (found == running_.end()) return false;
  lagging_.push_back(found->second);
  go_on(out);
  return true;
}

bool ForkMachine::take(const ForkFinished& report, Outbox& out) {
  const auto entry = running_.extract(report.child);
  if (entry.empty()) return false;
  const std::size_t position = entry.mapped();
  Attempts& attempts = attempts_[position];
  --attempts.running;
  const bool has_another_chance = report.finding.error && attempts.running > 0;
  if (!attempts.is_settled && !has_another_chance) {
    if (may_escalate(position, report)) {
      attempts.has_escalated = true;
      spawn(position, AgentId::escalation, out);
    } else {
      settle(position, report, out);
    }
  }
  go_on(out);
  return true;
}

bool ForkMachine::may_escalate(std::size_t position, const ForkFinished& report) const {
  const std::optional<Error>& error = report.finding.error;
  return error && error->code != ErrorCode::budget && error->code != ErrorCode::cancelled &&
         report.has_written == false && !is_stopping_ && !attempts_[position].has_escalated;
}

void ForkMachine::settle(std::size_t position, const ForkFinished& report, Outbox& out) {
  attempts_[position].is_settled = true;
  if (attempts_[position].running > 0 && !is_stopping_) {
    out.tell(StopChild{child_id(position, AgentId::twin - report.child.attempt(), out),
                       {ErrorCode::cancelled, "its twin was quicker"}});
  }
  Finding& finding = forks_[position].finding = report.finding;
  finding.lost = has_losers_;
  finding.score.reset();
  announce(position, out);
  if (board_.takes_all()) return counted_.push_back(report);
  uncounted_[position] = report;
  if (finding.lost) return;
  if (finding.error && plan_.join.stop_on_failure && !is_stopping_) fatal_ = position;
  if (finding.status == ForkStatus::found && board_.meets_schema(finding.result))
    judge({position}, out);
}

void ForkMachine::announce(std::size_t position, Outbox& out) const {
  out.emit({.kind = Progress::Kind::fork_finished,
            .agent = child_id(position, 0, out).text(),
            .fork = forks_[position]});
}

// -- Joining -------------------------------------------------------------------------------------

void ForkMachine::judge(Judging step, Outbox& out) {
  const Fork& fork = forks_[step.position];
  step.is_for_best = step.is_for_best || plan_.join.good.empty();
  if (step.is_for_best && !board_.has_judge_for_best())
    return board_.add_good(step.position, fork.finding.result, std::nullopt);
  if (is_stopping_ && !has_losers_) {
    forks_[step.position].finding =
        failed_finding({ErrorCode::cancelled, "the fork ended before this result was judged"});
    return;
  }
  judging_[out.ask(CallHook{.hook = Hook::judge,
                            .name = step.is_for_best ? plan_.join.by : plan_.join.good,
                            .turn = TurnView{.forks = {fork}}})] = step;
}

bool ForkMachine::take(const HookReturned& verdict, Outbox& out) {
  const auto entry = judging_.extract(verdict.id);
  if (entry.empty()) return false;
  const auto [position, is_for_best] = entry.mapped();
  Finding& finding = forks_[position].finding;
  if (verdict.error) {
    finding = {.status = ForkStatus::failed, .error = verdict.error, .partial = finding.result};
    if (plan_.join.stop_on_failure && !is_stopping_) fatal_ = position;
  } else if (is_for_best) {
    board_.add_good(position, finding.result, verdict.output->get<double>());
  } else if (verdict.output->get<double>() > 0) {
    judge({position, true}, out);
  }
  go_on(out);
  return true;
}

bool ForkMachine::take(const TimerFired& timer, Outbox& out) {
  if (timer.id != deadline_) return false;
  is_overdue_ = !is_stopping_;
  go_on(out);
  return true;
}

void ForkMachine::go_on(Outbox& out) {
  if (!is_stopping_ && (board_.has_enough() || fatal_ || is_overdue_)) {
    const std::string_view why = fatal_ ? "another executor failed" : "the fork has what it needs";
    stop_the_rest({ErrorCode::cancelled, std::string(is_overdue_ ? "the fork's time was up" : why)},
                  true, out);
  }
  if (board_.has_enough()) {
    for (const auto& [id, step] : std::exchange(judging_, {})) out.settle(id);
  }
  if (!is_stopping_) start_queued(out);
  if (joined()) choose(out);
}

void ForkMachine::stop(const Error& reason, Outbox& out) {
  if (merging_) out.tell(StopChild{merging_->id, reason});
  for (const auto& [id, step] : std::exchange(judging_, {})) {
    out.settle(id);
    forks_[step.position].finding = failed_finding(reason);
  }
  stop_the_rest(reason, has_losers_, out);
  if (joined()) choose(out);
}

void ForkMachine::stop_the_rest(const Error& reason, bool are_losers, Outbox& out) {
  is_stopping_ = true;
  has_losers_ = are_losers;
  for (const auto& [child, position] : running_) out.tell(StopChild{child, reason});
  for (; started_ < forks_.size(); ++started_) {
    forks_[started_].finding = failed_finding(reason);
    forks_[started_].finding.lost = are_losers;
    announce(started_, out);
  }
}

void ForkMachine::choose(Outbox& out) {
  if (std::exchange(has_chosen_, true)) return;
  if (deadline_) out.settle(*deadline_);
  // With nothing to show, "not found" would be untrue of those that were still looking.
  for (Fork& fork : forks_) {
    if (!is_overdue_ || board_.has_any() || !fork.finding.lost) continue;
    fork.finding =
        failed_finding({ErrorCode::timed_out,
                        fmt::format("no result within the join's {} s", plan_.join.deadline_s)});
  }
  board_.choose(forks_);
  if (fatal_) forks_[*fatal_].finding.lost = false;
  for (auto& [position, report] : uncounted_) {
    if (!forks_[position].finding.lost) counted_.push_back(std::move(report));
  }
}

// -- Merging -------------------------------------------------------------------------------------

std::optional<MergeFinished> ForkMachine::merge(MergeStarted start, bool with_actor, Outbox& out) {
  if (!with_actor)
    return close_results(start.turn.history, std::move(start.results), forks_, {},
                         rulebook_.policy());
  merging_ = Merging{out.agent().merge(plan_.round), start.turn.history, start.results};
  out.tell(Spawn{merging_->id, std::move(start)});
  return std::nullopt;
}

MergeFinished ForkMachine::without_merge(const Error& cause) const {
  MergeFinished merged =
      close_results(merging_->history, merging_->results, forks_, {}, rulebook_.policy());
  merged.error = cause;
  return merged;
}

}  // namespace tine
