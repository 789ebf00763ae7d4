#include "actors/live/driver.hpp"

#include "actors/live/application_calls.hpp"
#include "actors/machines/curator.hpp"
#include "actors/machines/executor.hpp"
#include "llm/request.hpp"
#include "prompts/budget.hpp"
#include "prompts/grounds.hpp"
#include "protocols/errors.hpp"

namespace tine::live {

Driver::Driver(std::shared_ptr<LiveTurn> turn, std::unique_ptr<Agent> agent, ActorLinks links)
    : turn_(std::move(turn)), agent_(std::move(agent)), links_(std::move(links)) {}

Driver::~Driver() {
  abandoned_.request_stop();
  placement_.reset();
  abandon_call();
  // A machine stops its own children, so these are the children of one that crashed.
  for (const auto& [id, child] : children_) child(Stop{{ErrorCode::cancelled, "its parent ended"}});
}

void Driver::resume(replay::Suspended& suspended) {
  for (const auto& child : suspended.children) {
    const AgentId id = child->machine->id();
    children_[id] = links_.spawn(id, child);
  }
  for (Event& event : suspended.undelivered) links_.self(std::move(event));
  for (Effect& effect : suspended.unanswered) {
    const auto* call = std::get_if<RunTool>(&effect);
    if (auto unknown = call != nullptr ? unknown_outcome(application(), *call) : std::nullopt) {
      links_.self(std::move(*unknown));
    } else {
      carry_out(std::move(effect));
    }
  }
}

void Driver::deliver(const Event& event) {
  std::visit(
      [this](const auto& report) {
        if constexpr (requires { report.child; }) children_.erase(report.child);
      },
      event);
  std::vector<Effect> effects = agent_->step(event);
  turn_->record(agent_->id(), event, effects);
  if (std::holds_alternative<ExecutorStarted>(event))
    placement_ = remote::Placement::begin(*this, *turn_, agent_->id());
  if (placement_) placement_->follow(event, effects);
  for (Effect& effect : effects) carry_out(std::move(effect));
}

void Driver::carry_out(Effect effect) {
  std::visit([this](auto& alternative) { this->perform(std::move(alternative)); }, effect);
}

void Driver::perform(CallModel effect) {
  turn_->after_write(while_alive([this, effect = std::move(effect)] { call_model(effect); }));
}

void Driver::perform(RunTool effect) {
  const Tool& tool = *find_tool(application(), effect.name);
  turn_->emit({.kind = Progress::Kind::tool_called,
               .agent = agent_->id(),
               .text = tool.name,
               .arguments = effect.arguments});
  auto start = while_alive([this, &tool, effect = std::move(effect)] { run_tool(tool, effect); });
  if (tool.read_only || tool.plan) return turn_->after_write(std::move(start));
  turn_->after_sync(std::move(start));
}

void Driver::perform(RunStep effect) {
  const MergeStep& step = *find_step(application(), effect.name);
  turn_->after_write(while_alive([this, &step, effect = std::move(effect)] {
    if (!run_application_code(step.blocking, [&step, effect] { return run(step, effect); })) {
      links_.self(StepFinished{effect.id, Value(error_json(queue_full()))});
    }
  }));
}

void Driver::perform(const GetBrief& effect) {
  if (!run_application_code(
          true, [&application = application(), effect] { return run(application, effect); })) {
    links_.self(ContextReady{.id = effect.id, .error = queue_full()});
  }
}

void Driver::perform(UseStore effect) {
  const auto use = [&services = turn_->services(), effect = std::move(effect)]() -> Event {
    try {
      return StoreReplied{effect.id, Value(services.use_store(effect))};
    } catch (...) {
      return StoreReplied{.id = effect.id,
                          .error = to_error(std::current_exception(), ErrorCode::storage)};
    }
  };
  // Held, so that a run that is stopped still outlasts its transaction.
  turn_->after_write(while_alive([this, use] { turn_->on_disk_thread(off_loop(use), [] {}); }));
}

void Driver::perform(const SetTimer& effect) {
  timer_.set(std::chrono::milliseconds(effect.after_ms),
             [this, id = effect.id] { links_.self(TimerFired{id}); });
}

void Driver::perform(Spawn effect) {
  const Address& child = children_[effect.child] = links_.spawn(effect.child, nullptr);
  child(std::move(effect.start));
}

void Driver::perform(StopChild effect) {
  const auto child = children_.extract(effect.child);
  if (!child.empty()) child.mapped()(Stop{std::move(effect.reason)});
}

void Driver::perform(Report effect) const {
  links_.parent(std::move(effect.event));
}

void Driver::perform(Emit effect) {
  turn_->emit(std::move(effect.progress));
}

void Driver::perform(EndTurn effect) {
  turn_->end(std::move(effect));
}

void Driver::perform(const GetContext& effect) {
  const auto renders = [](const Section& section) { return static_cast<bool>(section.render); };
  const bool blocks =
      application().documents || std::ranges::any_of(application().sections, renders);
  if (!run_application_code(
          blocks, [&application = application(), effect] { return run(application, effect); })) {
    links_.self(ContextReady{.id = effect.id, .error = queue_full()});
  }
}

void Driver::perform(const CheckResult& effect) {
  links_.self(run(application(), effect));
}

void Driver::perform(const CheckAnswer& effect) {
  links_.self(run(application(), effect));
}

void Driver::perform(const MakeFallback& effect) {
  links_.self(run(application(), effect));
}

net::Task Driver::while_alive(net::Task work) {
  return [weak = weak_from_this(), work = std::move(work)] {
    if (const auto alive = weak.lock()) work();
  };
}

void Driver::call_model(const CallModel& effect) {
  if (auto refusal = begin_call(effect))
    return links_.self(ModelFinished{effect.id, {.error = std::move(refusal)}});
  ModelCall call{.history = effect.history, .flow = turn_.get()};
  call.on_done = [this, effect](ModelOutcome outcome) {
    RequestFacts facts = end_call(effect, outcome);
    links_.self(ModelFinished{effect.id, std::move(outcome), std::move(facts)});
  };
  call.on_queued = [this](bool waits) { wait_in_queue(waits); };
  if (effect.stream_text && turn_->has_listener()) {
    turn_->begin_text();
    call.on_text = [this](std::string_view text) { turn_->stream_text(agent_->id(), text); };
  }
  model_call_ = turn_->services().model.call(std::move(call));
}

/// A rate limit slows a fork down, and should not time its executors out. The turn's time runs on.
void Driver::wait_in_queue(bool waits) {
  waits_ += waits ? 1 : -1;
  if (is_executor()) timer_.pause(waits_ > 0);
}

std::chrono::steady_clock::time_point Driver::deadline() const {
  return std::min(timer_.deadline(), turn_->deadline());
}

bool Driver::is_executor() const {
  return dynamic_cast<const Executor*>(agent_.get()) != nullptr;
}

std::optional<Error> Driver::begin_call(const CallModel& call) {
  const History& request = call.history;
  const Services& services = turn_->services();
  if (auto error = services.prefix_guard.check(services.model.prefix())) return error;
  // Each of the curator's requests stands alone.
  if (dynamic_cast<const Curator*>(agent_.get()) != nullptr) return std::nullopt;

  History& last = is_executor() ? last_request_ : turn_->last_request();
  if (call.rewrite) last = {};
  if (auto error = call.turns_to_compact ? std::nullopt : check_growth(last, request)) return error;
  const std::int64_t estimate = llm::estimate_tokens(services.model.prefix(), request);
  if (auto error = turn_->budget().reserve(estimate)) return error;
  reserved_tokens_ = estimate;
  return std::nullopt;
}

/// A call that is abandoned may well be billed.
void Driver::abandon_call() {
  turn_->budget().settle(std::exchange(reserved_tokens_, 0), {.uncounted_calls = 1});
}

RequestFacts Driver::end_call(const CallModel& call, const ModelOutcome& outcome) {
  turn_->budget().settle(std::exchange(reserved_tokens_, 0), outcome.usage);
  const Services& services = turn_->services();
  RequestFacts facts{services.context_version,
                     prompts::sizes_of(call.history, services.rules.prefix_sizes())};
  if (outcome.reply && services.rules.has_documents())
    facts.cited = prompts::citations_in(outcome.reply->content);
  if (!services.on_model_call) return facts;
  CallReport report{outcome.usage, outcome.error, static_cast<double>(outcome.queued_us) / 1e6};
  if (call.rewrite) report.removed_tokens = call.rewrite->removed;
  if (outcome.reply && outcome.reply->calls.empty()) {
    report.passages_supplied = call.passages.size();
    for (const int number : facts.cited)
      report.passages_cited += std::ranges::count(call.passages, number);
  }
  services.on_model_call(report);
  return facts;
}

void Driver::run_tool(const Tool& tool, const RunTool& effect) {
  ToolContext context =
      context_for(turn_->request(), agent_->id(), effect, turn_->services().rules.limits());
  if (needs_supervision(tool)) {
    return tool_runs_.push_back(supervise(
        turn_->services(),
        {.tool = tool,
         .effect = effect,
         .context = std::move(context),
         .flow = turn_.get(),
         .on_waiting = [this](bool waits) { wait_in_queue(waits); },
         .callers_deadline = [this] { return deadline(); },
         .on_done = [this](ToolFinished finished) { links_.self(std::move(finished)); }}));
  }
  context.stop = abandoned_.get_token();
  context.deadline = deadline();
  auto work = [&tool, effect, context = std::move(context)] { return run(tool, effect, context); };
  if (!run_application_code(tool.run && tool.blocking, std::move(work))) {
    links_.self(failed(effect, queue_full()));
  }
}

bool Driver::run_application_code(bool blocking, std::function<Event()> work) {
  if (!blocking) {
    links_.self(work());
    return true;
  }
  return turn_->services().tool_pool.try_post(off_loop(std::move(work)));
}

net::Task Driver::off_loop(std::function<Event()> work) {
  return [&loop = turn_->services().loop, weak = weak_from_this(),
          abandoned = abandoned_.get_token(), work = std::move(work)] {
    if (abandoned.stop_requested()) return;
    loop.post([weak, event = work()]() mutable {
      if (const auto self = weak.lock()) self->links_.self(std::move(event));
    });
  };
}

}  // namespace tine::live
