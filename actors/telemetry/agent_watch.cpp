#include "actors/telemetry/agent_watch.hpp"

#include <fmt/format.h>

#include "actors/live/live_turn.hpp"
#include "actors/telemetry/exporter.hpp"
#include "protocols/errors.hpp"
#include "protocols/json.hpp"
#include "protocols/parts.hpp"

namespace tine::telemetry {
namespace {

using SpanKind = trace::OtlpSpan::Kind;
using EventKind = Progress::Kind;

bool has_audience(const live::LiveTurn& turn) {
  return turn.services().watchers.detailed_events && turn.has_listener() && !turn.has_rows();
}

std::string role_of(const AgentId& agent, bool is_curator) {
  if (agent.depth() == 0) return is_curator ? "curator" : "main";
  return agent.kind() == AgentId::Kind::merge ? "merge" : "executor";
}

Progress tool_ending(const Message& result) {
  Progress ending{.kind = EventKind::tool_finished, .text = result.tool, .call = result.call_id};
  if (result.is_error) {
    ending.error = error_in(*data_of(result));
  } else {
    ending.result = data_of(result);
  }
  return ending;
}

Value reply_value(const Message& reply) {
  Json calls = Json::array();
  for (const ToolCall& call : reply.calls) {
    calls.push_back({{"id", call.id},
                     {"name", call.name},
                     {"arguments", parse_json(call.arguments).value_or(Json(call.arguments))}});
  }
  return Value({{"text", reply.content}, {"calls", std::move(calls)}});
}

}  // namespace

std::unique_ptr<AgentWatch> AgentWatch::begin(live::LiveTurn& turn, const AgentId& agent) {
  if (!turn.span_scope() && !has_audience(turn)) return nullptr;
  return std::make_unique<AgentWatch>(turn, agent);
}

AgentWatch::AgentWatch(live::LiveTurn& turn, AgentId agent)
    : turn_(turn),
      tells_(has_audience(turn)),
      own_{.scope = turn.span_scope(), .agent = std::move(agent), .start_us = turn.unix_us()} {
  own_.name = role_of(own_.agent, static_cast<bool>(turn.services().use_store));
}

AgentWatch::~AgentWatch() {
  close_all(turn_.is_suspended() ? std::nullopt
                                 : std::optional(Error{ErrorCode::cancelled, "its agent ended"}));
  if (own_.status.empty()) {
    own_.status = turn_.is_suspended() ? "needs_approval" : "interrupted";
    if (!turn_.is_halted()) own_.error = to_string(ErrorCode::internal);
  }
  own_.end_us = turn_.unix_us();
  if (own_.scope) turn_.services().watchers.exporter->add(std::move(own_));
}

void AgentWatch::see(const Event& event) {
  std::visit([this](const auto& alternative) { this->take(alternative); }, event);
}

void AgentWatch::see(const Effect& effect) {
  std::visit([this](const auto& alternative) { this->take(alternative); }, effect);
}

void AgentWatch::see_run(const RunTool& effect) {
  open(effect.id, SpanKind::tool, effect.name).call_id = effect.call_id;
  if (tells_) run_calls_.insert(effect.call_id);
}

void AgentWatch::listen_to(ModelCall& call) {
  if (!tells_) return;
  call.text_is_draft = !call.on_text;
  call.on_text = [this, answer = std::move(call.on_text)](std::string_view text) {
    has_streamed_ = true;
    turn_.tell_now({.kind = EventKind::agent_text,
                    .agent = own_.agent.text(),
                    .text = std::string(text),
                    .call = model_call_});
    if (answer) answer(text);
  };
}

void AgentWatch::see_retry(const Error& cause) {
  if (!tells_) return;
  has_streamed_ = false;
  turn_.tell_now({.kind = EventKind::model_retried,
                  .agent = own_.agent.text(),
                  .call = model_call_,
                  .error = cause});
}

void AgentWatch::take(const CallModel& effect) {
  const Blueprint& blueprint = turn_.services().rulebook.blueprint();
  const auto& other = blueprint.policy.executor_model;
  const ModelIdentity& model = other && own_.agent.has_executor_model() ? *other : blueprint.model;
  // An agent makes one call at a time, so it has given up on any other.
  for (const auto& [id, span] : open_) {
    if (span.kind != SpanKind::model) continue;
    close(id, {.error = Error{ErrorCode::cancelled, "its agent went on without it"}});
    break;
  }
  if (tells_) tell_refusals(effect.history);
  trace::OtlpSpan& span = open(effect.id, SpanKind::model, model.model);
  span.provider = trace::provider_name(model);
  span.call_id = model_call_ = fmt::format("{}.{}", effect.id.step, effect.id.ordinal);
  has_streamed_ = false;
  tell({.kind = EventKind::model_called, .text = model.model, .call = model_call_});
}

void AgentWatch::tell_refusals(const History& history) {
  const std::set<std::string> run = std::exchange(run_calls_, {});
  if (model_call_.empty() || std::exchange(last_request_, history.digest()) == history.digest())
    return;
  History before = history;
  while (!before.empty() && before.back().role != Role::assistant) before = before.without_last();
  for (const Message* message : history.messages(before.size())) {
    if (!message->is_error || run.contains(message->call_id)) continue;
    if (message->role == Role::tool) {
      tell(tool_ending(*message));
    } else {
      tell({.kind = EventKind::model_retried,
            .call = model_call_,
            .error = Error{ErrorCode::rejected, message->content}});
    }
  }
}

void AgentWatch::take(const CallHook& effect) {
  if (effect.hook == Hook::step || effect.hook == Hook::judge)
    open(effect.id, SpanKind::step, effect.name);
}

void AgentWatch::take(const AskApproval& effect) {
  open(effect.id, SpanKind::step, "approval of " + effect.name);
}

void AgentWatch::take(const Report& effect) {
  if (const auto* fork = std::get_if<ForkFinished>(&effect.event))
    end(to_string(fork->finding.status), fork->finding.error);
  if (const auto* merge = std::get_if<MergeFinished>(&effect.event))
    end(merge->error ? "failed" : "done", merge->error);
}

void AgentWatch::take(const EndTurn& effect) {
  end(to_string(effect.answer.status), effect.error);
}

void AgentWatch::take(const ModelFinished& event) {
  const auto found = open_.find(event.id);
  if (found == open_.end()) return;
  const ModelOutcome& outcome = event.outcome;
  trace::OtlpSpan& span = found->second;
  if (!outcome.model.empty()) span.name = outcome.model;
  span.usage = outcome.usage;
  span.attempts = outcome.attempts;
  span.queued_us = outcome.queued_us;
  span.first_token_us = outcome.first_token_us;
  Progress ending{.error = outcome.error, .usage = outcome.usage};
  if (tells_ && outcome.reply) {
    // A worker's model, or one that does not stream.
    if (!has_streamed_ && !outcome.reply->content.empty())
      tell({.kind = EventKind::agent_text, .text = outcome.reply->content, .call = model_call_});
    ending.result = reply_value(*outcome.reply);
  }
  close(event.id, std::move(ending));
}

void AgentWatch::take(const ToolFinished& event) {
  close(event.id, tool_ending(event.result));
}

void AgentWatch::take(const HookReturned& event) {
  close(event.id, {.error = event.error});
}

void AgentWatch::take(const Decided& event) {
  close(event.id, {.error = event.error});
}

void AgentWatch::take(const ChildCrashed& event) {
  tell({.kind = EventKind::agent_failed, .agent = event.child.text(), .error = event.error});
}

trace::OtlpSpan& AgentWatch::open(EffectId id, SpanKind kind, std::string name) {
  return open_[id] = {.kind = kind,
                      .scope = own_.scope,
                      .agent = own_.agent,
                      .ordinal = calls_++,
                      .name = std::move(name),
                      .start_us = turn_.unix_us()};
}

void AgentWatch::close(EffectId id, Progress ending) {
  auto entry = open_.extract(id);
  if (entry.empty()) return;
  trace::OtlpSpan& span = entry.mapped();
  span.end_us = turn_.unix_us();
  if (ending.error) span.error = to_string(ending.error->code);
  if (span.kind != SpanKind::step) {
    ending.kind =
        span.kind == SpanKind::tool ? EventKind::tool_finished : EventKind::model_finished;
    ending.text = span.name;
    ending.call = span.call_id;
    ending.seconds = static_cast<double>(span.end_us - span.start_us) / 1e6;
    tell(std::move(ending));
  }
  if (span.scope) turn_.services().watchers.exporter->add(std::move(span));
}

void AgentWatch::close_all(const std::optional<Error>& cause) {
  while (!open_.empty()) close(open_.begin()->first, {.error = cause});
}

void AgentWatch::end(std::string_view status, const std::optional<Error>& error) {
  close_all(error.value_or(Error{ErrorCode::cancelled, "its agent ended"}));
  own_.status = status;
  if (!error) return;
  own_.error = to_string(error->code);
  tell({.kind = EventKind::agent_failed, .error = error});
}

void AgentWatch::tell(Progress event) {
  if (!tells_) return;
  if (event.agent.empty()) event.agent = own_.agent.text();
  turn_.emit(std::move(event));
}

}  // namespace tine::telemetry
