#include "actors/machines/call_runner.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>

#include <fmt/format.h>

#include "actors/machines/results.hpp"
#include "protocols/json.hpp"
#include "protocols/parts.hpp"
#include "protocols/text.hpp"

namespace tine {
namespace {

// A history keeps every call, so what a model can put into one to no purpose is bounded.
constexpr std::size_t longest_name = 256;
constexpr std::size_t longest_refused_arguments = 4096;

/// Some servers give no ids or repeat them, and then refuse a history with such ids.
void make_ids_unique(std::vector<ToolCall>& calls, const History& history) {
  std::set<std::string_view> used;
  for (const Message* message : history.messages()) {
    for (const ToolCall& call : message->calls) used.insert(call.id);
  }
  for (ToolCall& call : calls) {
    for (std::size_t n = used.size(); call.id.empty() || used.contains(call.id); ++n) {
      call.id = fmt::format("call{:05}", n);
    }
    used.insert(call.id);
  }
}

void insist(bool holds, const char* otherwise) {
  if (!holds) throw std::logic_error(otherwise);
}

std::string key_of(const AdmittedCall& call) {
  return call.tool->name + call.arguments.text();
}

/// A result that is kept for a repeat holds no text that its part, which the history shares, has.
Message folded(const Message& result) {
  if (result.parts.size() != 1 || result.parts.front().value.text() != result.content)
    return result;
  return {
      .role = result.role, .call_id = result.call_id, .tool = result.tool, .parts = result.parts};
}

Message unfolded(Message result) {
  if (result.content.empty()) render(result);
  return result;
}

}  // namespace

void CallRunner::begin(History history, Message reply, bool is_models, Outbox& out) {
  insist(reply_ == nullptr, "the last reply's calls are still under way");
  // One refusal speaks for all the calls that are too many.
  reply.calls.resize(
      std::min<std::size_t>(reply.calls.size(), rulebook_.limits().calls_per_reply + 1U));
  make_ids_unique(reply.calls, history);
  std::vector<Slot> calls;
  for (ToolCall& call : std::exchange(reply.calls, {})) calls.push_back({.call = std::move(call)});
  reply_ = std::make_unique<Reply>(std::move(reply), is_models, std::move(calls));
  reply_->outcome.history = std::move(history);
  for (std::size_t position = 0; Slot& slot : slots()) admit(slot, position++, out);
  start_waiting(out);
}

void CallRunner::begin_fork(History history, const std::vector<Json>& demands, Outbox& out) {
  static const ToolPolicy dispatch{std::string(dispatch_tool), ToolKind::dispatch};
  const Value arguments(Json{{"demands", demands}});
  std::vector<ToolCall> calls{{.name = dispatch.name, .arguments = arguments.text()}};
  make_ids_unique(calls, history);
  reply_ = std::make_unique<Reply>(Message(), false);
  reply_->slots.push_back({std::move(calls.front()), AdmittedCall{&dispatch, arguments}});
  reply_->outcome.history = std::move(history);
  start_waiting(out);
}

void CallRunner::admit(Slot& slot, std::size_t position, Outbox& out) {
  slot.call.name.resize(clip(slot.call.name, longest_name).size());
  auto verdict = gate_.admit(slot.call);
  if (const int limit = rulebook_.limits().calls_per_reply;
      std::cmp_greater_equal(position, limit)) {
    return refuse(
        slot,
        {ErrorCode::limit,
         fmt::format("A reply may make {} calls. This and any later ones did not run.", limit)},
        "calls_per_reply");
  }
  if (const auto* error = std::get_if<Error>(&verdict)) return turn_down(slot, *error);
  slot.admitted = std::get<AdmittedCall>(std::move(verdict));
  validate(slot, out);
}

void CallRunner::validate(Slot& slot, Outbox& out) {
  if (!slot.admitted.tool->is_validated) return;
  slot.state = State::validating;
  slot.validation = out.ask(CallHook{
      .hook = Hook::validate, .name = slot.call.name, .arguments = slot.admitted.arguments});
}

bool CallRunner::take_validation(const HookReturned& event, Outbox& out) {
  const auto slot = std::ranges::find(slots(), event.id, &Slot::validation);
  if (slot == slots().end()) return false;
  slot->state = State::waiting;
  if (event.error) {
    const bool reports = slot->admitted.tool->kind == ToolKind::reporting;
    turn_down(*slot, {reports ? ErrorCode::invalid_result : ErrorCode::bad_input,
                      event.error->message + " Correct it and call again."});
  }
  start_waiting(out);
  return true;
}

void CallRunner::turn_down(Slot& slot, const Error& error) {
  if (error.code == ErrorCode::invalid_result || error.code == ErrorCode::rejected)
    reply_->outcome.rejection = error;
  if (slot.call.name != dispatch_tool) return refuse(slot, error);
  refuse(slot, error, error.code == ErrorCode::refused ? "depth" : "demand_schema");
}

void CallRunner::start_waiting(Outbox& out) {
  if (std::ranges::count(slots(), State::validating, &Slot::state) > 0) return;
  while (first(ToolKind::planning, State::running) == nullptr) {
    Slot* plan = first(ToolKind::planning, State::waiting);
    if (plan == nullptr) break;
    start(*plan, out);
  }
  if (first(ToolKind::planning, State::running) != nullptr) return;
  if (rulebook_.policy().tells_first) hold_back_after_refusal();
  ask_for_approvals(out);
  bool is_busy = false;
  for (Slot& slot : slots()) {
    if (slot.state == State::done) continue;
    const bool writes = rulebook_.has_side_effects(*slot.admitted.tool);
    if (writes && is_busy) return;
    if (slot.state == State::waiting) start(slot, out);
    if (slot.state == State::done) continue;
    if (writes) return;
    is_busy = true;
  }
}

void CallRunner::ask_for_approvals(Outbox& out) {
  for (Slot& slot : slots()) {
    if (slot.state != State::waiting || !slot.admitted.tool->needs_approval || slot.approval)
      continue;

    slot.state = State::asking;
    slot.approval = out.ask(AskApproval{.name = slot.call.name,
                                        .arguments = slot.admitted.arguments,
                                        .scope = scope_,
                                        .history = reply_->outcome.history});
  }
}

void CallRunner::take_decision(const Decided& event, Outbox& out) {
  const auto asked = std::ranges::find(slots(), event.id, &Slot::approval);
  insist(asked != slots().end(), "no call waits for this decision");
  Slot& slot = *asked;
  if (event.approved) {
    slot.state = State::waiting;
    slot.was_edited = !event.arguments->is_null();
    if (slot.was_edited) {
      slot.admitted.arguments = event.arguments;
      validate(slot, out);
    }
  } else {
    std::string denial = "The user did not approve this call. Do not try it again.";
    if (!event.reason.empty()) denial += " The reason given: " + event.reason;
    refuse(slot, event.error.value_or(Error{ErrorCode::refused, denial}));
  }
  start_waiting(out);
}

/// Once for each refusal, so that a model that insists still gets its search.
void CallRunner::hold_back_after_refusal() {
  bool is_news = false;
  for (const Slot& slot : slots()) {
    const ToolPolicy* tool = rulebook_.find_tool(slot.call.name);
    if (tool == nullptr || tool->kind != ToolKind::planning) continue;
    const Json& refusal = slot.result.is_error
                              ? member(member(*data_of(slot.result), "error"), "code")
                              : member(*data_of(slot.result), refused_member);
    is_news = (!refusal.is_null() && told_refusals_.insert(dump_json(refusal)).second) || is_news;
  }
  for (Slot& slot : slots()) {
    if (is_news && slot.state == State::waiting)
      refuse(slot,
             {ErrorCode::refused, "Not run: a change was refused. Read why, then call again."});
  }
}

void CallRunner::start(Slot& slot, Outbox& out) {
  slot.state = State::done;
  const ToolPolicy& tool = *slot.admitted.tool;
  if (tool.is_last_word()) return add_draft(slot);
  if (tool.kind != ToolKind::dispatch) return start_tool(slot, out);
  add_demands(slot);
  // Several dispatch calls in one reply are one round: the model plainly meant them all.
  if (reply_->dispatch != nullptr && first(ToolKind::dispatch, State::waiting) == nullptr)
    slot.state = State::running;
}

void CallRunner::start_tool(Slot& slot, Outbox& out) {
  const ToolPolicy& tool = *slot.admitted.tool;
  RunTool call{.name = tool.name,
               .call_id = slot.call.id,
               .arguments = slot.admitted.arguments,
               .scope = scope_,
               .history = reply_->outcome.history,
               .approval = slot.approval};
  const bool is_reusable = tool.read_only && !rulebook_.has_side_effects(tool) && !tool.polled &&
                           rulebook_.limits().reuse_repeated_calls;
  for (const Slot& twin : slots()) {
    if (!is_reusable || twin.state != State::running ||
        key_of(twin.admitted) != key_of(slot.admitted))
      continue;
    slot.state = State::running;
    slot.run = twin.run;
    return;
  }
  if (tool.kind == ToolKind::planning) reads_.clear();  // Tools read the state too.
  if (const auto earlier = reads_.find(key_of(slot.admitted));
      is_reusable && earlier != reads_.end()) {
    call.repeats = {earlier->second.run, unfolded(earlier->second.result)};
    reply_->outcome.repeated = tool.name;
  } else if (const auto error = reply_->is_models ? gate_.count(tool) : std::nullopt) {
    return refuse(slot, *error, "executor_searches");
  }
  slot.state = State::running;
  has_written_ = has_written_ || rulebook_.has_side_effects(tool);
  slot.run = out.ask(std::move(call));
}

void CallRunner::add_demands(Slot& slot) {
  const Json& demands = member(*slot.admitted.arguments, "demands");
  if (const int limit = rulebook_.limits().demands;
      reply_->is_models && std::cmp_greater(reply_->demands.size() + demands.size(), limit)) {
    return refuse(
        slot,
        {ErrorCode::limit, fmt::format("A dispatch takes at most {} demands; send fewer.", limit)},
        "demands");
  }
  if (reply_->dispatch == nullptr) {
    if (const auto error = gate_.count(*slot.admitted.tool))
      return refuse(slot, *error, "fork_rounds");
    reply_->dispatch = &slot;
    has_written_ = has_written_ || rulebook_.has_side_effects(*slot.admitted.tool);
  }
  for (const Json& demand : demands) reply_->demands.push_back(with_state(demand));
  slot.result = tool_message(slot.call.id, slot.call.name,
                             dump_json({{"results_in", reply_->dispatch->call.id}}));
}

Value CallRunner::with_state(Json demand) const {
  if (demand.is_object()) demand.erase(rulebook_.policy().state_name);
  if (demand.is_object() && !scope_.state->is_null())
    demand[rulebook_.policy().state_name] = *scope_.state;
  return Value(std::move(demand));
}

void CallRunner::add_draft(Slot& slot) {
  if (reply_->last_word != nullptr)
    return refuse(slot, {ErrorCode::refused, "A turn has one answer."});
  reply_->last_word = &slot;
}

std::vector<Value> CallRunner::take_demands() {
  if (first(ToolKind::dispatch, State::running) == nullptr) return {};
  return std::exchange(reply_->demands, {});
}

/// Servers refuse a call with no result, so each open one gets a stand-in, the same for all forks.
History CallRunner::history_for_forks() const {
  Message reply = reply_->message;
  for (const Slot& slot : slots()) reply.calls.push_back(slot.call);
  History history = reply_->outcome.history.with(std::move(reply));
  for (const Slot& slot : slots()) {
    const bool is_open =
        slot.result.content.empty() || (slot.call.name == dispatch_tool && !slot.result.is_error);
    history =
        history.with(is_open ? tool_message(slot.call.id, slot.call.name, R"({"status":"running"})")
                             : slot.result);
  }
  return history;
}

void CallRunner::finish_dispatch(Outbox& out) {
  Slot& slot = *first(ToolKind::dispatch, State::running);
  slot.state = State::done;
  gate_.credit(*slot.admitted.tool);
  start_waiting(out);
}

void CallRunner::finish_tool(const ToolFinished& event, Outbox& out) {
  for (Slot& slot : slots()) {
    if (slot.state != State::running || slot.run != event.id) continue;
    slot.state = State::done;
    slot.result = with_hidden(event.result, rulebook_.policy().hidden_members);
    slot.result.call_id = slot.call.id;
    if (slot.was_edited) {
      slot.result = with_note(std::move(slot.result),
                              "Whoever approved this call replaced its arguments with: " +
                                  slot.admitted.arguments.text());
    }
    if (event.result.is_error) continue;
    gate_.credit(*slot.admitted.tool);
    if (slot.admitted.tool->read_only)
      reads_[key_of(slot.admitted)] = {event.id, folded(event.result)};
    if (!event.state) continue;
    scope_.state = *event.state;
    for (const Json& task : member(*slot.admitted.arguments, "tasks")) {
      if (task.is_string()) tasks_.push_back(task);
    }
  }
  start_waiting(out);
}

bool CallRunner::abort(const Error& reason, bool spares_writes, Outbox& out) {
  if (!reply_) return false;
  bool has_cut = false;
  const bool has_unsent_demands = !std::exchange(reply_->demands, {}).empty();
  if (has_unsent_demands) reply_->dispatch = nullptr;
  for (Slot& slot : slots()) {
    const bool forks = slot.call.name == dispatch_tool;
    if (slot.state == State::done && !(forks && has_unsent_demands)) continue;
    Error told = reason;
    if (slot.state == State::validating) out.settle(*slot.validation);
    if (slot.state == State::asking) out.settle(*slot.approval);
    if (slot.state == State::running) {
      if (forks || (spares_writes && !slot.admitted.tool->read_only)) continue;
      out.settle(*slot.run);
      if (rulebook_.has_side_effects(*slot.admitted.tool)) {
        reply_->outcome.cut_write = slot.call.name;
        told.message += unknown_effect(slot.call.name);
      }
    }
    refuse(slot, told);
    has_cut = true;
  }
  return has_cut;
}

bool CallRunner::done() const {
  return std::ranges::all_of(slots(), [](const Slot& slot) { return slot.state == State::done; });
}

CallsDone CallRunner::take() {
  insist(reply_ != nullptr, "no calls are under way");
  if (reply_->last_word != nullptr && reply_->dispatch != nullptr) {
    refuse(*std::exchange(reply_->last_word, nullptr),
           {ErrorCode::refused, "Answer after reading the dispatch's results."});
  }
  CallsDone done = std::move(reply_->outcome);
  OpenResults results;
  for (Slot& slot : slots()) {
    if (&slot == reply_->dispatch) results.dispatch_slot = results.messages.size();
    if (&slot != reply_->last_word) {
      results.messages.push_back(std::move(slot.result));
      reply_->message.calls.push_back(std::move(slot.call));
      continue;
    }
    // A draft stays out of the history, which gets the answer as it was shown.
    const auto& [tool, arguments] = slot.admitted;
    const bool asks = tool->kind == ToolKind::asking;
    done.draft = Draft{text_member(*arguments, asks ? "question" : "text"), tool->name, arguments};
    done.last_word = slot.call;
  }
  if (!results.messages.empty()) done.history = done.history.with(std::move(reply_->message));
  if (reply_->dispatch != nullptr) {
    done.open = std::move(results);
  } else {
    for (Message& result : results.messages) {
      done.history = done.history.with(std::move(result));
      share_with_reads(done.history.back());
    }
  }
  reply_.reset();
  return done;
}

/// So that a result that is kept for a repeat is no second copy of the history's.
void CallRunner::share_with_reads(const Message& stored) {
  for (auto& [key, read] : reads_) {
    Message& kept = read.result;
    if (kept.content.empty() && kept.call_id == stored.call_id && kept.parts.size() == 1 &&
        kept.parts.front().value.text() == stored.parts.front().value.text())
      kept.parts.front().value = stored.parts.front().value;
  }
}

CallRunner::Slot* CallRunner::first(ToolKind kind, State state) {
  const auto found = std::ranges::find_if(slots(), [&](const Slot& slot) {
    return slot.state == state && slot.admitted.tool->kind == kind;
  });
  return found == slots().end() ? nullptr : &*found;
}

void CallRunner::refuse(Slot& slot, const Error& error, std::string_view limit) {
  if (!slot.run && slot.call.arguments.size() > longest_refused_arguments)
    slot.call.arguments = dump_json({{"truncated", true}, {"bytes", slot.call.arguments.size()}});
  slot.state = State::done;
  slot.result = error_result(slot.call.id, slot.call.name, error);
  if (limit.empty()) return;
  reply_->outcome.limits.push_back(
      {std::string(limit),
       fmt::format("{} was refused: {}", one_line(slot.call.name), error.message)});
  // An agent that may not fork does the work itself.
  if (slot.call.name == dispatch_tool && limit != "depth")
    reply_->outcome.has_refused_dispatch = true;
}

}  // namespace tine
