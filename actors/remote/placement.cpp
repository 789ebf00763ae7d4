#include "actors/remote/placement.hpp"

#include <fmt/format.h>

#include "actors/live/application_calls.hpp"
#include "actors/remote/identity.hpp"
#include "llm/scheduler.hpp"
#include "protocols/json.hpp"
#include "trace/parcel.hpp"

namespace tine::remote {
namespace {

/// An executor that so many workers have not survived may be the cause.
constexpr int most_stays = 3;

template <class... Kinds>
bool is_one_of(const Event& event) {
  return (std::holds_alternative<Kinds>(event) || ...);
}

bool comes_from_worker(const Event& event) {
  return is_one_of<ModelFinished, ToolFinished, ContextReady, ResultChecked>(event);
}

}  // namespace

std::shared_ptr<Placement> Placement::begin(Home& home, live::LiveTurn& turn,
                                            const AgentId& agent) {
  const Crew* crew = turn.services().crew;
  // Credentials never leave the process.
  if (crew == nullptr || !turn.request().credentials.empty() || !crew->least_loaded())
    return nullptr;
  return std::make_shared<Placement>(home, turn, agent);
}

Placement::~Placement() {
  leave_station();
}

void Placement::follow(const Event& event, std::vector<Effect>& effects) {
  if (is_home_) return;
  past_.push_back(event);
  forget_answered(unanswered_, event);
  if (comes_from_worker(event)) --in_mailbox_;
  if (!effects.empty() && std::holds_alternative<Report>(effects.back())) {
    has_ended_there_ = comes_from_worker(event);
    return;
  }
  if (leaves_worker(effects, station_ ? station_->lacks : ToolNames())) return come_home();

  const auto theirs = std::ranges::stable_partition(effects, std::not_fn(is_for_worker));
  for (Effect& effect : theirs) {
    if (const auto* call = std::get_if<RunTool>(&effect)) {
      turn_.emit({.kind = Progress::Kind::tool_called,
                  .agent = agent_,
                  .text = call->name,
                  .arguments = call->arguments});
    }
    if (station_) release(effect);
    unanswered_.push_back(std::move(effect));
  }
  effects.erase(theirs.begin(), theirs.end());
  // The worker is told how much time is left, so the timer comes first.
  for (Effect& effect : std::exchange(effects, {})) home_.carry_out(std::move(effect));
  if (!station_) move_on();
}

void Placement::hear(Say kind, const Json& body) {
  llm::Scheduler* scheduler = services().scheduler;
  if (kind == Say::step) return take_step(body);
  if (kind == Say::give_up) {
    stays_ = most_stays;
    return lose_worker();
  }
  if (scheduler == nullptr || !call_) return;
  if (kind == Say::enter) return enter(body);
  if (kind == Say::written) return scheduler->written(ticket_);
  if (kind == Say::throttled)
    return scheduler->throttled(ticket_, std::chrono::milliseconds(body.get<std::int64_t>()));
  if (kind == Say::leave)
    leave_gate(body.is_null() ? std::nullopt : std::optional(body.get<std::int64_t>()));
}

void Placement::lose_worker() {
  leave_station();
  if (std::exchange(call_, std::nullopt)) home_.abandon_call();
  if (!has_ended_there_) move_on();
}

std::int64_t Placement::ms_left() const {
  const auto left = home_.deadline() - std::chrono::steady_clock::now();
  return std::chrono::ceil<std::chrono::milliseconds>(left).count();
}

void Placement::send(Say kind, std::string_view body) const {
  station_->channel->send(kind, number_, body);
}

net::Task Placement::during_stay(net::Task work) {
  return [weak = weak_from_this(), number = number_, work = std::move(work)] {
    const auto self = weak.lock();
    if (self && self->station_ && self->number_ == number) work();
  };
}

void Placement::move_on() {
  // The next worker must start from all that the last one did.
  if (in_mailbox_ > 0) return;
  std::shared_ptr<Station> station = services().crew->least_loaded();
  const auto may_have_run = [this](const Effect& effect) {
    return released_.contains(*replay::id_of(effect));
  };
  if (!station || stays_ >= most_stays || leaves_worker(unanswered_, station->lacks) ||
      std::ranges::any_of(unanswered_, may_have_run)) {
    return come_home();
  }
  settle_on(std::move(station));
}

void Placement::settle_on(std::shared_ptr<Station> station) {
  const TurnRequest& request = turn_.request();
  std::string body = dump_json({{"agent", agent_},
                                {"session", request.session},
                                {"user", request.user},
                                {"request", request.text},
                                {"lacks", station->lacks},
                                {"data", data_version(services().application)},
                                {"ms", ms_left()}});
  body.back() = ',';
  station_ = std::move(station);
  number_ = services().crew->next_number();
  station_->placed[number_] = this;
  ++stays_;
  send(Say::place, body.append(R"("events":)").append(trace::pack(past_)) += '}');
  for (const Effect& effect : unanswered_) release(effect);
}

void Placement::come_home() {
  leave_station();
  is_home_ = true;
  past_ = {};
  for (Effect& effect : std::exchange(unanswered_, {})) {
    const auto* call = std::get_if<RunTool>(&effect);
    auto unknown = call != nullptr && released_.contains(call->id)
                       ? live::unknown_outcome(services().application, *call)
                       : std::nullopt;
    if (unknown) {
      home_.post(std::move(*unknown));
    } else {
      home_.carry_out(std::move(effect));
    }
  }
}

void Placement::leave_station() {
  if (!station_) return;
  leave_gate();
  if (!has_ended_there_) send(Say::drop, "null");
  std::exchange(station_, nullptr)->placed.erase(number_);
}

void Placement::release(const Effect& effect) {
  if (!needs_go(effect, services().application)) return;
  const EffectId id = *replay::id_of(effect);
  const auto go = [this, id] {
    send(Say::go, fmt::format("[{},{},{}]", id.step, id.ordinal, ms_left()));
  };
  if (const auto* call = std::get_if<CallModel>(&effect)) {
    return turn_.after_write(during_stay([this, go, call = *call] {
      if (auto refusal = home_.begin_call(call)) return refuse(call.id, std::move(*refusal));
      call_ = call;
      go();
    }));
  }
  turn_.after_sync(during_stay([this, go, id] {
    released_.insert(id);
    go();
  }));
}

void Placement::take_step(const Json& parcel) {
  Event event = std::move(trace::unpack(parcel).at(0));
  if (!comes_from_worker(event)) throw std::runtime_error("no result of a worker's");
  if (auto* finished = std::get_if<ModelFinished>(&event); finished != nullptr && call_) {
    leave_gate();
    finished->request = home_.end_call(*std::exchange(call_, std::nullopt), finished->outcome);
  }
  ++in_mailbox_;
  home_.post(std::move(event));
}

void Placement::enter(const Json& ticket) {
  using std::chrono::milliseconds;
  leave_gate();
  ticket_.flow = &turn_;
  ticket_.tokens = ticket.at(0);
  ticket_.continues_work = ticket.at(1);
  ticket_.longest_pause = milliseconds(ticket.at(2).get<std::int64_t>());
  ticket_.cache_entry = ticket.at(3);
  ticket_.writes_needed = ticket.at(4);
  ticket_.cache_ttl = milliseconds(ticket.at(5).get<std::int64_t>());
  ticket_.cache_wait = milliseconds(ticket.at(6).get<std::int64_t>());
  ticket_.on_admitted = [&loop = services().loop, admitted = during_stay([this] { admit(); })] {
    loop.post(admitted);
  };
  const llm::Gate::Verdict verdict = services().scheduler->enter(ticket_);
  if (verdict == llm::Gate::Verdict::admitted) return admit();
  if (verdict != llm::Gate::Verdict::waiting) return refuse(call_->id, llm::refusal_for(verdict));
  is_queued_ = true;
  home_.wait_in_queue(true);
}

void Placement::admit() {
  if (std::exchange(is_queued_, false)) home_.wait_in_queue(false);
  send(Say::admit, fmt::format("[{},{}]", services().scheduler->successes(), ms_left()));
}

/// By way of the worker, so that both machines see their events in one order.
void Placement::refuse(EffectId id, Error error) const {
  const Event event = ModelFinished{id, {.error = std::move(error)}};
  send(Say::answer, trace::pack({&event, 1}));
}

void Placement::leave_gate(std::optional<std::int64_t> counted_tokens) {
  if (services().scheduler != nullptr) services().scheduler->leave(ticket_, counted_tokens);
  if (std::exchange(is_queued_, false)) home_.wait_in_queue(false);
}

}  // namespace tine::remote
