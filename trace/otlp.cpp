#include "trace/otlp.hpp"

#include <charconv>
#include <map>

#include <fmt/format.h>

#include "protocols/digest.hpp"

namespace tine::trace {
namespace {

constexpr int internal_kind = 1;
constexpr int client_kind = 3;
constexpr int error_status = 2;

std::string span_id_text(std::uint64_t id) {
  return fmt::format("{:016x}", id);
}

void add_usage(Json& attributes, const Usage& usage) {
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
  if (usage.cost) attributes["tine.cost"] = *usage.cost;
}

/// OTLP/JSON writes 64-bit numbers as strings.
Json key_values(const Json& attributes) {
  Json list = Json::array();
  for (const auto& [key, value] : attributes.items()) {
    const Json typed = value.is_string()         ? Json{{"stringValue", value}}
                       : value.is_number_float() ? Json{{"doubleValue", value}}
                                                 : Json{{"intValue", value.dump()}};
    list.push_back({{"key", key}, {"value", typed}});
  }
  return list;
}

Json span_json(const OtlpSpan& span) {
  const SpanScope& scope = *span.scope;
  const std::string& agent = span.agent.text();
  const bool is_agent = span.kind == OtlpSpan::Kind::agent;
  const std::uint64_t parent = !is_agent                 ? scope.id_of(agent)
                               : span.agent.depth() == 0 ? scope.caller.span
                                                         : scope.id_of(span.agent.parent().text());
  const std::string own_name = is_agent ? agent : fmt::format("{}#{}", agent, span.ordinal);
  Json json{{"traceId", scope.caller.trace},
            {"spanId", span_id_text(scope.id_of(own_name))},
            {"name", span.title()},
            {"kind", span.kind == OtlpSpan::Kind::model ? client_kind : internal_kind},
            {"startTimeUnixNano", std::to_string(span.start_us * 1000)},
            {"endTimeUnixNano", std::to_string(span.end_us * 1000)},
            {"attributes", key_values(span.attributes())}};
  if (parent != 0) json["parentSpanId"] = span_id_text(parent);
  if (!span.error.empty()) json["status"] = {{"code", error_status}};
  return json;
}

}  // namespace

std::optional<TraceParent> TraceParent::parse(std::string_view header) {
  // A later version may add fields after these.
  constexpr std::string_view form = "xx-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx-xxxxxxxxxxxxxxxx-xx";
  const auto fits = [](char wanted, char c) {
    return wanted == '-' ? c == '-' : (c >= '0' && c <= '9') || (c >= 'a' && c <= 'f');
  };
  if (!std::ranges::equal(form, header.substr(0, form.size()), fits) || header.starts_with("ff") ||
      (header.size() > form.size() && (header.starts_with("00") || header[form.size()] != '-')))
    return std::nullopt;
  const auto number = [](std::string_view digits) {
    std::uint64_t value = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), value, 16);
    return value;
  };
  TraceParent parent{std::string(header.substr(3, 32)), number(header.substr(36, 16)),
                     (number(header.substr(53, 2)) & 1U) != 0};
  if (parent.span == 0 || parent.trace.find_first_not_of('0') == std::string::npos)
    return std::nullopt;
  return parent;
}

SpanScope::SpanScope(std::string in_session, const AgentId& turn, std::int64_t unix_ms,
                     std::string_view traceparent)
    : session(std::move(in_session)),
      seed(digest(fmt::format("{}/{}/{}", session, turn.text(), unix_ms))),
      caller(TraceParent::parse(traceparent)
                 .value_or(TraceParent{span_id_text(id_of("trace")) + span_id_text(id_of("id"))})) {
}

std::uint64_t SpanScope::id_of(std::string_view name) const {
  return digest(name, seed);
}

std::string OtlpSpan::title() const {
  if (kind == Kind::step) return name;
  return (kind == Kind::agent   ? "invoke_agent "
          : kind == Kind::model ? "chat "
                                : "execute_tool ") +
         name;
}

Json OtlpSpan::attributes() const {
  Json all{{"gen_ai.conversation.id", scope->session}};
  if (kind == Kind::agent) {
    all.update({{"gen_ai.operation.name", "invoke_agent"},
                {"gen_ai.agent.name", name},
                {"gen_ai.agent.id", agent.text()},
                {"tine.status", status}});
  } else if (kind == Kind::model) {
    all.update({{"gen_ai.operation.name", "chat"},
                {"gen_ai.provider.name", provider},
                {"gen_ai.request.model", name}});
    if (usage) add_usage(all, *usage);
    if (attempts > 1) all["tine.attempts"] = attempts;
    if (queued_us > 0) all["tine.queued_s"] = static_cast<double>(queued_us) / 1e6;
    if (first_token_us > 0)
      all["gen_ai.response.time_to_first_chunk"] = static_cast<double>(first_token_us) / 1e6;
  } else if (kind == Kind::tool) {
    all.update({{"gen_ai.operation.name", "execute_tool"},
                {"gen_ai.tool.name", name},
                {"gen_ai.tool.call.id", call_id}});
  }
  if (!error.empty()) all["error.type"] = error;
  return all;
}

std::string provider_name(const ModelIdentity& model) {
  static const std::map<std::string, std::string> known{{"openai-responses", "openai"},
                                                        {"gemini", "gcp.gemini"},
                                                        {"vertex", "gcp.vertex_ai"},
                                                        {"azure", "azure.ai.openai"},
                                                        {"bedrock", "aws.bedrock"}};
  if (model.provider.empty()) return model.dialect.substr(0, model.dialect.find('-'));
  const auto found = known.find(model.provider);
  return found == known.end() ? model.provider : found->second;
}

Json otlp_request(std::span<const OtlpSpan> spans, const std::string& service) {
  Json scope{{"scope", {{"name", "tine"}, {"version", TINE_VERSION}}}, {"spans", Json::array()}};
  for (const OtlpSpan& span : spans) scope["spans"].push_back(span_json(span));
  Json resource{{"resource", {{"attributes", key_values({{"service.name", service}})}}}};
  resource["scopeSpans"].push_back(std::move(scope));
  Json request;
  request["resourceSpans"].push_back(std::move(resource));
  return request;
}

}  // namespace tine::trace
