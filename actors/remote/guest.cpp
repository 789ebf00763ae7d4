#include "actors/remote/guest.hpp"

#include <fmt/format.h>

#include "actors/live/application_calls.hpp"
#include "actors/replay/replay.hpp"
#include "protocols/errors.hpp"
#include "trace/parcel.hpp"

namespace tine::remote {
namespace {

/// One that may be down to this worker's key, URL or network, so that its runtime should try too.
const Error* own_failure(const Event& event) {
  using enum ErrorCode;
  const auto* call = std::get_if<ModelFinished>(&event);
  if (call == nullptr || !call->outcome.error) return nullptr;
  constexpr std::array codes{unreachable, tls, unauthorized, no_credit, unknown_model, provider};
  return std::ranges::count(codes, call->outcome.error->code) > 0 ? &*call->outcome.error : nullptr;
}

}  // namespace

Guest::Guest(const live::Services& services, std::shared_ptr<Channel> channel, std::uint64_t number,
             net::Task on_end)
    : services_(services),
      channel_(std::move(channel)),
      number_(number),
      on_end_(std::move(on_end)) {}

Guest::~Guest() {
  abandoned_.request_stop();
  ticket_ = nullptr;
  model_call_.reset();
}

void Guest::hear(Say kind, const Json& body) {
  guarded([&] {
    if (kind == Say::place) return arrive(body);
    if (kind == Say::drop) return on_end_();
    if (kind == Say::answer) {
      model_call_.reset();
      return post(trace::unpack(body).at(0));
    }
    set_time_left(body.back());
    if (kind == Say::admit) {
      successes_ = body.at(0);
      if (ticket_ != nullptr) ticket_->on_admitted();
      return;
    }
    for (const Effect& effect : unanswered_) {
      if (replay::id_of(effect) == EffectId{body.at(0), body.at(1)}) start(effect);
    }
  });
}

void Guest::arrive(const Json& body) {
  request_ = {body.at("request"), body.at("session"), body.at("user")};
  body.at("lacks").get_to(lacks_);
  set_time_left(body.at("ms"));
  machine_.emplace(body.at("agent").get<AgentId>(), services_.rules);
  for (const Event& event : trace::unpack(body.at("events"))) {
    forget_answered(unanswered_, event);
    std::ranges::copy_if(machine_->step(event), std::back_inserter(unanswered_), is_for_worker);
  }
  for (const Effect& effect : unanswered_) {
    if (!needs_go(effect, services_.application)) start(effect);
  }
}

void Guest::step(const Event& event) {
  if (const Error* error = own_failure(event)) throw Exception(error->code, error->message);
  channel_->send(Say::step, number_, trace::pack({&event, 1}));
  forget_answered(unanswered_, event);
  std::vector<Effect> effects = machine_->step(event);
  if (machine_->finished() || leaves_worker(effects, lacks_)) return on_end_();
  for (Effect& effect : effects) {
    if (!is_for_worker(effect)) continue;
    if (!needs_go(effect, services_.application)) start(effect);
    unanswered_.push_back(std::move(effect));
  }
}

void Guest::post(Event event) {
  services_.loop.post([weak = weak_from_this(), event = std::move(event)] {
    if (const auto self = weak.lock()) self->guarded([&] { self->step(event); });
  });
}

void Guest::guarded(const net::Task& work) {
  const auto keep_alive = shared_from_this();
  try {
    work();
  } catch (...) {
    const Error error = to_error(std::current_exception(), ErrorCode::internal);
    if (services_.log) services_.log(LogLevel::warning, "gave an executor back: " + error.message);
    channel_->send(Say::give_up, number_);
    on_end_();
  }
}

void Guest::set_time_left(const Json& ms) {
  deadline_ = Clock::now() + std::chrono::milliseconds(ms.get<std::int64_t>());
}

void Guest::start(const Effect& effect) {
  const Application& application = services_.application;
  if (const auto* call = std::get_if<CallModel>(&effect)) return call_model(*call);
  if (const auto* call = std::get_if<RunTool>(&effect)) return run_tool(*call);
  if (const auto* check = std::get_if<CheckResult>(&effect))
    return post(live::run(application, *check));
  const auto& brief = std::get<GetBrief>(effect);
  if (!run_blocking([&application, brief] { return live::run(application, brief); }))
    post(ContextReady{.id = brief.id, .error = live::queue_full()});
}

void Guest::call_model(const CallModel& effect) {
  const auto on_done = [this, id = effect.id](ModelOutcome outcome) {
    post(ModelFinished{id, std::move(outcome)});
  };
  model_call_ = services_.model.call({.history = effect.history, .on_done = on_done, .gate = this});
}

void Guest::run_tool(const RunTool& effect) {
  const Tool& tool = *live::find_tool(services_.application, effect.name);
  ToolContext context =
      live::context_for(request_, machine_->id(), effect, services_.rules.limits());
  if (live::needs_supervision(tool)) {
    return tool_runs_.push_back(live::supervise(
        services_, {.tool = tool,
                    .effect = effect,
                    .context = std::move(context),
                    .on_waiting = [](bool) {},
                    .callers_deadline = [this] { return deadline_; },
                    .on_done = [this](ToolFinished finished) { post(std::move(finished)); }}));
  }
  context.stop = abandoned_.get_token();
  context.deadline = deadline_;
  if (!tool.blocking) return post(live::run(tool, effect, context));
  if (!run_blocking([&tool, effect, context] { return live::run(tool, effect, context); }))
    post(live::failed(effect, live::queue_full()));
}

bool Guest::run_blocking(std::function<Event()> work) {
  return services_.tool_pool.try_post([&loop = services_.loop, weak = weak_from_this(),
                                       abandoned = abandoned_.get_token(), work = std::move(work)] {
    if (abandoned.stop_requested()) return;
    loop.post([weak, event = work()] {
      if (const auto self = weak.lock()) self->guarded([&] { self->step(event); });
    });
  });
}

llm::Gate::Verdict Guest::enter(Ticket& ticket) {
  ticket_ = &ticket;
  channel_->send(Say::enter, number_,
                 fmt::format("[{},{},{},{},{},{},{}]", ticket.tokens, ticket.continues_work,
                             ticket.longest_pause.count(), ticket.cache_entry, ticket.writes_needed,
                             ticket.cache_ttl.count(), ticket.cache_wait.count()));
  return Verdict::waiting;
}

void Guest::written(Ticket& ticket) {
  if (ticket.cache_entry != 0) channel_->send(Say::written, number_);
}

void Guest::throttled(const Ticket& /*ticket*/, std::chrono::milliseconds pause) {
  channel_->send(Say::throttled, number_, std::to_string(pause.count()));
}

void Guest::leave(Ticket& ticket, std::optional<std::int64_t> counted_tokens) {
  if (ticket_ != &ticket) return;
  ticket_ = nullptr;
  channel_->send(Say::leave, number_, counted_tokens ? std::to_string(*counted_tokens) : "null");
}

}  // namespace tine::remote
