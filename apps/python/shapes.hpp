#pragma once

// The public structs as the JSON that the Python package sends and reads.

#include <filesystem>
#include <map>
#include <optional>
#include <vector>

#include <boost/describe/enum_from_string.hpp>
#include <boost/describe/enum_to_string.hpp>
#include <fmt/format.h>

#include "llm/option_fields.hpp"
#include "protocols/approvals.hpp"
#include "protocols/context.hpp"
#include "protocols/files.hpp"
#include "protocols/json.hpp"
#include "protocols/limits.hpp"
#include "protocols/names.hpp"
#include "protocols/reflect.hpp"
#include "tine/replay.hpp"
#include "tine/runtime.hpp"
#include "tine/shop.hpp"

namespace tine {

BOOST_DESCRIBE_STRUCT(Fallback, (), (provider, base_url, model, api_key, prices))
BOOST_DESCRIBE_STRUCT(ProviderOptions, (),
                      (provider, base_url, model, api_key, http, request, cache, admission, prices,
                       fallback))
BOOST_DESCRIBE_STRUCT(WebSearchOptions, (), (provider, url, api_key, timeout_s))
BOOST_DESCRIBE_STRUCT(RuntimeOptions, (),
                      (limits, data_dir, threads, trace_retention_days, context, store,
                       defer_approvals))
BOOST_DESCRIBE_STRUCT(MemoryPolicy, (), (guidance))
BOOST_DESCRIBE_STRUCT(FirstSearch, (), (tool, arguments))
BOOST_DESCRIBE_STRUCT(Application, (),
                      (prompt, fork_mode, demand_schema, may_ask_user, memory, output_schema,
                       result_schema, required, first_search, may_dispatch, join, hedge, escalate))
BOOST_DESCRIBE_STRUCT(ToolLimits, (), (concurrency, calls_per_minute, timeout_s))
BOOST_DESCRIBE_STRUCT(Tool, (),
                      (name, description, parameters, callers, read_only, is_search, idempotent,
                       limits, needs_approval, shown_fields, pinned, polled, forks))
BOOST_DESCRIBE_STRUCT(TurnRequest, (), (text, session, user, id, credentials, key, fork, files))
BOOST_DESCRIBE_STRUCT(Statement, (), (key, text, hard))

namespace shop {
BOOST_DESCRIBE_STRUCT(Options, (), (catalogs, currency, data_dir, destination, web))
}

namespace python {

/// Overwrites what `json` gives. Throws `bad_setting`, naming the place, if it does not fit.
template <class T>
void read(const Json& json, T& value, const std::string& place) {
  const auto require = [&](bool holds, std::string_view kind) {
    if (holds) return;
    throw Exception(ErrorCode::bad_setting, fmt::format("{} must be {}", place, kind));
  };
  if constexpr (std::is_same_v<T, Json>) {
    value = json;
  } else if constexpr (std::is_same_v<T, File>) {
    const Json& file = member(json, "$file");
    require(file.is_object(), "a list of tine.File");
    value = file_from_base64(text_member(file, "name"), text_member(file, "base64"));
  } else if constexpr (std::is_same_v<T, bool>) {
    require(json.is_boolean(), "True or False");
    value = json;
  } else if constexpr (std::is_same_v<T, int>) {
    require(json.is_number_integer() && std::abs(json.get<double>()) < 0x1p31,
            "a whole number below 2^31");
    value = json;
  } else if constexpr (std::is_same_v<T, double>) {
    require(json.is_number(), "a number");
    value = json;
  } else if constexpr (std::is_constructible_v<std::filesystem::path, T>) {
    require(json.is_string(), "a string");
    value = json.get<std::string>();
  } else if constexpr (std::is_enum_v<T>) {
    std::vector<std::string_view> names;
    boost::mp11::mp_for_each<boost::describe::describe_enumerators<T>>(
        [&](auto one) { names.emplace_back(one.name); });
    require(json.is_string() &&
                boost::describe::enum_from_string(json.get<std::string>().c_str(), value),
            fmt::format("one of {}", fmt::join(names, ", ")));
  } else if constexpr (requires { value.has_value(); }) {
    read(json, value ? *value : value.emplace(), place);
  } else if constexpr (requires { value.emplace_back(); }) {
    require(json.is_array(), "a list");
    value.clear();
    for (const Json& element : json) read(element, value.emplace_back(), place);
  } else {
    require(json.is_object(), "a dict");
    for (const auto& entry : json.items()) {
      const std::string inner = place.empty() ? entry.key() : place + '.' + entry.key();
      if constexpr (std::is_same_v<T, std::map<std::string, std::string>>) {
        read(entry.value(), value[entry.key()], inner);
      } else {
        std::vector<std::string_view> names;
        for_each_field(value, [&](std::string_view name, auto& field) {
          names.push_back(name);
          if (name == entry.key()) read(entry.value(), field, inner);
        });
        if (std::ranges::count(names, entry.key()) > 0) continue;
        throw Exception(ErrorCode::bad_setting, fmt::format("there is no setting {}; there are: {}",
                                                            inner, fmt::join(names, ", ")));
      }
    }
  }
}

template <class T>
T read_as(const Json& json, const std::string& place = "") {
  T value;
  read(json, value, place);
  return value;
}

inline Json shape(const std::optional<Error>& error) {
  return error ? Json{{"code", to_string(error->code)}, {"message", error->message}} : Json();
}

inline Json shape(const std::vector<Fork>& forks);

inline Json shape(const Fork& fork) {
  return {{"index", fork.index},
          {"demand", *fork.demand},
          {"status", to_string(fork.finding.status)},
          {"result", *fork.finding.result},
          {"error", shape(fork.finding.error)},
          {"partial", *fork.finding.partial},
          {"lost", fork.finding.lost},
          {"score", fork.finding.score ? Json(*fork.finding.score) : Json()},
          {"forks", shape(fork.finding.forks)}};
}

inline Json shape(const std::vector<Fork>& forks) {
  Json all = Json::array();
  for (const Fork& fork : forks) all.push_back(shape(fork));
  return all;
}

inline Json shape(const TurnResult& result) {
  const Usage& usage = result.usage;
  Json limits = Json::object();
  for (const auto& [limit, message] : result.limits) limits[limit] = message;
  return {{"status", to_string(result.answer.status)},
          {"text", result.answer.text},
          {"items", *result.answer.items},
          {"output", *result.answer.output},
          {"limits", limits},
          {"error", shape(result.error)},
          {"forks", shape(result.forks)},
          {"usage",
           {{"model_calls", usage.model_calls},
            {"input_tokens", usage.input_tokens},
            {"cached_tokens", usage.cached_tokens},
            {"output_tokens", usage.output_tokens},
            {"uncounted_calls", usage.uncounted_calls},
            {"cost", usage.cost ? Json(*usage.cost) : Json()}}},
          {"session", result.session},
          {"trace", result.trace},
          {"pending", pending_json(result.pending)},
          {"may_go_on", result.may_go_on},
          {"resumed", result.resumed ? shape(*result.resumed) : Json()}};
}

inline Json shape(const Progress& progress) {
  return {{"kind", boost::describe::enum_to_string(progress.kind, "notice")},
          {"agent", progress.agent},
          {"text", progress.text},
          {"fork", progress.fork ? shape(*progress.fork) : Json()},
          {"arguments", *progress.arguments}};
}

inline Json shape(const ToolContext& context) {
  // Python's time.monotonic() reads the same clock.
  const std::chrono::duration<double> deadline = context.deadline.time_since_epoch();
  return {{"session", context.session},   {"user", context.user},
          {"request", context.request},   {"idempotency_key", context.idempotency_key},
          {"demand", *context.demand},    {"memory", *context.memory},
          {"deadline", deadline.count()}, {"credentials", context.credentials}};
}

inline Json shape(const TurnView& turn) {
  Json steps = Json::object();
  for (const auto& [name, output] : turn.steps) steps[name] = *output;
  return {{"request", turn.request},
          {"user", turn.user},
          {"forks", shape(turn.forks)},
          {"steps", steps}};
}

inline Json shape(const Message& message) {
  Json calls = Json::array();
  for (const ToolCall& call : message.calls) {
    calls.push_back({{"id", call.id}, {"name", call.name}, {"arguments", call.arguments}});
  }
  return {{"role", boost::describe::enum_to_string(message.role, "user")},
          {"content", message.content},
          {"calls", calls},
          {"call_id", message.call_id},
          {"tool", message.tool},
          {"is_error", message.is_error}};
}

inline Json shape(const Replay& replay) {
  Json turns = Json::array();
  for (const TurnResult& turn : replay.turns) turns.push_back(shape(turn));
  return {{"turns", turns},
          {"steps", replay.steps},
          {"unfinished_turns", replay.unfinished_turns},
          {"older_turns", replay.older_turns},
          {"divergence", replay.divergence ? Json(*replay.divergence) : Json()}};
}

}  // namespace python
}  // namespace tine
