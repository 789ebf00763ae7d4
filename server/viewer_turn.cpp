#include "server/viewer_turn.hpp"

#include <ranges>

#include <boost/describe/enum_to_string.hpp>

#include "prompts/budget.hpp"
#include "protocols/json.hpp"
#include "protocols/names.hpp"
#include "protocols/result_json.hpp"
#include "protocols/tokens.hpp"
#include "trace/encoder.hpp"
#include "trace/summary.hpp"

namespace tine::server {
namespace {

Json failure_json(const std::optional<Error>& error) {
  return error ? Json{{"code", to_string(error->code)}, {"message", error->message}} : Json();
}

Json phase_json(const trace::Phase& phase) {
  Json json{{"kind", trace::to_string(phase.kind)},
            {"start_us", phase.start_us},
            {"end_us", phase.end_us}};
  if (phase.error != nullptr) json["error"] = phase.error->message;
  return json;
}

Json call_json(const trace::Span& span, RequestTables& tables) {
  Json retried = Json::array();
  for (const FailedAttempt& attempt : span.retried) {
    retried.push_back({{"error", failure_json(attempt.error)},
                       {"queued_us", attempt.queued_us},
                       {"start_us", attempt.sent_us},
                       {"end_us", attempt.failed_us}});
  }
  return {{"n", span.request},
          {"prefix", tables.add(*span.blueprint)},
          {"last", tables.add(span.history)},
          {"input_tokens", span.usage.input_tokens},
          {"cached_tokens", cached_share(span.usage) ? Json(span.usage.cached_tokens) : Json()},
          {"output_tokens", span.usage.output_tokens},
          {"cost", span.usage.cost ? Json(*span.usage.cost) : Json()},
          {"attempts", span.attempts},
          {"retried", std::move(retried)},
          {"queued_us", span.queued_us},
          {"sent_us", span.sent_us ? Json(*span.sent_us) : Json()},
          {"first_token_us", span.first_token_us > 0 ? Json(span.first_token_us) : Json()},
          {"turns_to_compact", span.turns_to_compact.value_or(0)}};
}

Json spans_json(const trace::AgentRun& agent, const std::vector<trace::Span>& spans,
                RequestTables& tables) {
  Json list = Json::array();
  for (const trace::Span& span : spans) {
    Json phases = Json::array();
    for (const trace::Phase& phase : trace::phases_of(agent, span))
      phases.push_back(phase_json(phase));
    const bool is_tool = span.kind == trace::Span::Kind::tool;
    list.push_back({{"kind", span.request > 0   ? "model"
                             : is_tool          ? "tool"
                             : span.is_approval ? "approval"
                                                : "hook"},
                    {"name", span.name},
                    {"step", span.step},
                    {"end_step", span.end_step},
                    {"start_us", span.start_us},
                    {"end_us", span.end_us ? Json(*span.end_us) : Json()},
                    {"until_us", agent.end_of(span)},
                    {"given_up", span.given_up_us.has_value() || (agent.has_ended && !span.end_us)},
                    {"phases", std::move(phases)},
                    {"input", span.input},
                    {"output", span.output},
                    {"error", span.error ? span.error->message : ""}});
    if (span.request > 0) list.back()["request"] = call_json(span, tables);
  }
  return list;
}

Json fork_run_json(const trace::ForkRun& fork) {
  const Join& join = fork.join;
  return {{"round", fork.round},
          {"tool", fork.tool},
          {"width", fork.width},
          {"demands", fork.demands},
          {"start_us", fork.start_us},
          {"queued", fork.queued},
          {"unstarted", fork.unstarted},
          {"why_unstarted", fork.why_unstarted ? fork.why_unstarted->message : ""},
          {"join", Json{{"first", join.first},
                        {"deadline_s", join.deadline_s},
                        {"stop_on_failure", join.stop_on_failure},
                        {"good", join.good},
                        {"best", boost::describe::enum_to_string(join.best, "")},
                        {"by", join.by}}}};
}

Json lane_json(const trace::AgentRun& agent, RequestTables& tables) {
  const bool is_root = agent.id.depth() == 0;
  Json forks = Json::array();
  for (const trace::ForkRun& fork : agent.forks) forks.push_back(fork_run_json(fork));
  return {{"id", agent.id.text()},
          {"parent", is_root ? "" : agent.id.parent().text()},
          {"round", is_root ? 0 : agent.id.round()},
          {"attempt", agent.role == "executor" ? agent.id.attempt() : 0},
          {"role", agent.role},
          {"task", agent.task},
          {"label", agent.label},
          {"demand", agent.demand->is_null() ? "" : agent.demand.text()},
          {"result", agent.result->is_null() ? "" : agent.result.text()},
          {"status", agent.status},
          {"outcome", trace::outcome_of(agent)},
          {"score", agent.score ? Json(*agent.score) : Json()},
          {"error", failure_json(agent.error)},
          {"notices", agent.notices},
          {"asked_us", agent.asked_us},
          {"start_us", agent.start_us},
          {"end_us", agent.end_us},
          {"ended", agent.has_ended},
          {"critical", agent.is_critical},
          {"usage", usage_json(agent.usage())},
          {"forks", std::move(forks)},
          {"spans", spans_json(agent, agent.spans, tables)},
          {"hooks", spans_json(agent, agent.hooks, tables)}};
}

Json summary_json(const trace::Summary& summary) {
  const auto ids_of = [](const std::vector<const trace::AgentRun*>& agents) {
    Json ids = Json::array();
    for (const trace::AgentRun* agent : agents) ids.push_back(agent->id.text());
    return ids;
  };
  Json causes = Json::array();
  for (const trace::Cause& cause : summary.causes) {
    causes.push_back({{"of", cause.of},
                      {"error", failure_json(cause.error)},
                      {"varies", cause.varies},
                      {"count", cause.count},
                      {"agents", ids_of(cause.agents)}});
  }
  Json path = Json::array();
  for (const trace::Phase& phase : summary.path) {
    path.push_back(phase_json(phase));
    path.back()["agent"] = phase.agent->id.text();
    path.back()["step"] =
        phase.span == nullptr ? 0 : std::max(phase.span->step, phase.span->end_step);
  }
  return {{"waited_for", summary.waited_for},
          {"outcomes", summary.outcomes},
          {"causes", std::move(causes)},
          {"slowest", ids_of(summary.slowest)},
          {"path", std::move(path)}};
}

}  // namespace

int RequestTables::add(const History& history) {
  std::vector<History> missing;
  History known = history;
  for (; !positions_.contains(known.digest()); known = known.without_last())
    missing.push_back(known);
  int last = positions_.at(known.digest());
  for (const History& one : std::views::reverse(missing)) {
    const Message& message = one.back();
    std::string text = message.content;
    for (const ToolCall& call : message.calls)
      text.append(text.empty() ? "" : "\n").append(call.name + ' ') += call.arguments;
    messages.push_back({{"after", last},
                        {"role", boost::describe::enum_to_string(message.role, "")},
                        {"text", text},
                        {"tokens", guess_tokens(message)}});
    last = positions_[one.digest()] = static_cast<int>(messages.size()) - 1;
  }
  return last;
}

int RequestTables::add(const Blueprint& blueprint) {
  const auto [entry, is_new] = blueprints_.try_emplace(&blueprint, prefixes.size());
  if (!is_new) return entry->second;
  std::string text;
  for (const auto& [name, description, parameters] : blueprint.prefix.tools)
    text.append(name).append(": ").append(description).append(" ").append(dump_json(parameters)) +=
        '\n';
  const PartSizes sizes = prompts::sizes_of(blueprint.prefix);
  Json settings = Json::parse(trace::encode(blueprint.policy));
  settings["model"] = {{"provider", blueprint.model.provider}, {"name", blueprint.model.model}};
  prefixes.push_back({{"text", blueprint.prefix.system + "\n\n" + text},
                      {"tokens", sizes.instructions + sizes.tools},
                      {"settings", std::move(settings)}});
  return entry->second;
}

Json viewer_turn(const trace::TurnRun& turn, RequestTables& tables) {
  Json agents = Json::array();
  for (const trace::AgentRun* agent : turn.in_tree_order())
    agents.push_back(lane_json(*agent, tables));
  Json json{{"id", turn.id.text()},
            {"unix_ms", turn.unix_ms},
            {"answer", turn.answer},
            {"is_shard", turn.is_shard},
            {"usage", usage_json(turn.usage())},
            {"summary", summary_json(trace::summary_of(turn))}};
  json["agents"] = std::move(agents);
  return json;
}

}  // namespace tine::server
