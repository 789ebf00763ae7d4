#include "protocols/result_json.hpp"

#include <boost/describe/enum_to_string.hpp>
#include <fmt/format.h>

#include "protocols/approvals.hpp"
#include "protocols/errors.hpp"
#include "protocols/json.hpp"
#include "protocols/names.hpp"
#include "protocols/text.hpp"

namespace tine {
namespace {

Json array_or_empty(const Json& json) {
  return json.is_array() ? json : Json::array();
}

}  // namespace

std::optional<double> cached_share(const Usage& usage) {
  if (usage.input_tokens == 0 || (usage.cached_tokens == 0 && usage.uncounted_cache_calls > 0))
    return std::nullopt;
  return static_cast<double>(usage.cached_tokens) / static_cast<double>(usage.input_tokens);
}

Json usage_json(const Usage& usage) {
  const auto share = cached_share(usage);
  return {{"model_calls", usage.model_calls},
          {"input_tokens", usage.input_tokens},
          {"cached_tokens", usage.cached_tokens},
          {"output_tokens", usage.output_tokens},
          {"cache_write_tokens", usage.cache_write_tokens},
          {"uncounted_calls", usage.uncounted_calls},
          {"cached_share", share ? Json(*share) : Json()},
          {"cost", usage.cost ? Json(*usage.cost) : Json()}};
}

Json fork_json(const Fork& fork) {
  const Finding& finding = fork.finding;
  Json json{{"index", fork.index},
            {"demand", *fork.demand},
            {"status", to_string(finding.status)},
            {"item_ids", array_or_empty(member(*finding.result, "item_ids"))}};
  if (!finding.result->is_null()) json["result"] = *finding.result;
  if (!finding.partial->is_null()) json["partial"] = *finding.partial;
  if (finding.lost) json["lost"] = true;
  if (finding.score) json["score"] = *finding.score;
  for (const Fork& inner : finding.forks) json["forks"].push_back(fork_json(inner));
  if (finding.error) json.update(error_json(*finding.error));
  return json;
}

Json result_json(const TurnResult& result) {
  Json json{{"status", to_string(result.answer.status)},
            {"text", result.answer.text},
            {"items", array_or_empty(*result.answer.items)},
            {"forks", Json::array()},
            {"usage", usage_json(result.usage)},
            {"session", result.session},
            {"trace", result.trace}};
  for (const Fork& fork : result.forks) json["forks"].push_back(fork_json(fork));
  for (const auto& [limit, message] : result.limits)
    json["limits"].push_back({{"limit", limit}, {"message", message}});
  if (!result.answer.output->is_null()) json["output"] = *result.answer.output;
  if (!result.answer.sources->empty()) json["sources"] = *result.answer.sources;
  if (!result.pending.empty()) json["pending"] = pending_json(result.pending);
  if (result.may_go_on) json["may_go_on"] = true;
  if (result.resumed) json["resumed"] = result_json(*result.resumed);
  if (result.error) json.update(error_json(*result.error));
  return json;
}

Json event_json(const Progress& event) {
  Json json{{"kind", boost::describe::enum_to_string(event.kind, "notice")},
            {"session", event.session},
            {"agent", event.agent}};
  if (!event.text.empty()) json["text"] = event.text;
  if (!event.call.empty()) json["call"] = event.call;
  if (event.fork) json["fork"] = fork_json(*event.fork);
  if (event.kind == Progress::Kind::fork_started) json["fork"]["status"] = "running";
  if (!event.arguments->is_null()) json["arguments"] = *event.arguments;
  if (!event.result->is_null()) json["result"] = *event.result;
  if (event.error) json.update(error_json(*event.error));
  if (event.usage) json["usage"] = usage_json(*event.usage);
  if (event.seconds > 0) json["seconds"] = event.seconds;
  return json;
}

std::string describe_source(const Json& source) {
  std::string line =
      fmt::format("[{}] {}", member(source, "n").dump(), text_member(source, "source"));
  for (const char* field : {"version", "valid_from", "valid_until"}) {
    if (source.contains(field))
      line += fmt::format(", {} {}", replace_all(field, "_", " "), text_member(source, field));
  }
  return one_line(line);
}

}  // namespace tine
