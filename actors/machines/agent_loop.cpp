#include "actors/machines/agent_loop.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "actors/machines/results.hpp"
#include "actors/machines/shaped_reply.hpp"
#include "prompts/eviction.hpp"
#include "prompts/small_talk.hpp"
#include "protocols/dialogue.hpp"
#include "protocols/findings.hpp"
#include "protocols/limits.hpp"
#include "protocols/parts.hpp"
#include "protocols/text.hpp"

namespace tine {
namespace {

std::string_view unread_dispatch(History history) {
  while (history.back().role == Role::tool && history.back().tool != dispatch_tool)
    history = history.without_last();
  return history.back().role == Role::tool ? std::string_view(history.back().content) : "";
}

}  // namespace

AgentLoop::AgentLoop(AgentId id, const Rulebook& rulebook)
    : Agent(std::move(id), rulebook),
      calls_(rulebook, this->id().depth()),
      window_(rulebook, is_main() ? Window::Owner::main_agent : Window::Owner::executor) {}

// -- Asking --------------------------------------------------------------------------------------

void AgentLoop::ask() {
  if (steps_ < most_steps()) return send(begin_step());
  reach(step_limit(), true);
  give_up(Error{ErrorCode::limit, step_limit().message});
}

std::string AgentLoop::begin_step() {
  if (++steps_ == most_steps() && !warning_) {
    warning_ = LimitReached{step_limit().limit, fmt::format("step {0} of {0} is the last", steps_)};
  }
  return take_warning();
}

std::string AgentLoop::take_warning() {
  std::string note;
  if (warning_ && calls_.gate().has_result() && !calls_.gate().owed()) {
    note = fmt::format("Conclude now from what you have, and say what is missing: {}.",
                       warning_->message);
    reach(*std::exchange(warning_, std::nullopt), false);
    must_conclude_ = true;
  }
  shape_ = calls_.gate().shape(must_conclude_);
  // A small model calls what it is offered, again and again.
  if (shape_.tools && shape_.tools->size() > 1)
    std::erase(*shape_.tools, std::exchange(repeated_, ""));
  if (shape_.tools && shape_.tools->size() > 1 && !prompts::has_evicted(turn_.history))
    std::erase(*shape_.tools, fetch_tool);
  // A form for planning would make a small model search for "thanks".
  if (is_main() && !shape_.form->is_null() && prompts::is_small_talk(turn_.request))
    shape_.form = {};
  return note;
}

void AgentLoop::send(const std::string& note) {
  phase_ = Phase::asking;
  History& history = turn_.history;
  if (!note.empty() && history.back().role == Role::tool) {
    Message noted = with_note(history.back(), note);
    if (noted.tool != dispatch_tool ||
        std::ssize(noted.content) <= rulebook_.limits().dispatch_result_bytes)
      history = history.without_last().with(std::move(noted));
  }
  auto next = window_.next_call(history);
  if (const auto* error = std::get_if<Error>(&next)) return take_failure(*error);
  auto& call = std::get<CallModel>(next);
  if (call.rewrite) {
    ++rewrites_;
    if (unread_dispatch(history) != unread_dispatch(call.history))
      reach(unshown("window_tokens"), true);
    history = call.history;
    turn_.turn_start = last_request_at(history);
  }
  if (!call.turns_to_compact) {
    if (!call.rewrite) call.rewrite = unsent_rewrite_;
    unsent_rewrite_.reset();
    call.stream_text = may_stream();
    call.passages = citable_.numbers();
    call.shape = shape_;
    call.can_conclude =
        !must_conclude_ && retries_ == 0 && calls_.gate().has_result() && !calls_.gate().owed();
  }
  could_conclude_ = call.can_conclude;
  out_.ask(std::move(call));
}

/// Not what code has yet to check or to read.
bool AgentLoop::may_stream() const {
  return is_main() && !rulebook_.policy().has_answer_check && !rulebook_.has_documents() &&
         shape_.form->is_null() && (!shape_.tools || shape_.tools->empty());
}

void AgentLoop::on(const ModelFinished& event) {
  const std::optional<Error>& error = event.outcome.error;
  if (window_.take(event.outcome)) return send("");
  if (!error) return take_reply(event.outcome.reply.value());
  if (error->code != ErrorCode::budget || !could_conclude_) return take_failure(*error);
  warning_ = LimitReached{"budget", "the turn's budget is nearly spent"};
  send(take_warning());
}

void AgentLoop::take_failure(const Error& error) {
  if (error.code == ErrorCode::budget) reach({"budget", error.message}, true);
  if (error.code == ErrorCode::context_too_long) reach({"window_tokens", error.message}, true);
  give_up(error);
}

void AgentLoop::take_reply(Message reply) {
  if (reply.calls.empty() && !shape_.empty() && !trim(reply.content).empty()) {
    auto read = read_shaped(reply, rulebook_, id().depth(), shape_);
    if (const auto* fault = std::get_if<Error>(&read))
      return send_back(std::move(reply), calls_.gate().owed().value_or(*fault));
    reply = std::get<Message>(std::move(read));
  }
  reasoning_ = reply.opaque;
  if (reply.calls.empty()) {
    if (trim(reply.content).empty())
      return send_back(std::move(reply), {ErrorCode::bad_reply, "the model's reply was empty"});
    if (const auto debt = calls_.gate().owed()) return send_back(std::move(reply), *debt);
    return take_draft({.text = std::move(reply.content)}, std::nullopt);
  }
  // Nobody would read the results of an executor's last calls, so they do not run.
  if (!is_main() && steps_ >= most_steps()) {
    std::erase_if(reply.calls, [this](const ToolCall& call) {
      const ToolPolicy* tool = rulebook_.find_tool(call.name);
      return tool == nullptr || tool->kind != ToolKind::reporting;
    });
    if (reply.calls.empty()) return ask();
  }
  run_calls(std::move(reply), true);
}

void AgentLoop::take_draft(Draft draft, std::optional<ToolCall> call) {
  phase_ = Phase::checking;
  last_word_ = std::move(call);
  turn_.draft = std::move(draft);
  shortfalls_.lost_work = shortfalls_.lost_work || has_refused_dispatch_;
  conclude();
}

void AgentLoop::take_rejection(const Error& reason) {
  if (!rulebook_.policy().tells_first || std::exchange(was_rejected_, true) || is_time_short_ ||
      steps_ >= most_steps())
    return give_up(reason);
  Message reply{.is_error = true, .opaque = std::exchange(reasoning_, "")};
  Message told = user_message({note_part(reason.message)});
  told.is_error = true;
  if (const auto call = std::exchange(last_word_, std::nullopt)) {
    reply.calls = {*call};
    told = error_result(call->id, call->name, reason);
  } else {
    reply.content = turn_.draft->text;
  }
  turn_.history = turn_.history.with(std::move(reply)).with(std::move(told));
  ask();
}

void AgentLoop::send_back(Message reply, const Error& reason) {
  if (!may_retry(reason)) return;
  const bool is_empty = reason.code == ErrorCode::bad_reply;
  if (is_empty && retries_ == 1) {
    // Mostly an accident, so the same request goes out again.
    begin_step();
    return send("");
  }
  reply.is_error = true;
  if (is_empty) reply = {.content = "(no reply)", .is_error = true};
  std::vector<Part> parts;
  // An executor's last user message always holds its demand.
  if (!is_main()) parts.push_back(turn_.history.messages(turn_.turn_start).front()->parts.front());
  parts.push_back(note_part(is_empty ? "Your reply was empty. Reply again." : reason.message));
  Message note = user_message(std::move(parts));
  note.is_error = true;
  turn_.history = turn_.history.with(std::move(reply)).with(std::move(note));
  ask();
}

/// If not, it gives up.
bool AgentLoop::may_retry(const Error& reason) {
  if (retries_++ < rulebook_.limits().reply_retries && steps_ < most_steps()) return true;
  was_silent_ = reason.code == ErrorCode::bad_reply;
  give_up(reason);
  return false;
}

Value AgentLoop::typed_result() const {
  const Draft& draft = *turn_.draft;
  return rulebook_.find_tool(draft.tool)->wraps ? Value(draft.arguments->at(wrapped_member))
                                                : draft.arguments;
}

// -- Working -------------------------------------------------------------------------------------

void AgentLoop::run_calls(Message reply, bool is_models) {
  phase_ = Phase::working;
  calls_.begin(turn_.history, std::move(reply), is_models, out_);
  go_on_working();
}

void AgentLoop::on(const ToolFinished& event) {
  if (rulebook_.has_documents()) citable_.note(event.result);
  calls_.finish_tool(event, out_);
  go_on_working();
}

void AgentLoop::on(const Decided& event) {
  calls_.take_decision(event, out_);
  go_on_working();
}

void AgentLoop::go_on_working() {
  tool_forks_.go_on(out_);
  if (std::vector<Value> demands = calls_.take_demands(); !demands.empty())
    start_fork(std::move(demands));
  if (calls_.done() && tool_forks_.empty()) take_calls(calls_.take());
}

void AgentLoop::take_calls(CallsDone done) {
  // Its reasoning goes back once: with its other calls if it made any, else with the answer.
  if (done.history.size() > turn_.history.size()) reasoning_.clear();
  turn_.history = std::move(done.history);
  turn_.state = calls_.scope().state;
  turn_.tasks = calls_.tasks();
  repeated_ = std::move(done.repeated);
  for (LimitReached& limit : done.limits) reach(std::move(limit), false);
  has_refused_dispatch_ = has_refused_dispatch_ || done.has_refused_dispatch;
  if (cause_ && !done.cut_write.empty()) cause_->message += unknown_effect(done.cut_write);
  if (done.open) return start_merge(std::move(*done.open));
  if (cause_) return give_up(cause_);
  if (done.draft) return take_draft(std::move(*done.draft), std::move(done.last_word));
  if (!done.rejection || may_retry(*done.rejection)) ask();
}

// -- Limits and stops ----------------------------------------------------------------------------

int AgentLoop::most_steps() const {
  return is_main() ? rulebook_.limits().turn_steps : rulebook_.limits().executor_steps;
}

double AgentLoop::most_seconds() const {
  return is_main() ? rulebook_.limits().turn_timeout_s : rulebook_.limits().executor_timeout_s;
}

LimitReached AgentLoop::step_limit() const {
  return {is_main() ? "turn_steps" : "executor_steps",
          fmt::format("no {} within {} steps", is_main() ? "answer" : "result", most_steps())};
}

LimitReached AgentLoop::time_limit() const {
  if (is_main())
    return {"turn_timeout_s", fmt::format("the turn took more than {} s", most_seconds())};
  return {"executor_timeout_s", fmt::format("no result within {} s", most_seconds())};
}

/// The last tenth of the time is kept for concluding.
void AgentLoop::start_timer() {
  const std::int64_t whole = to_duration(most_seconds()).count();
  const std::int64_t last = whole / 10;
  out_.ask(is_time_short_ ? SetTimer{.after_ms = last}
                          : SetTimer{.after_ms = whole - last, .then_ms = last});
}

void AgentLoop::on(const TimerFired& event) {
  if (take_deadline(event)) return;
  if (cause_ || phase_ >= Phase::checking) {
    // No timer is left, so an answer that is rejected must not go back to the model.
    is_time_short_ = true;
    return;
  }
  if (std::exchange(is_time_short_, true)) {
    reach(time_limit(), true);
    return interrupt({ErrorCode::timed_out, time_limit().message});
  }
  start_timer();
  warning_ =
      LimitReached{time_limit().limit, fmt::format("the {} s are nearly over", most_seconds())};
  // With nothing to conclude from, its calls are its only chance.
  if (phase_ != Phase::working || !(fork_ || calls_.gate().has_result())) return;
  const Error reason{ErrorCode::timed_out, warning_->message};
  const bool cuts_calls = calls_.abort(reason, true, out_);
  if (cuts_calls || (fork_ && !fork_->joined())) reach(*warning_, true);
  stop_working(reason);
}

void AgentLoop::on(const Stop& event) {
  // What is being checked is finished work, which a parent that is short of time still wants.
  if (is_limit(event.reason) && (cause_ || phase_ >= Phase::checking)) return;
  interrupt(event.reason);
}

void AgentLoop::interrupt(Error reason) {
  out_.abandon_all();
  is_cancelled_ = !is_limit(reason);
  cause_ = std::move(reason);
  if (phase_ != Phase::working && phase_ != Phase::merging) return give_up(cause_);
  if (phase_ == Phase::merging) return fork_->stop(*cause_, out_);
  calls_.abort(*cause_, false, out_);
  stop_working(*cause_);
}

void AgentLoop::give_up(std::optional<Error> cause) {
  cause_ = std::move(cause);
  phase_ = Phase::falling_back;
  last_word_.reset();
  fall_back();
}

void AgentLoop::reach(LimitReached limit, bool loses_work) {
  shortfalls_.lost_work = shortfalls_.lost_work || loses_work;
  if (note(limit, loses_work))
    out_.emit({.kind = Progress::Kind::limit, .text = std::move(limit.message)});
}

bool AgentLoop::note(const LimitReached& limit, bool replaces) {
  std::vector<LimitReached>& limits = shortfalls_.limits;
  const auto known = std::ranges::find(limits, limit.limit, &LimitReached::limit);
  if (known != limits.end())
    return replaces && std::exchange(known->message, limit.message) != limit.message;
  limits.push_back(limit);
  return true;
}

}  // namespace tine
