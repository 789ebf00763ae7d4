#include "trace/export.hpp"

#include <fmt/format.h>

#include "protocols/digest.hpp"

namespace tine::trace {
namespace {

constexpr int internal_kind = 1;
constexpr int client_kind = 3;
constexpr int error_status = 2;

std::string name_of(const Span& span) {
  if (span.kind == Span::Kind::step) return span.name;
  return (span.kind == Span::Kind::model ? "chat " : "execute_tool ") + span.name;
}

/// OpenTelemetry's well-known value, where there is one.
std::string provider_name(const ModelIdentity& model) {
  const std::map<std::string, std::string> known{{"openai-responses", "openai"},
                                                 {"gemini", "gcp.gemini"},
                                                 {"vertex", "gcp.vertex_ai"},
                                                 {"azure", "azure.ai.openai"},
                                                 {"bedrock", "aws.bedrock"}};
  if (model.provider.empty()) return model.dialect.substr(0, model.dialect.find('-'));
  const auto found = known.find(model.provider);
  return found == known.end() ? model.provider : found->second;
}

Json attributes_of(const Span& span) {
  Json attributes = Json::object();
  if (span.kind == Span::Kind::model) {
    const Usage& usage = span.usage;
    attributes = {{"gen_ai.operation.name", "chat"},
                  {"gen_ai.provider.name", provider_name(*span.model)},
                  {"gen_ai.request.model", span.name}};
    // A count that was not reported is not zero.
    if (usage.uncounted_calls == 0) {
      attributes["gen_ai.usage.input_tokens"] = usage.input_tokens;
      attributes["gen_ai.usage.output_tokens"] = usage.output_tokens;
    }
    if (usage.uncounted_calls + usage.uncounted_cache_calls == 0) {
      attributes["gen_ai.usage.cache_read.input_tokens"] = usage.cached_tokens;
      attributes["gen_ai.usage.cache_write.input_tokens"] = usage.cache_write_tokens;
    }
    // Both names are in use.
    if (usage.cache_write_tokens > 0)
      attributes["gen_ai.usage.cache_creation.input_tokens"] = usage.cache_write_tokens;
  } else if (span.kind == Span::Kind::tool) {
    attributes = {{"gen_ai.operation.name", "execute_tool"},
                  {"gen_ai.tool.name", span.name},
                  {"gen_ai.tool.call.id", span.call_id}};
  }
  if (span.error) attributes["error.type"] = to_string(span.error->code);
  return attributes;
}

/// OTLP/JSON writes 64-bit numbers as strings.
Json key_values(const Json& attributes) {
  Json list = Json::array();
  for (const auto& [key, value] : attributes.items()) {
    const Json typed =
        value.is_string() ? Json{{"stringValue", value}} : Json{{"intValue", value.dump()}};
    list.push_back({{"key", key}, {"value", typed}});
  }
  return list;
}

class OtlpTurn {
 public:
  OtlpTurn(const Timeline& timeline, const TurnRun& turn, Json& spans)
      : session_(timeline.session),
        turn_(turn),
        spans_(spans),
        seed_(digest(fmt::format("{}/{}/{}", timeline.session, turn.id.text(), turn.unix_ms))) {}

  void add(const AgentRun& agent, const std::string& parent) {
    Json attributes{{"gen_ai.operation.name", "invoke_agent"},
                    {"gen_ai.agent.name", agent.role},
                    {"gen_ai.agent.id", agent.id.text()},
                    {"gen_ai.conversation.id", session_}};
    if (agent.status == "failed" || agent.status == "timed_out" || agent.status == "cancelled") {
      attributes["error.type"] = agent.status;
    }
    add_span(agent.id.text(), parent, "invoke_agent " + agent.role, {agent.start_us, agent.end_us},
             attributes);
    for (std::size_t index = 0; const Span& span : agent.spans) {
      add_span(fmt::format("{}#{}", agent.id.text(), index++), agent.id.text(), name_of(span),
               {span.start_us, span.end_us.value_or(agent.end_us)}, attributes_of(span));
    }
    for (const AgentId& child : agent.children) add(turn_.agents.at(child), agent.id.text());
  }

 private:
  std::string span_id(const std::string& name) const {
    return fmt::format("{:016x}", digest(name, seed_));
  }
  std::string nanoseconds(std::int64_t at_us) const {
    return std::to_string(((turn_.unix_ms * 1000) + at_us) * 1000);
  }

  void add_span(const std::string& id, const std::string& parent, const std::string& name,
                std::pair<std::int64_t, std::int64_t> times_us, const Json& attributes) {
    Json span{{"traceId", span_id("trace") + span_id("id")},
              {"spanId", span_id(id)},
              {"name", name},
              {"kind", name.starts_with("chat ") ? client_kind : internal_kind},
              {"startTimeUnixNano", nanoseconds(times_us.first)},
              {"endTimeUnixNano", nanoseconds(times_us.second)},
              {"attributes", key_values(attributes)}};
    if (!parent.empty()) span["parentSpanId"] = span_id(parent);
    if (attributes.contains("error.type")) span["status"] = {{"code", error_status}};
    spans_.push_back(std::move(span));
  }

  const std::string& session_;
  const TurnRun& turn_;
  Json& spans_;
  std::uint64_t seed_;
};

Json label(std::string_view what, int process, int lane, const std::string& name) {
  return {{"ph", "M"}, {"name", what}, {"pid", process}, {"tid", lane}, {"args", {{"name", name}}}};
}

}  // namespace

Json to_opentelemetry(const Timeline& timeline) {
  Json spans = Json::array();
  for (const TurnRun& turn : timeline.turns) OtlpTurn(timeline, turn, spans).add(turn.root(), "");
  const Json scope{{"scope", {{"name", "tine"}}}, {"spans", spans}};
  const Json resource{{"resource", {{"attributes", key_values({{"service.name", "tine"}})}}},
                      {"scopeSpans", Json::array({scope})}};
  return {{"resourceSpans", Json::array({resource})}};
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
      for (std::int64_t busy_until = 0; const Span& span : agent->spans) {
        if (span.start_us < busy_until) {
          events.push_back(
              label("thread_name", process, ++lane, agent->role + ' ' + agent->id.text()));
        }
        busy_until = span.end_us.value_or(agent->end_us);
        add(name_of(span), span.start_us, busy_until, attributes_of(span));
      }
    }
  }
  return {{"traceEvents", events}, {"displayTimeUnit", "ms"}};
}

}  // namespace tine::trace
