// The part of the agents' loop that forks and merges.

#include "actors/machines/agent_loop.hpp"
#include "actors/machines/results.hpp"
#include "protocols/findings.hpp"
#include "protocols/parts.hpp"

namespace tine {

// -- Forking -------------------------------------------------------------------------------------

void AgentLoop::run_fork(const ForkRequest& request) {
  phase_ = Phase::working;
  next_fork_ = std::make_unique<ForkRequest>(
      ForkRequest{{}, request.join, request.mode, request.hedge, request.width});
  ends_with_forks_ = !request.summarise;
  calls_.begin_fork(turn_.history, request.demands, out_);
  go_on_working();
}

ForkMachine::Plan AgentLoop::plan_for(const ForkRequest& request) const {
  const Policy& policy = rulebook_.policy();
  ForkMachine::Plan plan{.start = ExecutorStarted{calls_.scope()},
                         .join = request.join.value_or(policy.join),
                         .hedges = request.hedge.value_or(policy.hedge),
                         .width = request.width.value_or(policy.limits.fork_width)};
  if (request.mode.value_or(policy.fork_mode) == ForkMode::inherit) {
    plan.start.inherited = calls_.history_for_forks();
  } else {
    plan.start.sections = sections();
  }
  return plan;
}

void AgentLoop::start_fork(std::vector<Value> demands) {
  ForkMachine::Plan plan =
      plan_for(next_fork_ ? *std::exchange(next_fork_, nullptr) : ForkRequest());
  plan.round = calls_.gate().rounds();
  plan.first_index = forks_so_far_;
  has_refused_dispatch_ = false;
  turn_.draft.reset();
  // With an inherited history they have them already.
  if (const auto files = files_in(turn_.history); !files.empty() && plan.start.inherited.empty()) {
    for (Value& demand : demands) demand = with_named_files(demand, files);
  }
  fork_ = std::make_unique<ForkMachine>(rulebook_, std::move(plan), std::move(demands), out_);
}

void AgentLoop::on(const ToolForked& event) {
  if (!out_.awaits(event.run)) return;
  if (!tool_forks_.repeat(event)) {
    ForkMachine::Plan plan = plan_for(event.request);
    // Past those that dispatches can have.
    constexpr int most_dispatches = 1'000'000;
    plan.round = std::min(rulebook_.limits().fork_rounds, most_dispatches) + ++tool_rounds_;
    std::vector<Value> demands;
    demands.reserve(event.request.demands.size());
    for (const Json& demand : event.request.demands) demands.push_back(calls_.with_state(demand));
    tool_forks_.add(
        event, std::make_unique<ForkMachine>(rulebook_, std::move(plan), std::move(demands), out_));
  }
  go_on_working();
}

template <class Input>
bool AgentLoop::pass_to_fork(const Input& event) {
  ForkMachine* fork = fork_ && !fork_->joined() && fork_->take(event, out_)
                          ? fork_.get()
                          : tool_forks_.take(event, out_);
  if (fork != nullptr) go_on_after(*fork);
  return fork != nullptr;
}

void AgentLoop::go_on_after(ForkMachine& fork) {
  for (const ForkFinished& report : fork.take_counted()) {
    const auto& [limits, lost_work] = report.shortfalls;
    citable_.add(report.citable);
    for (const LimitReached& limit : limits) note(limit, lost_work);
    shortfalls_.lost_work = shortfalls_.lost_work || lost_work;
  }
  if (!fork.joined()) return;
  if (&fork == fork_.get()) calls_.finish_dispatch(out_);
  go_on_working();
}

void AgentLoop::stop_working(const Error& reason) {
  const bool was_running = fork_ && !fork_->joined();
  if (was_running) fork_->stop(reason, out_);
  was_running && fork_->joined() ? go_on_after(*fork_) : go_on_working();
}

void AgentLoop::on(const ForkFinished& event) {
  pass_to_fork(event);
}

void AgentLoop::on(const Lagging& event) {
  pass_to_fork(event);
}

bool AgentLoop::take_verdict(const HookReturned& event) {
  if (!calls_.take_validation(event, out_)) return pass_to_fork(event);
  go_on_working();
  return true;
}

bool AgentLoop::take_deadline(const TimerFired& event) {
  return pass_to_fork(event);
}

void AgentLoop::on(const ChildCrashed& event) {
  if (!fork_ || !fork_->is_merge(event.child)) {
    ForkFinished report{event.child, failed_finding(event.error)};
    if (event.error.code == ErrorCode::limit)
      report.shortfalls = {{{"turn_executors", event.error.message}}, true};
    return on(report);
  }
  // The merge may have sent the model another result than the one that is written here.
  ++rewrites_;
  take_merged(fork_->without_merge(event.error));
}

// -- Merging -------------------------------------------------------------------------------------

void AgentLoop::start_merge(OpenResults results) {
  phase_ = Phase::merging;
  // A dispatch that follows the user's answer replaces those that came before the question.
  turn_.forks.resize(results.first_fork = forks_so_far_);
  turn_.forks.insert(turn_.forks.end(), fork_->forks().begin(), fork_->forks().end());
  forks_so_far_ = static_cast<int>(turn_.forks.size());
  results.room_tokens = window_.room_after(turn_.history, turn_.turn_start);

  const bool with_actor = !rulebook_.policy().merge_steps.empty() && !cause_ && !ends_with_forks_;
  const bool sums_up = with_actor && is_main() && steps_ < most_steps() && !has_nothing_to_sum_up();
  if (const std::string note = sums_up ? begin_step() : ""; !note.empty())
    results.messages.back() = with_note(results.messages.back(), note);
  MergeStarted start{turn_,  std::move(results), sums_up, window_.token_scale(), citable_.numbers(),
                     shape_, may_stream()};
  if (const auto merged = fork_->merge(std::move(start), with_actor, out_)) take_merged(*merged);
}

void AgentLoop::on(const MergeFinished& event) {
  if (fork_ && fork_->is_merge(event.child)) take_merged(event);
}

void AgentLoop::take_merged(const MergeFinished& merged) {
  fork_.reset();
  turn_.history = merged.history;
  turn_.steps = merged.steps;
  if (!merged.cut_by.empty() && !ends_with_forks_) reach(unshown(merged.cut_by), true);
  if (cause_ || ends_with_forks_) return give_up(cause_);
  if (merged.reply) return take_reply(*merged.reply);
  if (merged.error) {
    return window_.take_failure(turn_.history, *merged.error) ? send("")
                                                              : take_failure(*merged.error);
  }
  has_nothing_to_sum_up() ? give_up(std::nullopt) : ask();
}

/// With nothing found and no round left, a model could only make something up.
bool AgentLoop::has_nothing_to_sum_up() const {
  const Policy& policy = rulebook_.policy();
  return is_main() && policy.has_fallback && !policy.tells_first && !policy.merge_steps.empty() &&
         !any_found(turn_.forks) && calls_.gate().rounds() >= policy.limits.fork_rounds;
}

}  // namespace tine
