#include "actors/simulation/world.hpp"

#include <sstream>

#include <fmt/format.h>

#include "actors/live/application_calls.hpp"
#include "actors/machines/curator.hpp"
#include "actors/machines/results.hpp"
#include "actors/simulation/invariants.hpp"
#include "protocols/approvals.hpp"
#include "protocols/dialogue.hpp"
#include "protocols/limits.hpp"
#include "protocols/tokens.hpp"
#include "trace/journals.hpp"

namespace tine::simulation {
namespace {

constexpr int most_turns = 3;
constexpr int most_steps = 20'000;
constexpr int longest_hop_ms = 50;
constexpr int longest_call_ms = 2000;
constexpr int longest_late_ms = 60'000;
constexpr std::int64_t days_away_ms = 3LL * 24 * 3600 * 1000;

/// For the stops, the reports and the fallback that follow the turn's timer.
constexpr int grace_ms = 1000;

constexpr const char* session_id = "simulation";

Error injected(ErrorCode code) {
  return {code, "injected by the simulation"};
}

}  // namespace

World::World(const Subject& subject, const Setting& setting, Dice dice, Tally& tally)
    : subject_(subject),
      setting_(setting),
      dice_(dice),
      tally_(tally),
      odds_(roll_odds()),
      conduct_(
          dice_.pick<Conduct>({Conduct::good, Conduct::good, Conduct::erratic, Conduct::erratic,
                               Conduct::forks_without_end, Conduct::loops, Conduct::invents})),
      journals_(trace::memory_journals()) {}

World::Odds World::roll_odds() {
  const auto up_to = [this](int most) { return dice_.chance(400) ? dice_.local_turns(most) : 0; };
  return {up_to(200), up_to(150), up_to(200), up_to(400),
          up_to(60),  up_to(50),  up_to(700), up_to(300)};
}

bool World::strikes(int odds, std::string_view fault) {
  const bool struck = dice_.chance(odds);
  if (struck) ++tally_[fault];
  return struck;
}

void World::run_session() {
  for (int turns = 1 + dice_.local_turns(most_turns); turns > 0; --turns) {
    open_trace();
    TurnStarted start{
        .text = dice_.pick(subject_.requests), .unix_ms = now_ms_, .session = trace_->state()};
    if (strikes(200, "program_forks")) start.fork = roll_fork();
    if (ending_ && start.session.history.digest() != ending_->session.history.digest()) {
      violated("history only grows", "the checkpoint does not give back the last turn's history");
    }
    request_ = {whole_request(start.session.history, start.text), session_id};
    run_turn(start);
    ++tally_[to_string(ending_->answer.status)];
  }
  if (!strikes(150, "curator_runs")) return;
  odds_.kill = 0;  // A curator's run is not resumed: its queue starts it again.
  open_trace();
  run_turn(CuratorStarted{1, now_ms_});
}

std::string World::trace() const {
  const auto journal = journals_->peek(session_id);
  return journal->read(0, journal->size());
}

void World::open_trace() {
  trace_.reset();
  trace_.emplace(journals_->open(session_id, true), session_id, "", setting_.preamble, Log());
  trace_->flush();
}

void World::run_turn(const Event& start) {
  ++tally_["turns"];
  start_ = start;
  root_ = AgentId::of_turn(trace_->turn());
  began_ms_ = now_ms_;
  ending_.reset();
  not_to_repeat_.clear();
  had_side_effect_ = false;
  ledger_ = {};
  if (const auto* turn = std::get_if<TurnStarted>(&start))
    ledger_.last_request = turn->session.history;
  standstill_ = {};
  defers_ = dice_.chance(600);
  perform(root_, Spawn{root_, start_});
  if (strikes(odds_.cancel, "cancels")) {
    post(root_, Stop{injected(ErrorCode::cancelled)},
         longest_hop_ms + dice_.local_turns(4 * std::size_t{longest_call_ms}));
  }
  for (int steps = 0; !agents_.empty(); ++steps) {
    if (queue_.empty())
      violated("each turn ends once", agents_.begin()->first.text() + " waits for ever");
    if (steps == most_steps) violated("named limits", "the turn does not stop");
    auto next = queue_.extract(queue_.begin());
    now_ms_ = next.key();
    deliver(std::move(next.mapped()));
    if (const auto calls = standstill_.pending(); !calls.empty()) suspend_and_decide(calls);
  }
  if (!ending_) violated("each turn ends once", "the main agent left without ending the turn");
  queue_.clear();
  trace_->checkpoint(ending_->session);
  trace_->flush();
}

void World::host(std::unique_ptr<Agent> machine, std::int64_t starts_ms) {
  const AgentId id = machine->id();
  agents_[id] = {std::move(machine), starts_ms,
                 std::make_unique<live::AgentGuard>(setting_.rulebook, ledger_, id.kind())};
}

bool World::pass_guard(Delivery& delivery, live::AgentGuard& guard) {
  if (delivery.kind == Delivery::Kind::event) {
    if (auto* call = std::get_if<ModelFinished>(&delivery.event);
        call != nullptr && !not_to_repeat_.contains({delivery.to, call->id}) &&
        call->outcome.usage.model_calls > 0)
      guard.end_call(call->outcome);
    if (const auto* tool = std::get_if<ToolFinished>(&delivery.event)) guard.end_tool(tool->id);
    if (const auto* start = std::get_if<ExecutorStarted>(&delivery.event);
        start != nullptr && start->quorum) {
      guard.watch_pace(delivery.to, *start->quorum, now_ms_);
      queue_.emplace(now_ms_, Delivery{delivery.to, {}, Delivery::Kind::look_at_pace});
    }
    return true;
  }
  if (delivery.kind == Delivery::Kind::look_at_pace) {
    const std::int64_t wait_ms = guard.ms_until_lag(now_ms_);
    if (wait_ms > 0)
      queue_.emplace(now_ms_ + std::max<std::int64_t>(wait_ms, longest_call_ms / 4), delivery);
    if (wait_ms == 0) post(delivery.to.parent(), Lagging{delivery.to}, 0);
    return false;
  }
  if (delivery.kind == Delivery::Kind::end_of_wait) guard.wait_in_queue(false, now_ms_);
  const std::optional<std::int64_t> due = guard.timer_due_ms();
  if (due && *due > now_ms_)
    queue_.emplace(*due, Delivery{delivery.to, {}, Delivery::Kind::look_at_timer});
  if (!due || *due > now_ms_) return false;
  delivery.event = guard.fire_timer();
  return true;
}

void World::deliver(Delivery delivery) {
  const auto& [id, event, kind] = delivery;
  const auto hosted = agents_.find(id);
  if (hosted == agents_.end() || !pass_guard(delivery, *hosted->second.guard)) return;
  if (id != root_ && strikes(odds_.actor_crash, "actor_crashes")) return crash_actor(id);

  ++tally_["steps"];
  const std::vector<Effect> effects = hosted->second.machine->step(event);
  const bool has_finished = hosted->second.machine->finished();
  standstill_.note(*hosted->second.machine, event, effects);
  const std::uint64_t written_before = trace_->journal().size();
  trace_->record(id, (now_ms_ - began_ms_) * 1000, event, effects);
  trace_->flush();
  // A kill soon after a side effect is rare by chance, and the hardest to get right.
  if (strikes(had_side_effect_ ? 150 : odds_.kill, "kills")) return kill_and_resume(written_before);
  if (const auto answered = id_of(event)) not_to_repeat_.emplace(id, *answered);
  for (const Effect& effect : effects) perform(id, effect);
  if (has_finished) agents_.erase(id);
}

void World::kill_and_resume(std::uint64_t written_before) {
  Journal& journal = trace_->journal();
  if (dice_.chance(500))
    journal.truncate(written_before + dice_.local_turns(journal.size() - written_before));
  lose_process();
  if (!trace_->has_open_turn()) return perform(root_, Spawn{root_, start_});
  resume();
}

void World::suspend_and_decide(const std::vector<PendingCall>& calls) {
  for (const auto& [agent, id] : under_way_) {
    if (const auto hosted = agents_.find(agent);
        hosted != agents_.end() && hosted->second.machine->awaits(id))
      violated("approval", "the turn is suspended while " + agent.text() + " has a call under way");
  }
  ++tally_["suspensions"];
  trace_->suspend(calls);
  trace_->flush();
  lose_process();
  if (pending_json(trace_->pending()) != pending_json(calls))
    violated("approval", "the trace waits for other calls");
  now_ms_ += days_away_ms;
  deadline_ms_ += days_away_ms;
  for (int count = 1 + dice_.local_turns(calls.size()); count > 0; --count)
    to_decide_.insert(dice_.pick(calls).id);
  resume();
  if (!to_decide_.empty()) violated("approval", "nobody waits for " + *to_decide_.begin());
}

void World::lose_process() {
  queue_.clear();
  agents_.clear();
  under_way_.clear();
  ledger_ = {};
  standstill_ = {};
  had_side_effect_ = false;
  ending_.reset();
  open_trace();
}

void World::resume() {
  trace_->reopen_turn();
  std::istringstream bytes(trace());
  auto open =
      replay::run(bytes, {.rulebook = &setting_.rulebook, .only_turn = root_.turn()}).last_turn;
  if (!open) violated("replay", "the open turn cannot be resumed");
  ending_ = open->ending;
  ledger_.charge(open->usage);
  ledger_.executors = open->executors;
  if (!open->main_agent) return;
  standstill_.resume(*open->main_agent);
  restore(*open->main_agent);
}

void World::restore(replay::Suspended& suspended) {
  const AgentId id = suspended.machine->id();
  host(std::move(suspended.machine), now_ms_);
  for (const auto& child : suspended.children) restore(*child);
  for (const Event& event : suspended.undelivered)
    post(id, event, dice_.local_turns(longest_hop_ms));
  for (const Effect& effect : suspended.unanswered) {
    if (const auto unknown = live::unknown_outcome(setting_.application, effect)) {
      ++tally_["unknown_outcomes"];
      under_way_.emplace(id, unknown->id);
      post(id, *unknown, 0);
    } else {
      perform(id, effect);
    }
  }
}

void World::crash_actor(const AgentId& id) {
  agents_.erase(id);
  post(id.parent(), ChildCrashed{id, injected(ErrorCode::internal)},
       dice_.local_turns(longest_hop_ms));
  for (const auto& [other, hosted] : agents_) {
    if (other != root_ && other.parent() == id)
      start(id, StopChild{other, injected(ErrorCode::cancelled)});
  }
}

void World::post(const AgentId& to, Event event, std::int64_t after_ms) {
  queue_.emplace(now_ms_ + after_ms, Delivery{to, std::move(event)});
}

void World::post_result(const AgentId& to, const Event& event, bool may_hang, int wait_ms) {
  if (may_hang && strikes(odds_.silence, "silences")) return;
  int longest_ms = longest_hop_ms;
  if (may_hang)
    longest_ms = strikes(odds_.late, "late_results") ? longest_late_ms : longest_call_ms;
  post(to, event, wait_ms + dice_.local_turns(longest_ms));
  if (strikes(odds_.duplicate, "duplicates"))
    post(to, event, wait_ms + dice_.local_turns(longest_ms));
}

Message World::reply_to(const History& history) {
  const auto misbehaves = [this](Conduct conduct, int odds) {
    return conduct_ == conduct && strikes(odds, "bad_replies");
  };
  if (misbehaves(Conduct::forks_without_end, 1000)) return {.calls = {subject_.calls.front()}};
  if (history.back().role == Role::tool && misbehaves(Conduct::loops, 900)) {
    History earlier = history;
    while (earlier.back().calls.empty()) earlier = earlier.without_last();
    return {.calls = earlier.back().calls};
  }
  if (history.size() > 1 && misbehaves(Conduct::invents, 500)) return dice_.pick(subject_.lies);
  if (!misbehaves(Conduct::erratic, 400)) return subject_.model(history);

  static const std::vector<ToolCall> odd_calls{
      {.name = std::string(unsafe_tool)},
      {.name = std::string(unsafe_tool)},
      {.name = std::string(ask_tool), .arguments = R"({"question": "Which one?"})"},
      {.name = std::string(dispatch_tool), .arguments = R"({"demands": [)"},
      {.name = std::string(result_tool), .arguments = R"({"value": "5"})"},
      {.name = std::string(not_found_tool)},
      {.name = std::string(forking_tool)},
      {.name = std::string(answer_tool), .arguments = R"({"value": []})"},
      {.id = "twice", .name = "no_such_tool"}};
  Message reply;
  for (int count = dice_.local_turns(5); count > 0; --count) {
    reply.calls.push_back(dice_.pick(dice_.chance(500) ? subject_.calls : odd_calls));
  }
  return reply;
}

void World::perform(const AgentId& agent, const Effect& effect) {
  if (const auto id = id_of(effect); id && not_to_repeat_.contains({agent, *id})) {
    violated("resume",
             fmt::format("{} repeats the call {}.{}", agent.text(), id->step, id->ordinal));
  }
  if (id_of(effect) && !std::holds_alternative<SetTimer>(effect))
    under_way_.emplace(agent, *id_of(effect));
  std::visit([&](const auto& alternative) { this->start(agent, alternative); }, effect);
}

void World::start(const AgentId& agent, const CallModel& effect) {
  live::AgentGuard& guard = *agents_.at(agent).guard;
  const std::int64_t tokens = setting_.rulebook.prefix_tokens() + guess_tokens(effect.history);
  const bool is_curator = std::holds_alternative<CuratorStarted>(start_);
  if (auto refusal = is_curator ? std::nullopt : guard.begin_call(effect, tokens)) {
    if (refusal->code != ErrorCode::budget) violated("history only grows", refusal->message);
    ++tally_["spent_budgets"];
    return post(agent, ModelFinished{effect.id, {.error = std::move(refusal)}}, 0);
  }
  const int wait_ms =
      strikes(odds_.queue, "queue_waits") ? dice_.local_turns(longest_late_ms / 2) : 0;
  if (wait_ms > 0) {
    guard.wait_in_queue(true, now_ms_);
    queue_.emplace(now_ms_ + wait_ms, Delivery{agent, {}, Delivery::Kind::end_of_wait});
  }
  ModelOutcome outcome{.usage = {.model_calls = 1, .input_tokens = tokens}};
  try {
    if (strikes(odds_.error, "errors")) throw std::runtime_error("injected by the simulation");
    outcome.reply = reply_to(effect.history);
  } catch (const std::exception& cause) {
    using enum ErrorCode;
    outcome.error = {dice_.pick<ErrorCode>({budget, context_too_long, provider}), cause.what()};
  }
  if (effect.rewrite)
    ++tally_[effect.rewrite->removed.contains("compacted") ? "compactions" : "evictions"];
  post_result(agent, ModelFinished{effect.id, std::move(outcome)}, true, wait_ms);
}

void World::start(const AgentId& agent, const RunTool& effect) {
  if (auto earlier = agents_.at(agent).guard->begin_tool(effect)) {
    if (reads_.at({agent, effect.repeats->run}) != side_effects_)
      violated("reads see writes", agent.text() + " is given a read from before a side effect");
    ++tally_["reused_reads"];
    reads_[{agent, effect.id}] = side_effects_;
    return post(agent, std::move(*earlier), 0);
  }
  reads_[{agent, effect.id}] = side_effects_;
  if (effect.name == forking_tool) return start_forking(agent, effect);
  if (effect.name == unsafe_tool) {
    ++side_effects_;
    not_to_repeat_.emplace(agent, effect.id);
    had_side_effect_ = true;
  }
  const Tool& tool = *live::find_tool(setting_.application, effect.name);
  post_result(
      agent,
      strikes(odds_.error, "errors")
          ? ToolFinished{effect.id,
                         error_result(effect.call_id, tool.name, injected(ErrorCode::tool_failed))}
          : live::run(tool, effect,
                      live::context_for(request_, agent, effect, setting_.rulebook.limits())),
      true);
}

void World::start(const AgentId& agent, const AskApproval& effect) {
  if (to_decide_.erase(pending_id(began_ms_, agent, effect.id)) > 0)
    return post(agent, decide(effect), 0);
  if (!defers_) return post_result(agent, decide(effect), true);
  under_way_.erase({agent, effect.id});
  standstill_.defer(began_ms_, agent, effect);
}

Decided World::decide(const AskApproval& question) {
  if (strikes(300, "denials")) return {.id = question.id, .reason = "No."};
  ++tally_["approvals"];
  if (question.name != unsafe_tool || !strikes(300, "edits")) return {question.id, true};
  return {question.id, true, Value(Json{{"at", now_ms_}})};
}

void World::start(const AgentId& agent, const CallHook& effect) {
  post_result(agent, live::run(setting_.application, effect),
              effect.hook == Hook::step || effect.hook == Hook::judge);
}

void World::start(const AgentId& agent, const UseStore& effect) {
  StoreReplied reply{effect.id};
  if (strikes(odds_.error, "errors")) {
    reply.error = injected(ErrorCode::storage);
  } else if (effect.operation == next_task_operation && dice_.chance(500)) {
    reply.output = Value(Json{{"tag", "task"}, {"input", now_ms_}});
  }
  post_result(agent, reply, true);
}

void World::start(const AgentId& agent, const SetTimer& effect) {
  if (effect.round) return post(agent, TimerFired{effect.id}, effect.after_ms);
  if (agent == root_) deadline_ms_ = now_ms_ + effect.after_ms + effect.then_ms + grace_ms;
  agents_.at(agent).guard->set_timer(effect, now_ms_);
  queue_.emplace(now_ms_ + effect.after_ms, Delivery{agent, {}, Delivery::Kind::look_at_timer});
}

void World::start(const AgentId& agent, const Spawn& effect) {
  if (auto refusal =
          effect.child == root_ ? std::nullopt : agents_.at(agent).guard->begin_child(effect.child))
    return post(agent, ChildCrashed{effect.child, std::move(*refusal)}, 0);
  if (effect.child.attempt() > 0)
    ++tally_[effect.child.attempt() == AgentId::twin ? "twins" : "escalations"];
  const int delay_ms = dice_.local_turns(longest_hop_ms);
  host(Agent::make(effect.start, effect.child, setting_.rulebook), now_ms_ + delay_ms);
  post(effect.child, effect.start, delay_ms);
}

void World::start(const AgentId& /*agent*/, const StopChild& effect) {
  const auto child = agents_.find(effect.child);
  if (child == agents_.end()) return;
  // Messages from one sender keep their order, so a stop never overtakes the start.
  const std::int64_t wait_ms = std::max<std::int64_t>(child->second.starts_ms - now_ms_, 0);
  post(effect.child, Stop{effect.reason}, wait_ms + dice_.local_turns(longest_hop_ms));
}

void World::start(const AgentId& agent, const Report& effect) {
  agents_.at(agent).guard->add_to_pace(now_ms_);
  post_result(agent.parent(), effect.event, false);
}

void World::start(const AgentId& /*agent*/, const Emit& effect) {
  if (effect.progress.fork && effect.progress.fork->finding.status == ForkStatus::timed_out)
    ++tally_["time_outs"];
  if (effect.progress.fork && effect.progress.fork->finding.lost) ++tally_["losers"];
  if (effect.progress.kind == Progress::Kind::limit) ++tally_["limits_reached"];
}

void World::start(const AgentId& /*agent*/, const EndTurn& effect) {
  if (ending_) violated("each turn ends once", "it ended twice");
  if (now_ms_ > deadline_ms_) violated("named limits", "the turn outlasted its time");
  ending_ = effect;
}

}  // namespace tine::simulation
