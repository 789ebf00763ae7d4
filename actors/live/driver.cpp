#include "actors/live/driver.hpp"

#include "actors/live/application_calls.hpp"
#include "llm/request.hpp"
#include "prompts/budget.hpp"
#include "prompts/citable_material.hpp"
#include "protocols/errors.hpp"

namespace tine::live {
namespace {

std::int64_t steady_ms() {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
}

}  // namespace

Driver::Driver(std::shared_ptr<LiveTurn> turn, std::unique_ptr<Agent> agent, ActorLinks links)
    : turn_(std::move(turn)), agent_(std::move(agent)), links_(std::move(links)) {}

Driver::~Driver() {
  placement_.reset();
}

void Driver::resume(replay::Suspended& suspended) {
  if (turn_->is_halted()) return;
  for (const auto& child : suspended.children) children_.resume(child);
  for (Event& event : suspended.undelivered) links_.self(std::move(event));
  for (Effect& effect : suspended.unanswered) {
    if (auto unknown = turn_->is_only_ending() ? std::nullopt
                                               : unknown_outcome(services().application, effect)) {
      links_.self(std::move(*unknown));
    } else {
      was_held_ = was_held_ || std::holds_alternative<CallModel>(effect);
      carry_out(std::move(effect));
    }
  }
}

void Driver::deliver(const Event& event) {
  if (turn_->is_halted()) return;
  std::visit(
      [this](const auto& report) {
        if constexpr (requires { report.child; }) children_.forget(report.child);
      },
      event);
  std::vector<Effect> effects = agent_->step(event);
  turn_->record(*agent_, event, effects);
  if (watch_) watch_->see(event);
  if (approvals_) forget_settled_approvals();
  if (const auto* start = std::get_if<ExecutorStarted>(&event)) {
    placement_ = remote::Placement::begin(*this, *turn_, agent_->id());
    races_ = start->races.has_value();
    if (start->quorum) {
      guard_.watch_pace(agent_->id(), *start->quorum, steady_ms());
      watch_for_lag();
    }
  }
  for (Effect& effect : effects) carry_out(std::move(effect));
  if (fork_calls_) fork_calls_->keep_only([this](EffectId run) { return agent_->awaits(run); });
  turn_->suspend_if_still();
}

void Driver::carry_out(Effect effect) {
  if (turn_->is_only_ending() && id_of(effect)) return;  // Its stop is on the way.
  if (watch_) watch_->see(effect);
  std::visit([this](auto& alternative) { this->perform(std::move(alternative)); }, effect);
}

void Driver::perform(CallModel effect) {
  call_ = std::move(effect);
  turn_->after_write(while_alive([this, id = call_.id] {
    if (id == call_.id) start(call_);
  }));
}

void Driver::perform(RunTool effect) {
  if (const Rulebook* today = services().todays_rulebook) {
    if (const auto refusal = outdated(effect, agent_->id().depth(), services().rulebook, *today))
      return links_.self(failed(effect, *refusal));
  }
  if (auto earlier = guard_.begin_tool(effect)) return links_.self(std::move(*earlier));
  const Tool& tool = *find_tool(services().application, effect.name);
  turn_->emit({.kind = Progress::Kind::tool_called,
               .agent = agent_->id().text(),
               .text = tool.name,
               .arguments = effect.arguments,
               .call = effect.call_id});
  if (watch_) watch_->see_run(effect);
  auto run = while_alive([this, effect = Effect(std::move(effect))] { start(effect); });
  if (tool.read_only || tool.plan) return turn_->after_write(std::move(run));
  turn_->after_sync(std::move(run));
}

void Driver::perform(AskApproval effect) {
  if (auto decided = turn_->decision_on(agent_->id(), effect.id))
    return links_.self(std::move(*decided));
  if (!approvals_)
    approvals_ = std::make_unique<Approvals>(services(), turn_->defers_approvals(),
                                             std::bind_front(&Driver::take_answer, this));
  undecided_.push_back(effect.id);
  wait_in_queue(true);
  turn_->after_write(while_alive([this, effect = std::move(effect)] {
    if (!agent_->awaits(effect.id)) return;
    const RunTool call{.id = effect.id, .scope = effect.scope, .history = effect.history};
    ToolContext context =
        context_for(turn_->request(), agent_->id(), call, services().rulebook.limits());
    context.deadline = deadline();
    approvals_->ask(effect, std::move(context));
  }));
}

void Driver::take_answer(const AskApproval& question, std::optional<Decided> decision) {
  if (decision) return links_.self(std::move(*decision));
  turn_->defer(agent_->id(), question);
}

void Driver::forget_settled_approvals() {
  approvals_->keep_up_with(*agent_);
  const auto is_settled = [this](EffectId id) { return !agent_->awaits(id); };
  for (auto count = std::erase_if(undecided_, is_settled); count > 0; --count) wait_in_queue(false);
}

void Driver::perform(CallHook effect) {
  if (effect.hook == Hook::brief) return start(Effect(std::move(effect)));
  if (effect.hook != Hook::step) return runner_.run(effect);
  // Below the main agent, no machine knows these.
  effect.turn.request = turn_->request().text;
  effect.turn.user = turn_->request().user;
  turn_->after_write(while_alive([this, effect = std::move(effect)] { runner_.run(effect); }));
}

void Driver::perform(UseStore effect) {
  const auto use = [&services = services(), user = turn_->request().user,
                    effect = std::move(effect)]() -> Event {
    try {
      return StoreReplied{effect.id, Value(services.use_store(user, effect))};
    } catch (...) {
      return StoreReplied{.id = effect.id,
                          .error = to_error(std::current_exception(), ErrorCode::storage)};
    }
  };
  // Held, so that a run that is stopped still outlasts its transaction.
  turn_->after_write(
      while_alive([this, use] { turn_->on_disk_thread(runner_.off_loop(use), [] {}); }));
}

void Driver::perform(const SetTimer& effect) {
  if (effect.round) {
    deadlines_[*effect.round] =
        services().loop.after(std::chrono::milliseconds(effect.after_ms), [this, id = effect.id] {
          if (agent_->awaits(id)) links_.self(TimerFired{id});
        });
    return;
  }
  // A job's rows have their own time limits, and may wait for days.
  if (turn_->has_rows() && agent_->id().depth() == 0) return;
  guard_.set_timer(effect, steady_ms());
  arm_timer();
}

void Driver::perform(Spawn effect) {
  if (auto refusal = turn_->is_row(effect.child) ? std::nullopt : guard_.begin_child(effect.child))
    return links_.self(ChildCrashed{effect.child, std::move(*refusal)});
  children_.start(std::move(effect));
}

void Driver::perform(StopChild effect) {
  children_.stop(std::move(effect));
}

void Driver::perform(GiveForks effect) {
  // After a resume, a fork may join before its tool has asked for it again.
  if (fork_calls_) fork_calls_->answer(std::move(effect));
}

void Driver::perform(Report effect) {
  if (const auto* own = std::get_if<ForkFinished>(&effect.event);
      own != nullptr && !own->finding.error)
    guard_.add_to_pace(steady_ms());
  links_.parent(std::move(effect.event));
}

void Driver::perform(Emit effect) {
  turn_->emit(std::move(effect.progress));
}

void Driver::perform(EndTurn effect) {
  turn_->end(std::move(effect));
}

void Driver::start(const Effect& effect) {
  if (const auto* call = std::get_if<CallModel>(&effect)) return start(*call);
  if (placement_ && placement_->send(effect)) return;
  const auto* call = std::get_if<RunTool>(&effect);
  if (call == nullptr) return runner_.run(std::get<CallHook>(effect));
  if (!services().rulebook.find_tool(call->name)->forks) return runner_.run(*call);
  if (!fork_calls_) fork_calls_ = std::make_unique<ForkCalls>(*turn_, links_.self);
  runner_.run(*call, fork_calls_->entry_for(call->id, turn_->request().credentials));
}

void Driver::start(const CallModel& effect) {
  const ModelClient& model = services().model_of(agent_->id());
  const std::string_view prefix = model.prefix();
  std::optional<Error> refusal = services().prefix_guard.check(prefix, &model != &services().model);
  // Each of the curator's requests stands alone, and belongs to no turn's budget.
  if (!refusal && !is_curator_)
    refusal = guard_.begin_call(effect, llm::estimate_tokens(prefix, effect.history));
  if (refusal) return links_.self(ModelFinished{effect.id, {.error = std::move(refusal)}});
  if (turn_->throttle() == nullptr) return send(effect);
  pay_then([this] { send(call_); });
}

void Driver::pay_then(const net::Task& go_on) {
  Throttle& job = *turn_->throttle();
  const int cap = job.output_cap();
  const double most =
      cap > 0 ? services().model_of(agent_->id()).most_cost(call_.history, cap).value_or(0) : 0;
  admitted_call_.reset();
  admitted_call_ = job.admit_call(services().loop, agent_->id(), most, while_alive([this, go_on] {
                                    wait_in_queue(false);
                                    go_on();
                                  }));
  if (!admitted_call_->waits()) return go_on();
  was_held_ = true;
  if (agent_->awaits(call_.id)) turn_->record_stage(agent_->id(), trace::CallStage::held);
  wait_in_queue(true);
}

void Driver::send(const CallModel& effect) {
  std::vector<FileRef> files = files_in(effect.history);
  if (files.empty()) {
    if (!placement_ || turn_->throttle() != nullptr || !placement_->send(effect))
      send_here(effect, {});
    return;
  }
  // A worker has no way to them.
  turn_->fetch_files(std::move(files), [weak = weak_from_this(), id = effect.id](FileData data) {
    const auto self = weak.lock();
    if (self && !self->turn_->is_halted() && self->call_.id == id)
      self->send_here(self->call_, std::move(data));
  });
}

void Driver::send_here(const CallModel& effect, FileData files) {
  ModelCall call{.output_cap = turn_->throttle() != nullptr ? turn_->throttle()->output_cap() : 0,
                 .waits_for_cache = !races_,
                 .files = std::move(files)};
  if (call.output_cap > 0) call.pay_again = std::bind_front(&Driver::pay_then, this);
  call.on_retry = [this](const FailedAttempt& attempt) {
    if (agent_->awaits(call_.id)) turn_->record_retry(agent_->id(), attempt);
    if (watch_) watch_->see_retry(attempt.error);
  };
  call.on_queued = [this, id = effect.id, is_queued = false](bool waits) mutable {
    using enum trace::CallStage;
    if (agent_->awaits(id)) turn_->record_stage(agent_->id(), waits ? queued : sent);
    if (std::exchange(is_queued, waits) != waits) wait_in_queue(waits);
  };
  if (std::exchange(was_held_, false) && agent_->awaits(effect.id))
    turn_->record_stage(agent_->id(), trace::CallStage::sent);
  if (effect.stream_text && turn_->has_listener()) {
    turn_->begin_text();
    call.on_text = [this](std::string_view text) { turn_->stream_text(agent_->id(), text); };
  }
  if (watch_) watch_->listen_to(call);
  runner_.run(effect, std::move(call));
}

void Driver::take(Event result) {
  if (auto* finished = std::get_if<ModelFinished>(&result)) {
    guard_.end_call(finished->outcome);
    if (admitted_call_) std::exchange(admitted_call_, nullptr)->settle(finished->outcome);
    finished->request = facts_of(call_, finished->outcome);
    // They are in the trace already, unless a worker made the call.
    if (!placement_) finished->outcome.retried.clear();
  } else if (auto* tool = std::get_if<ToolFinished>(&result)) {
    guard_.end_tool(tool->id);
    turn_->keep_files(std::exchange(tool->files, {}));
  }
  links_.self(std::move(result));
}

void Driver::wait_in_queue(bool waits) {
  guard_.wait_in_queue(waits, steady_ms());
  arm_timer();
}

std::chrono::steady_clock::time_point Driver::deadline() const {
  const std::chrono::milliseconds own(guard_.deadline_ms(steady_ms()));
  return std::min(std::chrono::steady_clock::time_point(own), turn_->deadline());
}

net::Task Driver::while_alive(net::Task work) {
  return [weak = weak_from_this(), work = std::move(work)] {
    if (const auto alive = weak.lock(); alive && !alive->turn_->is_halted()) work();
  };
}

void Driver::arm_timer() {
  timer_.reset();
  if (const auto due = guard_.timer_due_ms()) {
    timer_ = services().loop.after(std::chrono::milliseconds(*due - steady_ms()),
                                   [this] { links_.self(guard_.fire_timer()); });
  }
}

void Driver::watch_for_lag() {
  const std::int64_t ms = guard_.ms_until_lag(steady_ms());
  if (ms == 0) return links_.parent(Lagging{agent_->id()});
  lag_timer_ = services().loop.after(std::chrono::milliseconds(ms), [this] { watch_for_lag(); });
}

RequestFacts Driver::facts_of(const CallModel& call, const ModelOutcome& outcome) const {
  RequestFacts facts{services().context_version,
                     prompts::sizes_of(call.history, services().rulebook.prefix_sizes())};
  if (outcome.reply && services().rulebook.has_documents())
    facts.cited = prompts::citations_in(outcome.reply->content);
  if (!services().on_model_call) return facts;
  CallReport report{outcome.usage, outcome.error, static_cast<double>(outcome.queued_us) / 1e6};
  if (call.rewrite) report.removed_tokens = call.rewrite->removed;
  if (outcome.reply && outcome.reply->calls.empty()) {
    report.passages_supplied = call.passages.size();
    for (const int number : facts.cited)
      report.passages_cited += std::ranges::count(call.passages, number);
  }
  services().on_model_call(report);
  return facts;
}

}  // namespace tine::live
