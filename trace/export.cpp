#include "trace/export.hpp"

#include "trace/otlp.hpp"

namespace tine::trace {
namespace {

std::vector<OtlpSpan> spans_of(const TurnRun& turn, const AgentRun& agent,
                               const std::shared_ptr<const SpanScope>& scope) {
  const std::int64_t origin_us = turn.unix_ms * 1000;
  const bool has_failed =
      agent.status == "failed" || agent.status == "timed_out" || agent.status == "cancelled";
  std::vector<OtlpSpan> spans{{.scope = scope,
                               .agent = agent.id,
                               .name = agent.role,
                               .start_us = origin_us + agent.start_us,
                               .end_us = origin_us + agent.end_us,
                               .error = has_failed ? agent.status : "",
                               .status = agent.status}};
  for (const Span& call : agent.spans) {
    OtlpSpan span{
        .kind = call.kind == Span::Kind::tool ? OtlpSpan::Kind::tool : OtlpSpan::Kind::step,
        .scope = scope,
        .agent = agent.id,
        .ordinal = spans.size() - 1,
        .name = call.name,
        .start_us = origin_us + call.start_us,
        .end_us = origin_us + call.end_us.value_or(agent.end_us),
        .error = std::string(call.error ? to_string(call.error->code) : ""),
        .call_id = call.call_id,
        .attempts = call.attempts,
        .queued_us = call.queued_us,
        .first_token_us = call.first_token_us};
    if (call.kind == Span::Kind::model) {
      span.kind = OtlpSpan::Kind::model;
      span.provider = provider_name(*call.model);
      if (call.end_us) span.usage = call.usage;
    }
    spans.push_back(std::move(span));
  }
  return spans;
}

std::shared_ptr<const SpanScope> scope_of(const Timeline& timeline, const TurnRun& turn) {
  return std::make_shared<const SpanScope>(timeline.session, turn.id, turn.unix_ms, "");
}

Json label(std::string_view what, int process, int lane, const std::string& name) {
  return {{"ph", "M"}, {"name", what}, {"pid", process}, {"tid", lane}, {"args", {{"name", name}}}};
}

}  // namespace

Json to_opentelemetry(const Timeline& timeline) {
  std::vector<OtlpSpan> spans;
  for (const TurnRun& turn : timeline.turns) {
    const auto scope = scope_of(timeline, turn);
    for (const AgentRun* agent : turn.in_tree_order())
      std::ranges::move(spans_of(turn, *agent, scope), std::back_inserter(spans));
  }
  return otlp_request(spans, "tine");
}

Json to_chrome(const Timeline& timeline) {
  Json events = Json::array();
  for (int process = 0; const TurnRun& turn : timeline.turns) {
    events.push_back(label("process_name", ++process, 0, "turn " + turn.id.text()));
    const std::int64_t origin_us = (turn.unix_ms - timeline.turns.front().unix_ms) * 1000;
    int lane = 0;
    const auto add = [&](const std::string& name, std::int64_t start_us, std::int64_t end_us,
                         const Json& details) {
      events.push_back({{"ph", "X"},
                        {"name", name},
                        {"pid", process},
                        {"tid", lane},
                        {"ts", origin_us + start_us},
                        {"dur", end_us - start_us},
                        {"args", details}});
    };
    for (const AgentRun* agent : turn.in_tree_order()) {
      events.push_back(label("thread_name", process, ++lane, agent->role + ' ' + agent->id.text()));
      add(agent->role, agent->start_us, agent->end_us,
          {{"status", agent->status}, {"critical", agent->is_critical}});
      // Slices in one lane must nest, so a call that overlaps the one before gets another lane.
      const std::vector<OtlpSpan> described = spans_of(turn, *agent, scope_of(timeline, turn));
      std::size_t number = 0;
      for (std::int64_t busy_until = 0; const Span& span : agent->spans) {
        if (span.start_us < busy_until) {
          events.push_back(
              label("thread_name", process, ++lane, agent->role + ' ' + agent->id.text()));
        }
        busy_until = span.end_us.value_or(agent->end_us);
        const OtlpSpan& call = described[++number];
        add(call.title(), span.start_us, busy_until, call.attributes());
      }
    }
  }
  return {{"traceEvents", events}, {"displayTimeUnit", "ms"}};
}

}  // namespace tine::trace
