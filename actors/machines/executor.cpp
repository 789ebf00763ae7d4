#include "actors/machines/executor.hpp"

#include <fmt/format.h>

#include "actors/machines/results.hpp"
#include "protocols/json.hpp"
#include "protocols/limits.hpp"
#include "protocols/tags.hpp"
#include "protocols/text.hpp"

namespace tine {

void Executor::on(const ExecutorStarted& event) {
  demand_ = event.scope.demand;
  history_ = event.inherited;
  calls_.emplace(rules_, event.depth, event.scope);

  out_.ask(SetTimer{.after_ms = to_duration(rules_.limits().executor_timeout_s).count()});
  if (rules_.policy().has_brief) {
    out_.ask(GetBrief{.demand = demand_});
  } else {
    on(ContextReady{});
  }
}

void Executor::on(const ContextReady& event) {
  std::string demand = demand_.text();
  if (event.tags->is_object()) {
    Json briefed = *demand_;
    briefed.merge_patch(*event.tags);
    demand = dump_json(briefed);
  }
  history_ = history_.with({.role = Role::user, .content = tagged(demand_tag, std::move(demand))});
  call_model();
}

void Executor::on(const ModelFinished& event) {
  if (window_.take(event.outcome)) return send_request();
  // With nothing left to spend, what its tools returned may still make a result.
  const bool is_spent = event.outcome.error && event.outcome.error->code == ErrorCode::budget;
  if (is_spent && steps_ > 1 && rules_.policy().has_result_check) return conclude({});
  if (event.outcome.error) return fail(*event.outcome.error);
  const Message& reply = event.outcome.reply.value();
  if (reply.calls.empty()) return conclude(reply);
  // The results of these calls could never be read, so they do not run.
  if (const int limit = rules_.limits().executor_steps; steps_ >= limit) {
    return fail({ErrorCode::limit, fmt::format("no result within {} steps", limit)});
  }
  calls_->begin(history_, reply, out_);
  go_on_if_calls_done();
}

void Executor::on(const ToolFinished& event) {
  if (rules_.has_documents()) grounds_.note(event.result);
  calls_->finish_tool(event, out_);
  go_on_if_calls_done();
}

void Executor::on(const ResultChecked& event) {
  report(event.finding);
}

void Executor::on(const ForkFinished& event) {
  grounds_.add(event.grounds);
  calls_->finish_fork(event.child, event.finding, out_);
  go_on_if_calls_done();
}

void Executor::on(const ChildCrashed& event) {
  on(ForkFinished{event.child, failed_finding(event.error)});
}

void Executor::on(const TimerFired& /*event*/) {
  fail({ErrorCode::timed_out,
        fmt::format("no result within {} s", rules_.limits().executor_timeout_s)});
}

void Executor::on(const Stop& event) {
  fail(event.reason);
}

void Executor::call_model() {
  ++steps_;
  send_request();
}

void Executor::send_request() {
  auto next = window_.next_call(history_);
  if (const auto* error = std::get_if<Error>(&next)) return fail(*error);
  auto& call = std::get<CallModel>(next);
  history_ = call.history;
  call.passages = grounds_.numbers();
  out_.ask(std::move(call));
}

void Executor::conclude(const Message& reply) {
  if (rules_.policy().has_result_check) {
    out_.ask(CheckResult{.demand = demand_, .history = history_.with(reply)});
  } else if (trim(reply.content).empty()) {
    fail({ErrorCode::bad_reply, "the model's reply was empty"});
  } else {
    report({.status = ForkStatus::found, .result = Value(reply.content)});
  }
}

void Executor::go_on_if_calls_done() {
  if (!calls_->done()) return;
  CallsDone done = calls_->take();
  forks_.insert(forks_.end(), done.forks.begin(), done.forks.end());
  history_ = done.open ? close_results(done.history, *done.open, forks_, {}, rules_.policy())
                       : done.history;
  call_model();
}

void Executor::fail(Error error) {
  calls_->abort(error, out_);
  report(failed_finding(std::move(error)));
}

void Executor::report(Finding finding) {
  // What a failed executor read never reaches its parent.
  const Value grounds = finding.error ? Value() : grounds_.value();
  finish(Report{ForkFinished{id(), std::move(finding), grounds}});
}

}  // namespace tine
