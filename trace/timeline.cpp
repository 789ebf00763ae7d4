#include "trace/timeline.hpp"

#include <algorithm>

#include "protocols/dialogue.hpp"
#include "protocols/errors.hpp"
#include "protocols/findings.hpp"
#include "protocols/json.hpp"
#include "protocols/parts.hpp"
#include "trace/critical_path.hpp"
#include "trace/fork_log.hpp"
#include "trace/labels.hpp"

namespace tine::trace {
namespace {

std::string describe(const Message& reply) {
  std::string text = reply.content;
  for (const ToolCall& call : reply.calls) {
    text.append(text.empty() ? "" : " ").append(call.name) += call.arguments;
  }
  return text;
}

std::string hook_label(Hook hook) {
  if (hook == Hook::check_result) return "check of the result";
  if (hook == Hook::check_answer) return "check of the answer";
  if (hook == Hook::validate) return "validation";
  return hook == Hook::context ? "context hook" : hook == Hook::brief ? "brief hook" : "fallback";
}

/// A job names its shards' sessions job-ID-NUMBER.
bool names_a_shard(const std::string& session) {
  const std::size_t dash = session.find_first_not_of("0123456789abcdef", 4);
  return session.starts_with("job-") && dash != std::string::npos && session[dash] == '-' &&
         session.find_first_not_of("0123456789", dash + 1) == std::string::npos;
}

void finish_fork(TurnRun& turn, ForkRun& fork) {
  std::vector<Value> demands;
  std::map<int, std::size_t> positions;
  bool is_open = false;
  for (const AgentId& id : fork.executors) {
    const AgentRun& executor = turn.agents.at(id);
    is_open = is_open || !executor.has_ended;
    if (positions.try_emplace(id.index(), demands.size()).second)
      demands.push_back(executor.demand);
  }
  const std::vector<std::string> labels = labels_of(demands);
  for (const AgentId& id : fork.executors) turn.agents.at(id).label = labels[positions[id.index()]];
  const std::size_t known = demands.size() + fork.unstarted;
  fork.demands = is_open ? std::max(fork.demands, known) : known;
  fork.queued = fork.demands - known;
}

/// For a call with no outcome to say it.
std::int64_t time_queued(const AgentRun& agent, const Span& call) {
  std::int64_t us = 0;
  for (const Phase& phase : phases_of(agent, call))
    us += phase.kind == Phase::Kind::queue ? phase.end_us - phase.start_us : 0;
  return us;
}

/// What has not ended lasts until then.
void end_turn_at(TurnRun& turn, std::int64_t last_us) {
  for (auto& [id, agent] : turn.agents) {
    if (!agent.has_ended) agent.end_us = std::max(agent.end_us, last_us);
    if (!agent.has_ended && !agent.has_begun && turn.is_shard) agent.start_us = agent.end_us;
    agent.is_critical = id == turn.id;
    for (Span& span : agent.spans) {
      if (!span.end_us) span.queued_us = time_queued(agent, span);
    }
  }
  for (const Phase& phase : critical_path(turn)) {
    for (AgentId id = phase.agent->id; id != turn.id; id = id.parent())
      turn.agents.at(id).is_critical = true;
  }
}

class Builder final : public Visitor {
 public:
  void on_start(const std::string& session, const std::string& user) override {
    timeline_.session = session;
    timeline_.user = user;
  }

  void on_blueprint(const Blueprint& blueprint, int /*behaviour*/) override {
    blueprint_ = std::make_shared<const Blueprint>(blueprint);
  }

  void on_torn_line() override { timeline_.was_torn = true; }

  void on_suspended(const std::vector<PendingCall>& /*calls*/) override {
    if (!timeline_.turns.empty())
      rename_statuses("unfinished", to_string(TurnStatus::needs_approval));
    is_suspended_ = true;
  }

  void on_step(const RecordedStep& step) override {
    const AgentId turn = AgentId::of_turn(step.agent.turn());
    if (timeline_.turns.empty() || timeline_.turns.back().id != turn) {
      timeline_.turns.push_back({.id = turn, .agents = {{turn, {.id = turn}}}});
      forks_ = {};
    }
    if (std::exchange(is_suspended_, false))
      rename_statuses(to_string(TurnStatus::needs_approval), "unfinished");
    now_ = step.at_us;
    step_ = step.number;
    agent_ = &timeline_.turns.back().agents[step.agent];
    if (!agent_->has_ended) agent_->end_us = now_;
    // All of a shard's rows are started at once, and the job then admits them.
    if (!std::exchange(agent_->has_begun, true) && timeline_.turns.back().is_shard &&
        step.agent.depth() == 1)
      agent_->start_us = now_;
    std::visit([this](const auto& event) { this->take(event); }, step.event);
    const std::vector<Effect> effects = step.effects();
    for (const Effect& effect : effects) {
      std::visit([this](const auto& alternative) { this->take(alternative); }, effect);
    }
    if (blueprint_) forks_.take(timeline_.turns.back(), step, effects, blueprint_->policy);
  }

  void on_failed_attempt(const AgentId& id, std::int64_t at_us,
                         const FailedAttempt& attempt) override {
    Span* call = reach_call(id, at_us);
    if (call == nullptr) return;
    call->retried.push_back(later_by(at_us - attempt.failed_us, attempt));
    call->attempts = static_cast<int>(call->retried.size());
    call->queued_at_us = call->sent_us = std::nullopt;
  }

  void on_call_stage(const AgentId& id, std::int64_t at_us, std::string_view stage) override {
    Span* call = reach_call(id, at_us);
    if (call == nullptr) return;
    const bool is_sent = stage == "sent";
    // An attempt that goes out again was cut short by a crash, and so was its wait.
    if (!is_sent || call->sent_us) call->queued_at_us.reset();
    if (stage == "queued") call->queued_at_us = at_us;
    call->sent_us = is_sent ? std::optional(at_us) : std::nullopt;
    call->attempts = static_cast<int>(call->retried.size()) + (is_sent ? 1 : 0);
  }

  Timeline finish() {
    for (TurnRun& turn : timeline_.turns) {
      std::int64_t last_us = 0;
      for (const auto& [id, agent] : turn.agents) last_us = std::max(last_us, agent.end_us);
      for (auto& [id, agent] : turn.agents) {
        for (ForkRun& fork : agent.forks) finish_fork(turn, fork);
      }
      end_turn_at(turn, last_us);
    }
    return std::move(timeline_);
  }

 private:
  /// The model call that the agent has under way, if any. The agent has lasted until then.
  Span* reach_call(const AgentId& id, std::int64_t at_us) {
    if (timeline_.turns.empty() || !timeline_.turns.back().agents.contains(id)) return nullptr;
    AgentRun& agent = timeline_.turns.back().agents.at(id);
    if (agent.spans.empty() || agent.has_ended) return nullptr;
    agent.end_us = at_us;
    return &agent.spans.back();
  }

  static FailedAttempt later_by(std::int64_t us, FailedAttempt attempt) {
    attempt.sent_us += us;
    attempt.failed_us += us;
    return attempt;
  }

  const ModelIdentity& model() const {
    const auto& own = blueprint_->policy.executor_model;
    return own && agent_->id.has_executor_model() ? *own : blueprint_->model;
  }

  void rename_statuses(std::string_view from, std::string_view to) {
    for (auto& [id, agent] : timeline_.turns.back().agents) {
      if (agent.status == from) agent.status = to;
    }
  }

  void take(const TurnStarted& event) {
    agent_->role = "main";
    agent_->task = event.text;
    timeline_.turns.back().unix_ms = event.unix_ms;
    timeline_.turns.back().is_shard = event.fork && names_a_shard(timeline_.session);
    timeline_.turns.back().request_id = event.request_id;
    timeline_.turns.back().request = whole_request(event.session.history, event.text);
  }

  void take(const CuratorStarted& event) {
    agent_->role = "curator";
    timeline_.turns.back().unix_ms = event.unix_ms;
  }

  void take(const Spawn& effect) {
    AgentRun child{
        .id = effect.child, .role = "merge", .start_us = now_, .end_us = now_, .asked_us = now_};
    if (const auto* executor = std::get_if<ExecutorStarted>(&effect.start)) {
      const Value& demand = executor->scope.demand;
      child.role = "executor";
      child.demand = demand;
      child.task = demand->contains("task") ? text_member(*demand, "task") : demand.text();
    }
    if (child.role == "merge") go_on_without_calls();
    agent_->children.push_back(effect.child);
    timeline_.turns.back().agents[effect.child] = std::move(child);
  }

  void take(const CallModel& effect) {
    if (!blueprint_) {
      throw Exception(ErrorCode::storage, "the trace has a step before its settings");
    }
    go_on_without_calls();
    open(effect.id, {.name = model().model,
                     .request = ++requests_,
                     .history = effect.history,
                     .blueprint = blueprint_,
                     .model = &model(),
                     .rewrite = effect.rewrite,
                     .turns_to_compact = effect.turns_to_compact,
                     .passages = effect.passages});
  }

  void take(const RunTool& effect) {
    open(effect.id, {.kind = Span::Kind::tool,
                     .name = effect.name,
                     .call_id = effect.call_id,
                     .input = effect.arguments.text(),
                     .scope = effect.scope});
  }

  void take(const AskApproval& effect) {
    open(effect.id, {.kind = Span::Kind::step,
                     .name = "approval of " + effect.name,
                     .input = effect.arguments.text(),
                     .is_approval = true});
  }

  void take(const Decided& event) {
    std::string verdict = event.approved ? "approved" : "denied";
    if (!event.arguments->is_null()) verdict += " with " + event.arguments.text();
    if (!event.reason.empty()) verdict += ": " + event.reason;
    Span* span = close(event.id, event.error ? event.error->message : verdict);
    if (span != nullptr)
      span->name += !event.approved              ? ": denied"
                    : event.arguments->is_null() ? ": given"
                                                 : ": given, with an edit";
  }

  void take(const CallHook& effect) {
    if (effect.hook == Hook::step || effect.hook == Hook::judge)
      return open(effect.id, {.kind = Span::Kind::step, .name = effect.name});
    if (effect.hook != Hook::validate) go_on_without_calls();
    open(effect.id, {.kind = Span::Kind::step, .name = hook_label(effect.hook)}, agent_->hooks);
  }

  void take(const UseStore& effect) {
    open(effect.id, {.kind = Span::Kind::step, .name = "store (" + effect.operation + ')'},
         agent_->hooks);
  }

  void take(const StoreReplied& event) {
    if (Span* span = close(event.id, event.output.text())) span->error = event.error;
  }

  void take(const Emit& effect) {
    const Progress::Kind kind = effect.progress.kind;
    if (kind == Progress::Kind::limit || kind == Progress::Kind::notice)
      agent_->notices.push_back(effect.progress.text);
  }

  void take(const Stop& /*event*/) {
    // Its tools' results may still come, and then count.
    if (!agent_->spans.empty() && agent_->spans.back().kind == Span::Kind::model)
      go_on_without_calls();
  }

  void take(const ModelFinished& event) {
    Span* span = close(event.id, event.outcome.reply ? describe(*event.outcome.reply) : "");
    if (span == nullptr) return;
    span->usage = event.outcome.usage;
    span->facts = event.request;
    span->queued_us = event.outcome.queued_us;
    span->first_byte_us = event.outcome.first_byte_us;
    span->error = event.outcome.error;
    take_times(event.outcome, *span);
    // A call that was open when the trace branched went out with the new prefix.
    span->blueprint = blueprint_;
    span->model = &model();
    span->name = event.outcome.model.empty() ? model().model : event.outcome.model;
  }

  void take_times(const ModelOutcome& outcome, Span& span) const {
    span.began_us = outcome.total_us > 0 ? now_ - outcome.total_us : span.start_us;
    span.sent_us.reset();
    if (outcome.sent_us > 0) span.sent_us = span.began_us + outcome.sent_us;
    span.first_token_us = outcome.first_token_us;
    // A worker reports them only now.
    if (span.retried.empty()) {
      for (const FailedAttempt& attempt : outcome.retried)
        span.retried.push_back(later_by(span.began_us, attempt));
    }
    span.attempts = std::max(static_cast<int>(span.retried.size()) + 1, outcome.attempts);
    // Some were made before a resume.
    if (!span.retried.empty())
      span.began_us =
          std::min(span.began_us, span.retried.front().sent_us - span.retried.front().queued_us);
  }

  void take(const ToolFinished& event) {
    Span* span = close(event.id, event.result.content);
    if (span == nullptr) return;
    span->notes = event.notes;
    if (!event.result.is_error) return;
    const Json& result = *data_of(event.result);
    span->error = {ErrorCode::tool_failed, text_member(member(result, "error"), "message")};
  }

  void take(const HookReturned& event) {
    Span* span =
        close(event.id, event.error ? dump_json(error_json(*event.error)) : event.output.text());
    if (span != nullptr) span->error = event.error;
  }

  void take(const ChildCrashed& event) {
    AgentRun& child = timeline_.turns.back().agents[event.child];
    if (!child.has_ended)
      end(child, event.error.code == ErrorCode::cancelled ? "cancelled" : "failed", event.error);
  }

  void take(const Report& effect) {
    if (const auto* fork = std::get_if<ForkFinished>(&effect.event)) {
      agent_->result = fork->finding.result;
      end(*agent_, to_string(fork->finding.status), fork->finding.error);
    }
    if (const auto* merge = std::get_if<MergeFinished>(&effect.event)) {
      end(*agent_, merge->error ? "failed" : "done", merge->error);
    }
  }

  void take(const EndTurn& effect) {
    timeline_.turns.back().items = effect.answer.items;
    end(*agent_, to_string(effect.answer.status),
        effect.error.value_or(Error{ErrorCode::timed_out, "the turn ran out of time"}));
    agent_->error = effect.error;
    timeline_.turns.back().answer = effect.error ? effect.error->message : effect.answer.text;
  }

  template <class Other>
  void take(const Other& /*unused*/) {}

  void end(AgentRun& agent, std::string_view status, const std::optional<Error>& error) const {
    agent.status = status;
    agent.error = error;
    agent.end_us = now_;
    agent.has_ended = true;
    for (Span& span : agent.spans) {
      if (span.end_us) continue;
      span.error = error;
      span.given_up_us = span.given_up_us.value_or(now_);
    }
  }

  void go_on_without_calls() {
    for (Span& span : agent_->spans) {
      if (!span.end_us && !span.given_up_us) span.given_up_us = now_;
    }
  }

  void open(EffectId id, Span span) { open(id, std::move(span), agent_->spans); }

  void open(EffectId id, Span span, std::vector<Span>& list) {
    span.start_us = now_;
    span.step = step_;
    span.effect = id;
    open_[{agent_->id, id}] = {&list == &agent_->hooks, list.size()};
    list.push_back(std::move(span));
  }

  Span* close(EffectId id, std::string output) {
    const auto entry = open_.extract({agent_->id, id});
    if (entry.empty()) return nullptr;
    const auto [is_hook, position] = entry.mapped();
    Span& span = (is_hook ? agent_->hooks : agent_->spans).at(position);
    span.end_us = now_;
    span.end_step = step_;
    span.output = std::move(output);
    return &span;
  }

  Timeline timeline_;
  std::shared_ptr<const Blueprint> blueprint_;
  AgentRun* agent_ = nullptr;
  std::int64_t now_ = 0;
  std::size_t step_ = 0;
  int requests_ = 0;
  bool is_suspended_ = false;
  std::map<std::pair<AgentId, EffectId>, std::pair<bool, std::size_t>> open_;
  ForkLog forks_;
};

}  // namespace

Usage AgentRun::usage() const {
  Usage total;
  for (const Span& span : spans) total += span.usage;
  return total;
}

std::int64_t AgentRun::end_of(const Span& span) const {
  return std::min(span.end_us.value_or(end_us), span.given_up_us.value_or(end_us));
}

std::vector<const AgentRun*> TurnRun::in_tree_order() const {
  std::vector<const AgentRun*> ordered;
  for (std::vector<const AgentRun*> stack{&root()}; !stack.empty();) {
    const AgentRun& agent = *ordered.emplace_back(stack.back());
    stack.pop_back();
    std::transform(agent.children.rbegin(), agent.children.rend(), std::back_inserter(stack),
                   [this](const AgentId& child) { return &agents.at(child); });
  }
  return ordered;
}

Usage TurnRun::usage() const {
  Usage total;
  for (const auto& entry : agents) total += entry.second.usage();
  return total;
}

Timeline read_timeline(std::istream& trace) {
  Builder builder;
  try {
    read(trace, builder);
  } catch (const Exception& cause) {
    Timeline intact = builder.finish();
    if (intact.turns.empty()) throw;
    intact.damage = cause.what();
    return intact;
  }
  return builder.finish();
}

void mark_running(Timeline& timeline, std::int64_t now_unix_ms) {
  if (timeline.turns.empty() || !timeline.damage.empty()) return;
  TurnRun& turn = timeline.turns.back();
  if (turn.root().status != "unfinished") return;
  for (auto& [id, agent] : turn.agents) {
    if (!agent.has_ended) agent.status = agent.has_begun ? "running" : "queued";
  }
  end_turn_at(turn, std::max(turn.root().end_us, (now_unix_ms - turn.unix_ms) * 1000));
}

}  // namespace tine::trace
