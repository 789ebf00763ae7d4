#include "apps/cli/trace_tree.hpp"

#include <fmt/format.h>

#include "apps/cli/console.hpp"
#include "memory/context.hpp"
#include "protocols/errors.hpp"
#include "protocols/text.hpp"
#include "trace/summary.hpp"

namespace tine::cli {
namespace {

Json request_json(const trace::Span& span) {
  Json json{
      {"request", span.request},
      {"attempts", span.attempts},
      {"retried", Json::array()},
      {"queued_ms", to_ms(span.queued_us)},
      {"first_token_ms", span.first_token_us > 0 ? Json(to_ms(span.first_token_us)) : Json()}};
  for (const FailedAttempt& attempt : span.retried) {
    json["retried"].push_back({{"error", error_json(attempt.error)["error"]},
                               {"queued_ms", to_ms(attempt.queued_us)},
                               {"start_ms", to_ms(attempt.sent_us)},
                               {"end_ms", to_ms(attempt.failed_us)}});
  }
  if (span.facts) {
    json["version"] = span.facts->version;
    const auto& [instructions, tools, memory, history, material] = span.facts->tokens;
    json["tokens"] = {{"instructions", instructions},
                      {"tools", tools},
                      {"memory", memory},
                      {"history", history},
                      {"material", material}};
    json["passages"] = span.passages;
    json["cited"] = span.facts->cited;
  }
  if (span.rewrite) json["removed"] = span.rewrite->removed;
  if (span.turns_to_compact) json["turns_to_compact"] = *span.turns_to_compact;
  return json;
}

std::string describe_request(const trace::Span& span) {
  std::string text = fmt::format("request {}", span.request);
  if (span.attempts == 0) text += ", not sent";
  if (span.attempts > 1) text += fmt::format(", {} attempts", span.attempts);
  // Less is what admission takes when nobody is ahead.
  if (span.queued_us >= 1000) text += ", queued " + trace::time_text(span.queued_us);
  if (span.first_token_us > 0) text += ", first token " + trace::time_text(span.first_token_us);
  if (span.turns_to_compact)
    text += fmt::format(", for a brief of {} turns", *span.turns_to_compact);
  for (const Rewrite rewrite = span.rewrite.value_or(Rewrite());
       const auto& [kind, tokens] : rewrite.removed)
    text += fmt::format(", {} -{}", kind, tokens);
  if (span.facts && !span.facts->cited.empty())
    text +=
        fmt::format(", cites {} of {} passages", span.facts->cited.size(), span.passages.size());
  return text;
}

Json agent_json(const trace::AgentRun& agent) {
  Json calls = Json::array();
  for (const trace::Span& span : agent.spans) {
    calls.push_back({{"name", span.name},
                     {"step", span.step},
                     {"start_ms", to_ms(span.start_us)},
                     {"end_ms", span.end_us ? Json(to_ms(*span.end_us)) : Json()}});
    if (span.request > 0) calls.back().update(request_json(span));
    if (span.error) calls.back()["error"] = span.error->message;
  }
  return {{"id", agent.id.text()},
          {"role", agent.role},
          {"task", agent.task},
          {"label", agent.label},
          {"status", agent.status},
          {"outcome", trace::outcome_of(agent)},
          {"error", agent.error ? error_json(*agent.error)["error"] : Json()},
          {"notices", agent.notices},
          {"waited_ms", to_ms(agent.start_us - agent.asked_us)},
          {"start_ms", to_ms(agent.start_us)},
          {"end_ms", to_ms(agent.end_us)},
          {"critical", agent.is_critical},
          {"usage", usage_json(agent.usage())},
          {"calls", calls}};
}

void print_timed(const std::string& mark, std::int64_t start_us, std::optional<std::int64_t> end_us,
                 std::size_t indent, const std::string& text) {
  print_line(fmt::format("{:>5} {:>9.1f} {:>9}  {:{}}{}", mark, to_ms(start_us),
                         end_us ? fmt::format("{:.1f}", to_ms(*end_us - start_us)) : "-", "",
                         indent, trim(text)));
}

void print_span(const trace::Span& span, std::size_t indent) {
  const std::string name = span.request > 0 ? describe_request(span) : one_line(span.name);
  std::string rest = span.error
                         ? one_line(span.error->message)
                         : describe_usage(span.usage) + one_line(span.input, max_label_bytes);
  if (!span.end_us && span.given_up_us) rest.insert(0, rest.empty() ? "given up" : "given up: ");
  print_timed(std::to_string(span.step), span.start_us,
              span.end_us ? span.end_us : span.given_up_us, indent, name + "  " + rest);
  for (int number = 0; const FailedAttempt& attempt : span.retried) {
    print_timed("", attempt.sent_us, attempt.failed_us, indent + 2,
                fmt::format("attempt {} failed: {}", ++number, one_line(attempt.error.message)));
  }
}

void print_agent(const trace::AgentRun& agent) {
  const std::size_t indent = std::size_t{2} * agent.id.depth();
  const std::string outcome = trace::outcome_of(agent);
  print_timed(
      agent.is_critical ? "*" : "", agent.start_us, agent.end_us, indent,
      fmt::format("{} {}  {}{}  {}", agent.role, agent.id.text(), agent.status,
                  outcome == agent.status ? "" : ", " + replace_all(outcome, "_", " "),
                  agent.label.empty() ? one_line(agent.task, max_label_bytes) : agent.label));
  if (agent.asked_us < agent.start_us)
    print_timed("", agent.asked_us, agent.start_us, indent + 4, "waited for a place");
  for (const trace::Span& span : agent.spans) print_span(span, indent + 4);
  const auto print_note = [&](const std::string& text) {
    print_line(fmt::format("{:{}}{}", "", indent + 31, one_line(text)));
  };
  for (const std::string& notice : agent.notices) {
    if (!agent.error || notice != agent.error->message) print_note("note: " + notice);
  }
  if (agent.error)
    print_note(fmt::format("error ({}): {}", to_string(agent.error->code), agent.error->message));
}

void print_summary(const trace::Summary& summary) {
  print_line(summary.waited_for);
  std::vector<std::string> counts;
  counts.reserve(summary.outcomes.size());
  for (const auto& [outcome, count] : summary.outcomes)
    counts.push_back(fmt::format("{} {}", count, replace_all(outcome, "_", " ")));
  if (!counts.empty()) print_line(fmt::format("Executors: {}.", fmt::join(counts, ", ")));
  for (const trace::Cause& cause : summary.causes) {
    print_line(fmt::format("{:>7} {}{}: {}{}", cause.count,
                           cause.of == "tool" ? "tool call" : cause.of, cause.count == 1 ? "" : "s",
                           cause.varies ? "such as " : "", one_line(cause.error.message)));
  }
}

}  // namespace

void print_tree(const trace::TurnRun& turn) {
  print_line(fmt::format("Turn {}  {}  {}", turn.id.text(), memory::iso_time(turn.unix_ms),
                         describe_usage(turn.usage())));
  print_summary(trace::summary_of(turn));
  print_line(" step  start ms        ms");
  for (const trace::AgentRun* agent : turn.in_tree_order()) print_agent(*agent);
}

Json tree_json(const trace::TurnRun& turn) {
  const trace::Summary summary = trace::summary_of(turn);
  Json agents = Json::array();
  for (const trace::AgentRun* agent : turn.in_tree_order()) agents.push_back(agent_json(*agent));
  Json causes = Json::array();
  for (const trace::Cause& cause : summary.causes)
    causes.push_back(
        {{"of", cause.of}, {"count", cause.count}, {"error", error_json(cause.error)["error"]}});
  Json path = Json::array();
  for (const trace::Phase& phase : summary.path) {
    path.push_back({{"agent", phase.agent->id.text()},
                    {"waits_for", trace::to_string(phase.kind)},
                    {"start_ms", to_ms(phase.start_us)},
                    {"end_ms", to_ms(phase.end_us)}});
  }
  return {{"agents", std::move(agents)},
          {"summary", Json{{"waited_for", summary.waited_for},
                           {"outcomes", summary.outcomes},
                           {"causes", std::move(causes)},
                           {"critical_path", std::move(path)}}}};
}

}  // namespace tine::cli
