#include "actors/machines/executor.hpp"

#include "actors/machines/results.hpp"
#include "protocols/findings.hpp"
#include "protocols/json.hpp"
#include "protocols/parts.hpp"
#include "protocols/tags.hpp"

namespace tine {
namespace {

std::optional<ToolCall> first_call(const std::optional<FirstSearch>& search, const Json& demand) {
  if (!search) return std::nullopt;
  Json arguments = Json::object();
  for (const auto& [argument, source] : search->arguments) {
    const Json& value = member(demand, source);
    if (value.is_null() || (value.is_string() && text_member(demand, source).empty()))
      return std::nullopt;
    arguments[argument] = value;
  }
  return ToolCall{.name = search->tool, .arguments = dump_json(arguments)};
}

}  // namespace

void Executor::on(const ExecutorStarted& event) {
  turn_.history = event.inherited;
  turn_.turn_start = event.inherited.size();
  turn_.state = event.scope.state;
  turn_.memory = event.scope.memory;
  calls_.scope() = event.scope;
  sections_ = event.sections;
  start_timer();
  if (!rulebook_.policy().has_brief) return begin_work({});
  out_.ask(CallHook{.hook = Hook::brief, .demand = event.scope.demand});
}

void Executor::on(const HookReturned& event) {
  if (take_verdict(event)) return;
  if (phase_ == Phase::preparing) return begin_work(event.output);
  Finding checked = event.finding.value();
  // Where the model could not or would not speak, the check may still make a result.
  if (!cause_ || cause_->code == ErrorCode::budget || cause_->code == ErrorCode::bad_reply) {
    if (cause_ && checked.error) checked = failed_finding(*cause_);
    return report(std::move(checked));
  }
  Finding finding = failed_finding(*cause_);
  if (checked.status == ForkStatus::found) {
    finding.partial = std::move(checked.result);
    finding.data = std::move(checked.data);
  }
  report(std::move(finding));
}

void Executor::begin_work(const Value& additions) {
  Value demand = calls_.scope().demand;
  if (additions->is_object()) {
    Json extended = *demand;
    extended.merge_patch(*additions);
    demand = Value(std::move(extended));
  }
  std::vector<Part> parts{fact_part(demand_tag, demand), rulebook_.executor_note(id().depth())};
  if (!sections_->empty())
    parts.push_back(note_part("These also hold for you: " + sections_.text()));
  turn_.history = turn_.history.with(user_message(std::move(parts)));
  if (auto call = first_call(rulebook_.policy().first_search, *demand))
    return run_calls({.calls = {std::move(*call)}}, false);
  ask();
}

void Executor::conclude() {
  const Draft& draft = *turn_.draft;
  Finding finding;
  if (draft.tool == not_found_tool) {
    finding = {ForkStatus::not_found, Value(Json{{"status", "not_found"},
                                                 {"note", text_member(*draft.arguments, "note")}})};
  } else if (!draft.tool.empty()) {
    finding.result = typed_result();
  }
  if (rulebook_.policy().has_result_check)
    return check({.content = draft.tool.empty() ? draft.text : finding.result.text()});
  if (draft.tool.empty()) finding.result = Value(draft.text);
  report(std::move(finding));
}

void Executor::fall_back() {
  const bool keeps_work =
      !is_cancelled_ && calls_.gate().has_result() &&
      (is_limit(*cause_) || was_silent_ || cause_->code == ErrorCode::invalid_result);
  // A typed result is the model's to give.
  if (rulebook_.policy().has_result_check && rulebook_.typed_tool(1) == nullptr &&
      (keeps_work || (!is_cancelled_ && was_silent_)))
    return check({});
  Finding finding = failed_finding(*cause_);
  if (keeps_work) finding.partial = results_since(turn_.history, turn_.turn_start);
  report(std::move(finding));
}

void Executor::check(Message last_reply) {
  out_.ask(CallHook{.hook = Hook::check_result,
                    .demand = calls_.scope().demand,
                    .turn = TurnView{.history = turn_.history.with(std::move(last_reply))}});
}

void Executor::report(Finding finding) {
  // Only what reaches its parent can be cited.
  const Value citable = finding.error && finding.partial->is_null() ? Value() : citable_.value();
  shortfalls_.lost_work = shortfalls_.lost_work || first_error(turn_.forks);
  finding.forks = std::move(turn_.forks);
  const auto has_written =
      rulebook_.policy().escalate ? std::optional(calls_.has_written()) : std::nullopt;
  finish(
      Report{ForkFinished{id(), std::move(finding), citable, std::move(shortfalls_), has_written}});
}

}  // namespace tine
