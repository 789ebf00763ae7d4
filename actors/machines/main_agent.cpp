#include "actors/machines/main_agent.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "actors/machines/results.hpp"
#include "prompts/eviction.hpp"
#include "protocols/dialogue.hpp"
#include "protocols/findings.hpp"
#include "protocols/json.hpp"
#include "protocols/limits.hpp"
#include "protocols/text.hpp"

namespace tine {

void MainAgent::on(const TurnStarted& event) {
  turn_ = {.request = event.text,
           .user = event.user,
           .history = event.session.history,
           .turn_start = event.session.history.size(),
           .shown_items = event.session.shown_items,
           .state = event.session.state,
           .memory = event.session.memory};
  session_ = event.session;
  is_pinned_ = event.pinned;
  window_.emplace(rules_, Window::Owner::main_agent, session_.token_scale);
  calls_.emplace(rules_, 0, CallScope{.state = turn_.state, .memory = turn_.memory});
  out_.ask(SetTimer{.after_ms = to_duration(rules_.limits().turn_timeout_s).count()});
  if (const ToolCall* question = open_question(event.session.history)) {
    take_answer(*question, event.text);
  } else if (rules_.policy().has_turn_context) {
    out_.ask(GetContext{.turn = turn_});
  } else {
    on(ContextReady{});
  }
}

void MainAgent::on(const ContextReady& event) {
  if (const History opened = prompts::with_user_sections(turn_.history, event.user_sections);
      !event.error && opened.digest() != turn_.history.digest()) {
    session_.epoch += turn_.history.empty() ? 0 : 1;
    unsent_rewrite_ = {turn_.history};
    turn_.history = opened;
    turn_.turn_start = opened.size();
  }
  add_request(event);
  if (event.error) return fall_back(event.error);
  call_model();
}

void MainAgent::on(const ModelFinished& event) {
  if (window_->take(event.outcome)) return send_request();
  if (event.outcome.error) return fall_back(event.outcome.error);
  take_reply(event.outcome.reply.value());
}

void MainAgent::on(const ToolFinished& event) {
  if (rules_.has_documents()) grounds_.note(event.result);
  calls_->finish_tool(event, out_);
  go_on_if_calls_done();
}

void MainAgent::on(const ForkFinished& event) {
  grounds_.add(event.grounds);
  calls_->finish_fork(event.child, event.finding, out_);
  go_on_if_calls_done();
}

void MainAgent::on(const MergeFinished& event) {
  if (!std::exchange(merge_, std::nullopt)) return;
  turn_.history = event.history;
  turn_.steps = event.steps;
  reply_is_summary_ = true;
  if (!cause_ && event.error && window_->take_failure(turn_.history, *event.error))
    return send_request();
  if (cause_ || !event.reply) return fall_back(cause_ ? cause_ : event.error);
  take_reply(*event.reply);
}

void MainAgent::on(const ChildCrashed& event) {
  if (!merge_ || merge_->id != event.child) {
    return on(ForkFinished{event.child, failed_finding(event.error)});
  }
  // The merge may have sent the model another result than the one that is written here.
  ++session_.epoch;
  on(MergeFinished{
      .history = close_results(turn_.history, merge_->results, turn_.forks, {}, rules_.policy()),
      .error = event.error});
}

void MainAgent::on(const AnswerReady& event) {
  if (!event.answer && !falling_back_) return fall_back(event.error);
  if (!cause_) cause_ = event.error;
  if (!event.answer) return end({.status = TurnStatus::failed});
  if (cause_) out_.emit({.kind = Progress::Kind::notice, .text = cause_->message});
  end(*event.answer);
}

void MainAgent::on(const TimerFired& /*event*/) {
  if (falling_back_ || stopped_) return;
  interrupt({ErrorCode::timed_out,
             fmt::format("the turn took more than {} s", rules_.limits().turn_timeout_s)});
}

void MainAgent::on(const Stop& event) {
  stopped_ = true;
  interrupt(event.reason);
}

void MainAgent::add_request(const ContextReady& context) {
  turn_.history = turn_.history.with(
      prompts::request_message(turn_, context, rules_.policy().state_name, is_pinned_));
  if (rules_.has_documents()) grounds_.note(turn_.history.back());
}

void MainAgent::take_answer(const ToolCall& question, const std::string& text) {
  turn_.request = whole_request(turn_.history, text);
  turn_.turn_start = last_request_at(turn_.history);
  turn_.forks = session_.forks;
  grounds_.add(session_.grounds);
  turn_.history = turn_.history.with(answer_to(question, text, is_pinned_));
  call_model();
}

void MainAgent::call_model() {
  if (const int limit = rules_.limits().turn_steps; steps_++ >= limit) {
    return fall_back(Error{ErrorCode::limit, fmt::format("no answer within {} steps", limit)});
  }
  reply_is_summary_ = false;
  send_request();
}

void MainAgent::send_request() {
  auto next = window_->next_call(turn_.history);
  if (const auto* error = std::get_if<Error>(&next)) return fall_back(*error);
  auto& call = std::get<CallModel>(next);
  if (call.rewrite) {
    ++session_.epoch;
    turn_.history = call.history;
    turn_.turn_start = last_request_at(call.history);
  }
  if (!call.turns_to_compact) {
    if (!call.rewrite) call.rewrite = unsent_rewrite_;
    unsent_rewrite_.reset();
    call.stream_text = rules_.streams_answers();
    call.passages = grounds_.numbers();
  }
  out_.ask(std::move(call));
}

void MainAgent::take_reply(const Message& reply) {
  last_reply_ = reply;
  if (reply.calls.empty()) {
    turn_.draft = Draft{.text = reply.content};
    return check_draft();
  }
  calls_->begin(turn_.history, reply, out_);
  go_on_if_calls_done();
}

void MainAgent::go_on_if_calls_done() {
  if (!calls_->done()) return;
  if (auto results = adopt(calls_->take())) return start_merge(std::move(*results));
  if (turn_.draft) return check_draft();
  if (reply_is_summary_ && rules_.policy().has_fallback) {
    return fall_back(Error{ErrorCode::bad_reply, "the model called a tool instead of summing up"});
  }
  call_model();
}

std::optional<OpenResults> MainAgent::adopt(CallsDone done) {
  // Its reasoning goes back once: with its other calls if it made any, else with the answer.
  if (done.history.size() > turn_.history.size()) last_reply_.opaque.clear();
  turn_.history = std::move(done.history);
  turn_.draft = std::move(done.draft);
  turn_.state = calls_->state();
  turn_.tasks = calls_->tasks();
  question_ = std::move(done.question);
  // A dispatch that follows the user's answer replaces those that came before the question.
  if (done.open && done.open->first_fork == 0) turn_.forks.clear();
  std::ranges::move(done.forks, std::back_inserter(turn_.forks));
  return std::move(done.open);
}

void MainAgent::start_merge(OpenResults results) {
  const Policy& policy = rules_.policy();
  if (policy.merge_steps.empty()) {
    turn_.history = close_results(turn_.history, std::move(results), turn_.forks, {}, policy);
    return call_model();
  }
  // With nothing found and no round left, a model could only make something up.
  const bool pointless = policy.has_fallback && !any_found(turn_.forks) &&
                         calls_->rounds() >= policy.limits.fork_rounds;
  const bool summarise = !pointless && steps_ < policy.limits.turn_steps;
  steps_ += summarise ? 1 : 0;
  merge_ = {fmt::format("{}/{}/merge", id(), calls_->rounds()), results};
  out_.tell(Spawn{merge_->id, MergeStarted{turn_, std::move(results), summarise,
                                           window_->token_scale(), grounds_.numbers()}});
}

void MainAgent::check_draft() {
  if (trim(turn_.draft->text).empty() && turn_.draft->tool.empty()) {
    return fall_back(Error{ErrorCode::bad_reply, "the model's reply was empty"});
  }
  if (rules_.policy().has_answer_check) {
    out_.ask(CheckAnswer{.turn = turn_});
    return;
  }
  const Draft& draft = *turn_.draft;
  end({.status = status_of(turn_.forks),
       .text = draft.text.empty() ? draft.arguments.text() : draft.text});
}

void MainAgent::interrupt(Error reason) {
  out_.abandon_all();
  if (turn_.history.size() == turn_.turn_start) add_request({});
  if (merge_) {
    // Its report holds the history as the model saw it.
    out_.tell(StopChild{merge_->id, reason});
    cause_ = std::move(reason);
    return;
  }
  if (calls_->active()) {
    calls_->abort(reason, out_);
    if (auto results = adopt(calls_->take())) {
      turn_.history = close_results(turn_.history, *results, turn_.forks, {}, rules_.policy());
    }
  }
  fall_back(std::move(reason));
}

void MainAgent::fall_back(std::optional<Error> cause) {
  cause_ = std::move(cause);
  if (!rules_.policy().has_fallback && cause_ && cause_->code == ErrorCode::budget &&
      any_found(turn_.forks)) {
    out_.emit({.kind = Progress::Kind::notice, .text = cause_->message});
    return end({TurnStatus::partial, findings_as_text(turn_.forks)});
  }
  if (stopped_ || !rules_.policy().has_fallback) return end({.status = TurnStatus::failed});
  falling_back_ = true;
  out_.ask(MakeFallback{.turn = turn_});
}

void MainAgent::end(Answer answer) {
  std::optional<Error> error;
  if (answer.status == TurnStatus::failed) {
    error = cause_ ? cause_ : first_error(turn_.forks);
    if (!error) error = {ErrorCode::limit, "the turn ended without an answer"};
  }
  if (rules_.has_documents() && !error) {
    const std::string notice = grounds_.hold_to(answer, turn_, question_ && !falling_back_,
                                                rules_.policy().context->no_basis);
    if (!notice.empty()) out_.emit({.kind = Progress::Kind::notice, .text = notice});
  }
  Message shown{.content = answer.text, .opaque = turn_.draft ? last_reply_.opaque : ""};
  if (error && shown.content.empty()) {
    shown.content = fmt::format("(No answer was given: {}.)", to_string(error->code));
  }
  session_.forks.clear();
  session_.grounds = {};
  session_.token_scale = window_->token_scale();
  if (question_ && !falling_back_ && !error) {
    answer.status = TurnStatus::needs_input;
    question_->arguments = dump_json({{"question", std::exchange(shown.content, "")}});
    shown.calls = {*question_};
    session_.forks = turn_.forks;
    session_.grounds = grounds_.value();
  }
  // A pin on what does not fit would fail every later turn too.
  if (is_pinned_ && error && error->code == ErrorCode::context_too_long) {
    turn_.history = prompts::unpinned(turn_.history);
    ++session_.epoch;
  }
  session_.history = turn_.history.with(std::move(shown));
  session_.state = turn_.state;
  if (!answer.items->empty()) session_.shown_items = answer.items;
  finish(EndTurn{std::move(answer), std::move(error), std::move(turn_.forks), session_});
}

}  // namespace tine
