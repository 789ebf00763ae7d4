#include "actors/machines/merge.hpp"

#include <algorithm>

#include "actors/machines/results.hpp"
#include "actors/machines/window.hpp"
#include "protocols/errors.hpp"

namespace tine {

void Merge::on(const MergeStarted& event) {
  work_ = event;
  work_.turn.steps.clear();
  out_.emit({.kind = Progress::Kind::merging});
  go_on();
}

void Merge::on(const HookReturned& event) {
  work_.turn.steps[rulebook_.policy().merge_steps[next_step_++].name] =
      event.error ? Value(error_json(*event.error)) : event.output;
  go_on();
}

void Merge::on(const ModelFinished& event) {
  report(event.outcome.reply, event.outcome.error);
}

void Merge::on(const Stop& event) {
  write_results();
  report(std::nullopt, event.reason);
}

void Merge::go_on() {
  const Policy& policy = rulebook_.policy();
  const TurnView& turn = work_.turn;
  for (; next_step_ < policy.merge_steps.size(); ++next_step_) {
    const auto& [name, tasks, by_default] = policy.merge_steps[next_step_];
    if (turn.tasks.empty()
            ? by_default
            : tasks.empty() || std::ranges::find_first_of(tasks, turn.tasks) != tasks.end()) {
      out_.ask(CallHook{.hook = Hook::step, .name = name, .turn = turn});
      return;
    }
  }
  write_results();
  if (!work_.summarise) return report(std::nullopt, std::nullopt);
  if (!Window(rulebook_, Window::Owner::main_agent, work_.token_scale).fits(merged_->history))
    return report(std::nullopt, Error{ErrorCode::context_too_long, "the results need room"});
  out_.ask(CallModel{.history = merged_->history,
                     .stream_text = work_.stream_text,
                     .passages = work_.passages,
                     .shape = work_.shape});
}

void Merge::write_results() {
  if (merged_) return;
  const TurnView& turn = work_.turn;
  merged_ = close_results(turn.history, work_.results,
                          std::span(turn.forks).subspan(work_.results.first_fork), turn.steps,
                          rulebook_.policy());
}

void Merge::report(std::optional<Message> reply, std::optional<Error> error) {
  merged_->child = id();
  merged_->reply = std::move(reply);
  merged_->error = std::move(error);
  finish(Report{std::move(*merged_)});
}

}  // namespace tine
