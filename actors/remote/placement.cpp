#include "actors/remote/placement.hpp"

#include <fmt/format.h>

#include "actors/live/application_calls.hpp"
#include "actors/live/turn_mark.hpp"
#include "actors/remote/identity.hpp"
#include "llm/scheduler.hpp"
#include "protocols/json.hpp"

namespace tine::remote {
namespace {

/// An executor that so many workers have not survived may be the cause.
constexpr int most_stays = 3;

}  // namespace

std::shared_ptr<Placement> Placement::begin(Home& home, live::LiveTurn& turn,
                                            const AgentId& agent) {
  const WorkerPool* worker_pool = turn.services().worker_pool;
  // Credentials never leave the process, and jobs spread by shards.
  if (worker_pool == nullptr || !agent.has_executor_model() || turn.throttle() != nullptr ||
      !std::ranges::all_of(turn.request().credentials, live::is_mark) ||
      !worker_pool->least_loaded())
    return nullptr;
  return std::make_shared<Placement>(home, turn, agent);
}

bool Placement::send(const Effect& effect) {
  const auto* tool = std::get_if<RunTool>(&effect);
  if (!worker_loop_) return false;
  if (tool != nullptr && (worker_loop_->lacks.contains(tool->name) ||
                          services().rulebook.find_tool(tool->name)->forks))
    return false;
  const EffectId id = id_of(effect).value();
  if (std::holds_alternative<CallModel>(effect)) model_call_ = id;
  unanswered_[id] = effect;
  say(Say::run, fmt::format("[{},{}]", packer_.pack(effect), ms_left()));
  return true;
}

void Placement::hear(Say kind, const Json& body) {
  llm::Scheduler* scheduler = services().scheduler;
  if (kind == Say::result) return take_result(trace::unpack(body));
  if (kind == Say::give_up) {
    stays_ = most_stays;
    return lose_worker();
  }
  if (scheduler == nullptr || !unanswered_.contains(model_call_)) return;
  if (kind == Say::enter) return enter(body);
  if (kind == Say::written) return scheduler->written(ticket_);
  if (kind == Say::throttled)
    return scheduler->throttled(ticket_, std::chrono::milliseconds(body.get<std::int64_t>()));
  if (kind == Say::leave)
    leave_gate(body.is_null() ? std::nullopt : std::optional(body.get<std::int64_t>()));
}

void Placement::lose_worker() {
  leave_worker();
  move_on();
  for (const auto& [id, effect] : std::exchange(unanswered_, {})) {
    if (auto unknown = live::unknown_outcome(services().application, effect)) {
      home_.take(std::move(*unknown));
    } else {
      home_.start(effect);
    }
  }
}

std::int64_t Placement::ms_left() const {
  const auto left = home_.deadline() - std::chrono::steady_clock::now();
  return std::chrono::ceil<std::chrono::milliseconds>(left).count();
}

void Placement::say(Say kind, std::string_view body) const {
  worker_loop_->channel->send(kind, number_, body);
}

void Placement::move_on() {
  worker_loop_ = stays_++ < most_stays ? services().worker_pool->least_loaded() : nullptr;
  if (!worker_loop_) return;
  number_ = services().worker_pool->next_number();
  worker_loop_->placed[number_] = this;
  packer_ = {};
  const TurnRequest& request = turn_.request();
  say(Say::place, dump_json({{"agent", agent_.text()},
                             {"session", request.session},
                             {"user", request.user},
                             {"request", request.text},
                             {"data", data_version(services().application)}}));
}

void Placement::leave_worker() {
  if (!worker_loop_) return;
  leave_gate();
  say(Say::drop);
  std::exchange(worker_loop_, nullptr)->placed.erase(number_);
}

void Placement::take_result(Event result) {
  const auto asked = unanswered_.find(id_of(result).value());
  if (asked == unanswered_.end()) throw std::runtime_error("no result of a worker's");
  if (asked->first == model_call_) leave_gate();
  unanswered_.erase(asked);
  home_.take(std::move(result));
}

void Placement::enter(const Json& ticket) {
  using std::chrono::milliseconds;
  leave_gate();
  ticket_.flow = &turn_.request();
  ticket_.tokens = ticket.at(0);
  ticket_.continues_work = ticket.at(1);
  ticket_.longest_pause = milliseconds(ticket.at(2).get<std::int64_t>());
  ticket_.cache_entry = ticket.at(3);
  ticket_.writes_needed = ticket.at(4);
  ticket_.cache_ttl = milliseconds(ticket.at(5).get<std::int64_t>());
  ticket_.cache_wait = milliseconds(ticket.at(6).get<std::int64_t>());
  ticket_.on_admitted = [&loop = services().loop, weak = weak_from_this(), number = number_] {
    loop.post([weak, number] {
      const auto self = weak.lock();
      if (self && self->worker_loop_ && self->number_ == number) self->admit();
    });
  };
  const llm::Gate::Verdict verdict = services().scheduler->enter(ticket_);
  if (verdict == llm::Gate::Verdict::admitted) return admit();
  if (verdict != llm::Gate::Verdict::waiting) {
    say(Say::cancel);
    return take_result(ModelFinished{model_call_, {.error = llm::refusal_for(verdict)}});
  }
  is_queued_ = true;
  home_.wait_in_queue(true);
}

void Placement::admit() {
  if (std::exchange(is_queued_, false)) home_.wait_in_queue(false);
  say(Say::admit, fmt::format("[{},{}]", services().scheduler->successes(), ms_left()));
}

void Placement::leave_gate(std::optional<std::int64_t> counted_tokens) {
  if (services().scheduler != nullptr) services().scheduler->leave(ticket_, counted_tokens);
  if (std::exchange(is_queued_, false)) home_.wait_in_queue(false);
}

}  // namespace tine::remote
