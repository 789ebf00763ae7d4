#include "actors/machines/main_agent.hpp"

#include <fmt/format.h>

#include "actors/machines/results.hpp"
#include "prompts/eviction.hpp"
#include "protocols/dialogue.hpp"
#include "protocols/findings.hpp"
#include "protocols/json.hpp"
#include "protocols/parts.hpp"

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
  programs_fork_ = event.fork;
  files_ = event.files;
  window_.set_token_scale(session_.token_scale);
  calls_.scope() = {.state = turn_.state, .memory = turn_.memory};
  start_timer();
  if (const ToolCall* question = open_question(event.session.history)) {
    take_answer(*question, event.text);
  } else if (rulebook_.policy().has_turn_context) {
    out_.ask(CallHook{.hook = Hook::context, .turn = turn_});
  } else {
    take_context({});
  }
}

void MainAgent::on(const HookReturned& event) {
  if (take_verdict(event)) return;
  if (phase_ == Phase::preparing) return take_context(event);
  if (phase_ == Phase::checking) {
    if (!event.answer) return take_rejection(event.error.value());
    Answer answer = *event.answer;
    if (answer.output->is_null() && answer.status != TurnStatus::failed) answer.output = output_;
    return end(std::move(answer));
  }
  if (!cause_) cause_ = event.error;
  if (event.answer && cause_) out_.emit({.kind = Progress::Kind::notice, .text = cause_->message});
  end(event.answer.value_or(Answer{TurnStatus::failed}));
}

void MainAgent::take_context(const HookReturned& event) {
  const TurnContext context = event.context.value_or(TurnContext());
  if (const History opened = prompts::with_user_sections(turn_.history, context.user_sections);
      !event.error && opened.digest() != turn_.history.digest()) {
    rewrites_ += turn_.history.empty() ? 0 : 1;
    unsent_rewrite_ = {turn_.history};
    turn_.history = opened;
    turn_.turn_start = opened.size();
  }
  add_request(context);
  event.error ? give_up(event.error) : begin_work();
}

void MainAgent::begin_work() {
  programs_fork_ ? run_fork(*std::exchange(programs_fork_, std::nullopt)) : ask();
}

void MainAgent::add_request(const TurnContext& context) {
  has_request_ = true;
  const Policy& policy = rulebook_.policy();
  turn_.history = turn_.history.with(
      with_hidden(prompts::request_message(turn_, context, policy.state_name, is_pinned_, files_),
                  policy.hidden_members));
  if (rulebook_.has_documents()) citable_.note(turn_.history.back());
}

void MainAgent::take_answer(const ToolCall& question, const std::string& text) {
  has_request_ = true;
  turn_.request = whole_request(turn_.history, text);
  turn_.turn_start = last_request_at(turn_.history);
  turn_.forks = session_.forks;
  citable_.add(session_.citable);
  for (const Message* earlier : turn_.history.messages(turn_.turn_start)) {
    const ToolPolicy* tool = earlier->is_error ? nullptr : rulebook_.find_tool(earlier->tool);
    if (tool != nullptr) calls_.gate().credit_earlier(*tool);
  }
  turn_.history = turn_.history.with(answer_to(question, text, is_pinned_, files_));
  begin_work();
}

Value MainAgent::sections() const {
  return rulebook_.policy().has_turn_context ? prompts::sections_in_force(turn_.history) : Value();
}

bool MainAgent::asks() const {
  return last_word_ && rulebook_.find_tool(last_word_->name)->kind == ToolKind::asking;
}

void MainAgent::conclude() {
  Draft& draft = *turn_.draft;
  if (rulebook_.typed_tool(0) != nullptr && !asks()) {
    output_ = draft.arguments = typed_result();
    draft.text = output_->is_string() ? output_->get<std::string>() : output_.text();
  }
  if (rulebook_.policy().has_answer_check) {
    out_.ask(CallHook{.hook = Hook::check_answer, .turn = turn_});
    return;
  }
  end({.status = status_of(turn_.forks),
       .text = draft.text.empty() ? draft.arguments.text() : draft.text,
       .output = output_});
}

void MainAgent::fall_back() {
  if (!has_request_) add_request({});
  if (is_cancelled_) return end({TurnStatus::failed});
  if (ends_with_forks_) return end_with_forks();
  if (rulebook_.policy().has_fallback) {
    out_.ask(CallHook{.hook = Hook::fallback, .turn = turn_});
    return;
  }
  std::string found =
      cause_ && (is_limit(*cause_) || was_silent_) ? findings_as_text(turn_.forks) : "";
  if (found.empty()) return end({TurnStatus::failed});
  out_.emit({.kind = Progress::Kind::notice, .text = cause_->message});
  end({TurnStatus::partial, std::move(found)});
}

void MainAgent::end_with_forks() {
  const bool has_any =
      std::ranges::any_of(turn_.forks, [](const Fork& fork) { return !fork.finding.error; });
  if (!has_any) return end({TurnStatus::failed});
  const std::string found = findings_as_text(turn_.forks);
  end({status_of(turn_.forks), found.empty() ? "No executor has a result." : found});
}

void MainAgent::end(Answer answer) {
  std::optional<Error> error;
  if (answer.status == TurnStatus::failed) {
    error = cause_ ? cause_ : first_error(turn_.forks);
    if (!error) error = {ErrorCode::limit, "the turn ended without an answer"};
  } else if (shortfalls_.lost_work && answer.status != TurnStatus::needs_input) {
    answer.status = TurnStatus::partial;
  }
  if (rulebook_.has_documents() && !error && !ends_with_forks_) {
    const std::string notice =
        citable_.hold_to(answer, turn_, asks(), rulebook_.policy().context->no_basis);
    if (!notice.empty()) out_.emit({.kind = Progress::Kind::notice, .text = notice});
  }
  Message shown{.content = answer.text, .opaque = turn_.draft ? reasoning_ : ""};
  if (error && shown.content.empty()) {
    shown.content = fmt::format("(No answer was given: {}.)", to_string(error->code));
  }
  session_.forks.clear();
  session_.citable = {};
  session_.token_scale = window_.token_scale();
  if (asks() && !error) {
    answer.status = TurnStatus::needs_input;
    last_word_->arguments = dump_json({{"question", std::exchange(shown.content, "")}});
    shown.calls = {*last_word_};
    session_.forks = turn_.forks;
    session_.citable = citable_.value();
  }
  // A pin on what does not fit would fail every later turn too.
  if (is_pinned_ && error && error->code == ErrorCode::context_too_long) {
    turn_.history = prompts::unpinned(turn_.history);
    ++rewrites_;
  }
  session_.epoch += rewrites_;
  session_.history = turn_.history.with(std::move(shown));
  session_.state = turn_.state;
  if (!answer.items->empty()) session_.shown_items = answer.items;
  finish(EndTurn{std::move(answer), std::move(error), std::move(turn_.forks), session_,
                 std::move(shortfalls_.limits)});
}

}  // namespace tine
