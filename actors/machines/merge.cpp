#include "actors/machines/merge.hpp"

#include <algorithm>

#include "actors/machines/results.hpp"
#include "actors/machines/window.hpp"

namespace tine {

void Merge::on(const MergeStarted& event) {
  turn_ = event.turn;
  turn_.steps.clear();
  open_ = event.results;
  summarise_ = event.summarise;
  token_scale_ = event.token_scale;
  passages_ = event.passages;
  out_.emit({.kind = Progress::Kind::merging});
  go_on();
}

void Merge::on(const StepFinished& event) {
  turn_.steps[rules_.policy().merge_steps[next_step_++].name] = event.output;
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
  const Policy& policy = rules_.policy();
  for (; next_step_ < policy.merge_steps.size(); ++next_step_) {
    const auto& [name, tasks, by_default] = policy.merge_steps[next_step_];
    if (turn_.tasks.empty()
            ? by_default
            : tasks.empty() || std::ranges::find_first_of(tasks, turn_.tasks) != tasks.end()) {
      out_.ask(RunStep{.name = name, .turn = turn_});
      return;
    }
  }
  write_results();
  if (!summarise_) return report(std::nullopt, std::nullopt);
  if (!Window(rules_, Window::Owner::main_agent, token_scale_).fits(turn_.history))
    return report(std::nullopt, Error{ErrorCode::context_too_long, "the results need room"});
  out_.ask(CallModel{
      .history = turn_.history, .stream_text = rules_.streams_answers(), .passages = passages_});
}

void Merge::write_results() {
  if (!open_) return;
  turn_.history = close_results(turn_.history, *std::exchange(open_, std::nullopt), turn_.forks,
                                turn_.steps, rules_.policy());
}

void Merge::report(std::optional<Message> reply, std::optional<Error> error) {
  finish(Report{MergeFinished{turn_.history, turn_.steps, std::move(reply), std::move(error)}});
}

}  // namespace tine
