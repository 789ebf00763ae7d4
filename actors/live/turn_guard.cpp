#include "actors/live/turn_guard.hpp"

#include <fmt/format.h>

#include "actors/live/request_guard.hpp"

namespace tine::live {

void TurnLedger::charge(const Usage& usage, std::int64_t estimated_tokens) {
  reserved_tokens -= estimated_tokens;
  spent_tokens += usage.uncounted_calls > 0 && usage.input_tokens == 0
                      ? estimated_tokens
                      : usage.input_tokens + usage.output_tokens;
  cost += usage.cost.value_or(0);
}

std::optional<Error> AgentGuard::begin_call(const CallModel& call, std::int64_t estimated_tokens) {
  abandon_call();
  History& last = last_request();
  if (call.rewrite) last = {};
  if (auto error = call.turns_to_compact ? std::nullopt : check_growth(last, call.history))
    return error;
  // Room must stay for its own conclusion, and for its parent's.
  const int calls_to_come = is_executor_ ? 3 : 2;
  if (auto error = check_budget(estimated_tokens * (call.can_conclude ? calls_to_come : 1)))
    return error;
  request_before_ = last;
  if (!call.turns_to_compact) last = call.history;
  ledger_.reserved_tokens += reserved_tokens_ = estimated_tokens;
  return std::nullopt;
}

void AgentGuard::end_call(ModelOutcome& outcome) {
  ledger_.charge(outcome.usage, std::exchange(reserved_tokens_, 0));
  // No model has read it, so it may yet get the note to conclude.
  if (outcome.error && outcome.error->code == ErrorCode::budget) last_request() = request_before_;
  if (!outcome.reply || outcome.usage.cost || rulebook_.limits().turn_cost == 0) return;
  outcome.reply.reset();
  outcome.error = {ErrorCode::bad_setting,
                   "limits.turn_cost needs prices, and the provider's reply came without a cost"};
}

/// A call that is abandoned may well be billed.
void AgentGuard::abandon_call() {
  ledger_.charge({.uncounted_calls = 1}, std::exchange(reserved_tokens_, 0));
}

std::optional<Error> AgentGuard::check_budget(std::int64_t tokens) const {
  const Limits& limits = rulebook_.limits();
  const std::int64_t spent = ledger_.spent_tokens;
  const std::int64_t ahead = ledger_.reserved_tokens + tokens;
  if (limits.turn_tokens > 0 && spent + ahead > limits.turn_tokens) {
    return Error{
        ErrorCode::budget,
        fmt::format("the turn's {} tokens leave no room for another call (limits.turn_tokens)",
                    limits.turn_tokens)};
  }
  // Tokens to come are taken to cost what those so far did.
  const double cost_ahead =
      spent == 0 ? 0 : ledger_.cost * static_cast<double>(ahead) / static_cast<double>(spent);
  if (limits.turn_cost > 0 && ledger_.cost + cost_ahead > limits.turn_cost) {
    return Error{
        ErrorCode::budget,
        fmt::format("the turn's budget of {} leaves no room for another call (limits.turn_cost)",
                    limits.turn_cost)};
  }
  return std::nullopt;
}

std::optional<ToolFinished> AgentGuard::begin_tool(const RunTool& call) {
  if (rulebook_.has_side_effects(*rulebook_.find_tool(call.name))) {
    ++ledger_.write_edges;
    if (writes_.insert(call.id).second) ++ledger_.writes_under_way;
    return std::nullopt;
  }
  if (ledger_.writes_under_way > 0) return std::nullopt;
  reads_[call.id] = ledger_.write_edges;
  const auto earlier = call.repeats ? reads_.find(call.repeats->run) : reads_.end();
  if (earlier == reads_.end() || earlier->second != ledger_.write_edges) return std::nullopt;
  return ToolFinished{call.id, call.repeats->result};
}

void AgentGuard::end_tool(EffectId id) {
  if (writes_.erase(id) == 0) return;
  ++ledger_.write_edges;
  --ledger_.writes_under_way;
}

std::optional<Error> AgentGuard::begin_child(const AgentId& child) {
  const int most = rulebook_.limits().turn_executors;
  if (child.kind() != AgentId::Kind::executor || ledger_.executors++ < most || most == 0)
    return std::nullopt;
  return Error{ErrorCode::limit,
               fmt::format("the turn has had its {} executors (limits.turn_executors)", most)};
}

void AgentGuard::watch_pace(const AgentId& executor, int quorum, std::int64_t now_ms) {
  pace_ = &ledger_.paces[{executor.parent(), executor.round()}];
  quorum_ = quorum;
  work_began_ms_ = now_ms;
}

std::int64_t AgentGuard::worked_ms(std::int64_t now_ms) const {
  return (waits_ > 0 ? paused_ms_ : now_ms) - work_began_ms_;
}

std::int64_t AgentGuard::ms_until_lag(std::int64_t now_ms) const {
  // Less is noise, and a twin would not win it back.
  constexpr std::int64_t least_ms = 20;
  if (std::ssize(*pace_) < quorum_ || waits_ > 0)
    return std::max(least_ms / 2, worked_ms(now_ms) / 8);
  const std::int64_t median_ms = (*pace_)[pace_->size() / 2];
  return std::max<std::int64_t>(median_ms + std::max(median_ms / 2, least_ms) - worked_ms(now_ms),
                                0);
}

void AgentGuard::add_to_pace(std::int64_t now_ms) {
  if (pace_ != nullptr)
    pace_->insert(std::ranges::upper_bound(*pace_, worked_ms(now_ms)), worked_ms(now_ms));
}

void AgentGuard::set_timer(const SetTimer& timer, std::int64_t now_ms) {
  timer_ = timer.id;
  due_ms_ = now_ms + timer.after_ms;
  then_ms_ = timer.then_ms;
  paused_ms_ = now_ms;
}

void AgentGuard::wait_in_queue(bool waits, std::int64_t now_ms) {
  if (!is_executor_) return;
  if (waits && waits_++ == 0) paused_ms_ = now_ms;
  if (waits || --waits_ > 0) return;
  due_ms_ += now_ms - paused_ms_;
  work_began_ms_ += now_ms - paused_ms_;
}

std::optional<std::int64_t> AgentGuard::timer_due_ms() const {
  return timer_ && waits_ == 0 ? std::optional(due_ms_) : std::nullopt;
}

TimerFired AgentGuard::fire_timer() {
  return {std::exchange(timer_, std::nullopt).value()};
}

std::int64_t AgentGuard::deadline_ms(std::int64_t now_ms) const {
  return due_ms_ + then_ms_ + (waits_ > 0 ? now_ms - paused_ms_ : 0);
}

}  // namespace tine::live
