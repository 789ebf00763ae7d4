#include "trace/timeline.hpp"

#include <algorithm>

#include "protocols/dialogue.hpp"
#include "protocols/errors.hpp"
#include "protocols/findings.hpp"
#include "protocols/json.hpp"
#include "protocols/parts.hpp"
#include "trace/reader.hpp"

namespace tine::trace {
namespace {

std::string describe(const Message& reply) {
  std::string text = reply.content;
  for (const ToolCall& call : reply.calls) {
    text.append(text.empty() ? "" : " ").append(call.name) += call.arguments;
  }
  return text;
}

void mark_critical(TurnRun& turn, AgentRun& agent) {
  agent.is_critical = true;
  std::map<std::pair<int, AgentId::Kind>, AgentRun*> last_of_round;
  for (const AgentId& id : agent.children) {
    AgentRun& child = turn.agents.at(id);
    AgentRun*& last = last_of_round[{id.round(), id.kind()}];
    const auto lateness = [](const AgentRun& run) {
      return std::pair(run.status == "unfinished", run.end_us);
    };
    if (last == nullptr || lateness(child) >= lateness(*last)) last = &child;
  }
  for (const auto& [round, child] : last_of_round) mark_critical(turn, *child);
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
    }
    if (std::exchange(is_suspended_, false))
      rename_statuses(to_string(TurnStatus::needs_approval), "unfinished");
    now_ = step.at_us;
    step_ = step.number;
    agent_ = &timeline_.turns.back().agents[step.agent];
    agent_->end_us = now_;
    std::visit([this](const auto& event) { this->take(event); }, step.event);
    for (const Effect& effect : step.effects()) {
      std::visit([this](const auto& alternative) { this->take(alternative); }, effect);
    }
  }

  Timeline finish() {
    for (TurnRun& turn : timeline_.turns) {
      std::int64_t last_us = 0;
      for (const auto& [id, agent] : turn.agents) last_us = std::max(last_us, agent.end_us);
      for (auto& [id, agent] : turn.agents) {
        if (agent.status == "unfinished" || agent.status == to_string(TurnStatus::needs_approval))
          agent.end_us = last_us;
      }
      mark_critical(turn, turn.agents.at(turn.id));
    }
    return std::move(timeline_);
  }

 private:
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
    timeline_.turns.back().request_id = event.request_id;
    timeline_.turns.back().request = whole_request(event.session.history, event.text);
  }

  void take(const CuratorStarted& event) {
    agent_->role = "curator";
    timeline_.turns.back().unix_ms = event.unix_ms;
  }

  void take(const Spawn& effect) {
    AgentRun child{.id = effect.child, .role = "merge", .start_us = now_, .end_us = now_};
    if (const auto* executor = std::get_if<ExecutorStarted>(&effect.start)) {
      const Value& demand = executor->scope.demand;
      child.role = "executor";
      child.task = demand->contains("task") ? text_member(*demand, "task") : demand.text();
    }
    agent_->children.push_back(effect.child);
    timeline_.turns.back().agents[effect.child] = std::move(child);
  }

  void take(const CallModel& effect) {
    if (!blueprint_) {
      throw Exception(ErrorCode::storage, "the trace has a step before its settings");
    }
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
                     .input = effect.arguments.text()});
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
      open(effect.id, {.kind = Span::Kind::step, .name = effect.name});
  }

  void take(const ModelFinished& event) {
    Span* span = close(event.id, event.outcome.reply ? describe(*event.outcome.reply) : "");
    if (span == nullptr) return;
    span->usage = event.outcome.usage;
    span->facts = event.request;
    span->queued_us = event.outcome.queued_us;
    span->first_byte_us = event.outcome.first_byte_us;
    span->error = event.outcome.error;
    // A call that was open when the trace branched went out with the new prefix.
    span->blueprint = blueprint_;
    span->model = &model();
    span->name = event.outcome.model.empty() ? model().model : event.outcome.model;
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
    close(event.id, event.error ? dump_json(error_json(*event.error)) : event.output.text());
  }

  void take(const ChildCrashed& event) {
    timeline_.turns.back().agents[event.child].status = "failed";
  }

  void take(const Report& effect) {
    if (const auto* fork = std::get_if<ForkFinished>(&effect.event)) {
      agent_->status = to_string(fork->finding.status);
      agent_->result = fork->finding.result;
      abandon_calls(fork->finding.error);
    }
    if (const auto* merge = std::get_if<MergeFinished>(&effect.event)) {
      agent_->status = merge->error ? "failed" : "done";
      abandon_calls(merge->error);
    }
  }

  void take(const EndTurn& effect) {
    agent_->status = to_string(effect.answer.status);
    timeline_.turns.back().items = effect.answer.items;
    abandon_calls(effect.error.value_or(Error{ErrorCode::timed_out, "the turn ran out of time"}));
    timeline_.turns.back().answer = effect.error ? effect.error->message : effect.answer.text;
  }

  template <class Other>
  void take(const Other& /*unused*/) {}

  void abandon_calls(const std::optional<Error>& reason) {
    for (Span& span : agent_->spans) {
      if (!span.end_us) span.error = reason;
    }
  }

  void open(EffectId id, Span span) {
    span.start_us = now_;
    span.step = step_;
    open_[{agent_->id, id}] = agent_->spans.size();
    agent_->spans.push_back(std::move(span));
  }

  Span* close(EffectId id, std::string output) {
    const auto entry = open_.extract({agent_->id, id});
    if (entry.empty()) return nullptr;
    Span& span = agent_->spans.at(entry.mapped());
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
  std::map<std::pair<AgentId, EffectId>, std::size_t> open_;
};

}  // namespace

Usage AgentRun::usage() const {
  Usage total;
  for (const Span& span : spans) total += span.usage;
  return total;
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

}  // namespace tine::trace
