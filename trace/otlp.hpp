#pragma once

// Spans as OpenTelemetry takes them, with the GenAI attributes. They hold no message's text.

#include <span>

#include "protocols/agent_id.hpp"
#include "protocols/blueprint.hpp"

namespace tine::trace {

/// A W3C trace context.
struct TraceParent {
  /// Empty if it is not valid.
  static std::optional<TraceParent> parse(std::string_view header);

  std::string trace;
  std::uint64_t span = 0;
  bool is_sampled = true;
};

/// What the spans of one turn share.
struct SpanScope {
  /// Without a valid `traceparent`, the turn is a trace of its own, in every process that runs it.
  SpanScope(std::string in_session, const AgentId& turn, std::int64_t unix_ms,
            std::string_view traceparent);

  std::uint64_t id_of(std::string_view name) const;

  std::string session;
  std::uint64_t seed;
  TraceParent caller;
};

struct OtlpSpan {
  enum class Kind { agent, model, tool, step };

  Kind kind = Kind::agent;
  std::shared_ptr<const SpanScope> scope;
  AgentId agent;
  std::size_t ordinal = 0;    ///< Among its agent's calls.
  std::string name;           ///< The agent's role, the model, the tool or the step.
  std::int64_t start_us = 0;  ///< Since 1970.
  std::int64_t end_us = 0;
  std::string error;  ///< Its code; empty if it has not failed.

  std::string status;    ///< Of an agent.
  std::string call_id;   ///< Of a tool.
  std::string provider;  ///< The rest is of a model call.
  std::optional<Usage> usage;
  int attempts = 1;
  std::int64_t queued_us = 0;
  std::int64_t first_token_us = 0;

  std::string title() const;
  Json attributes() const;
};

/// OpenTelemetry's well-known name, where there is one.
std::string provider_name(const ModelIdentity& model);

/// An ExportTraceServiceRequest, as OTLP writes it in JSON.
Json otlp_request(std::span<const OtlpSpan> spans, const std::string& service);

}  // namespace tine::trace
