#include "llm/profile.hpp"

#include <algorithm>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "llm/profile_data.hpp"
#include "net/headers.hpp"
#include "protocols/json.hpp"
#include "protocols/text.hpp"

namespace tine::llm {
namespace {

Json body_for(const Json& data, const ProviderOptions& options) {
  Json body = data.at("body");
  if (options.request.max_output_tokens > 0)
    body[text_member(data, "cap_field")] = options.request.max_output_tokens;
  if (const std::string field = text_member(data, "cache_key_field");
      !field.empty() && !options.cache.key.empty())
    body[field] = to_utf8(options.cache.key);
  if (const std::string& effort = options.request.reasoning_effort; !effort.empty()) {
    std::vector<std::string> path;
    boost::split(path, text_member(data, "effort_field"), boost::is_any_of("/"));
    Json field = to_utf8(effort);
    for (; !path.empty(); path.pop_back()) field = Json::object({{path.back(), std::move(field)}});
    body.merge_patch(field);
  }
  if (options.request.extra.empty()) return body;
  const Json extra = parse_json(options.request.extra).value_or(nullptr);
  const auto is_set = [&](const char* field) { return extra.contains(field); };
  if (!extra.is_object() ||
      std::ranges::any_of(std::array{"model", "stream", "tools", "messages", "input", "system"},
                          is_set)) {
    throw Exception(
        ErrorCode::bad_setting,
        "request.extra must be a JSON object, without model, stream, tools or messages");
  }
  body.merge_patch(extra);
  return body;
}

Constrain constrain_for(const Json& data, const ProviderOptions& options) {
  std::string way = options.request.constrain;
  // Where the user has set such a field, a second one would contradict it.
  const Json extra = parse_json(options.request.extra).value_or(nullptr);
  if (extra.contains("tool_choice") || extra.contains("response_format")) return Constrain::none;
  if (way.empty()) way = data.at("constrain");
  if (way == "schema") return Constrain::schema;
  if (way == "tool_choice") return Constrain::tool_choice;
  if (way == "none") return Constrain::none;
  throw Exception(ErrorCode::bad_setting, "request.constrain must be schema, tool_choice or none");
}

Tariff tariff_for(const Json& data, const ProviderOptions& options) {
  const Prices& own = options.prices;
  const Json& listed = member(data.at("prices"), text_member(data, "model"));
  const bool is_own_server =
      options.base_url.empty() || options.base_url == text_member(data, "base_url");
  if (listed.is_null() || !is_own_server || (own.input > 0 && own.output > 0)) return {own};
  // What the user leaves out is not free.
  const auto prices = [&own](const Json& json) {
    return Prices{own.input > 0 ? own.input : json.value("input", 0.0),
                  own.output > 0 ? own.output : json.value("output", 0.0),
                  own.cached >= 0 ? own.cached : json.value("cached", -1.0),
                  own.cache_write >= 0 ? own.cache_write : json.value("cache_write", -1.0)};
  };
  const Json for_long = listed.value("long", Json::object());
  return {prices(listed), prices(for_long), for_long.value("above_tokens", 0),
          data.at("prices_date")};
}

UsageFields usage_fields(const Json& data) {
  const auto paths = [&](const char* count) {
    UsageFields::Paths pointers;
    for (const std::string path : data.at(count)) pointers.push_back('/' + path);
    return pointers;
  };
  return {paths("input"),  paths("output"),      paths("total"),
          paths("cached"), paths("cache_write"), data.at("input_leaves_out_cache")};
}

}  // namespace

Profile profile_for(const ProviderOptions& options) {
  const Json data = profile_data(options);
  const std::string readable_at = data.at("readable_at");
  Profile profile{
      .base_url = options.base_url.empty() ? text_member(data, "base_url") : options.base_url,
      .key_variable = data.at("key_variable"),
      .headers = net::headers_in("request.headers", options.request.headers),
      .secrets = {options.api_key, options.fallback.api_key},
      .wire = Wire{.dialect = data.at("format"),
                   .model = data.at("model"),
                   .body = body_for(data, options),
                   .marker = data.at("marker"),
                   .marks_history = data.at("marks_history"),
                   .sends_reasoning = options.request.send_reasoning,
                   .reasoning_field = data.at("reasoning_field"),
                   .own_call = data.at("own_call"),
                   .binds_reasoning = data.at("binds_reasoning"),
                   .alternates = true},
      .cap_field = data.at("cap_field"),
      .fills_cap = data.at("fills_cap"),
      .readable_at = readable_at == "start" ? Moment::start
                     : readable_at == "end" ? Moment::end
                                            : Moment::first_token,
      .writes_needed = data.at("writes_needed"),
      .cache_ttl_s = data.at("cache_ttl_s"),
      .throttle_s = data.at("throttle_s"),
      .constrain = constrain_for(data, options),
      .has_props = data.at("has_props"),
      .patience = data.at("patience"),
      .has_quota = data.at("has_quota"),
      .min_cache_tokens = data.at("min_cache_tokens"),
      .window_tokens = data.at("window_tokens"),
      .max_tools = data.at("max_tools"),
      .takes = data.at("takes"),
      .tariff = tariff_for(data, options),
      .usage = usage_fields(data.at("usage"))};
  for (const auto& [name, value] : profile.headers) {
    profile.secrets.push_back(value);
    // A server repeats a token without its scheme.
    profile.secrets.push_back(value.substr(value.find(' ') + 1));
  }
  if (const Json& cap = member(profile.wire.body, profile.cap_field); cap.is_number_integer())
    profile.output_cap = cap;
  for (const ErrorCode code : {ErrorCode::no_credit, ErrorCode::unauthorized,
                               ErrorCode::context_too_long, ErrorCode::unknown_model}) {
    profile.errors.emplace_back(code, data.at("errors").at(to_string(code)));
  }
  return profile;
}

std::optional<double> Tariff::cost_of(const Usage& usage) const {
  if (!is_known()) return std::nullopt;
  const Prices& prices = at(usage.input_tokens);
  const auto cost = [&](std::int64_t tokens, double price) {
    return static_cast<double>(tokens) * (price < 0 ? prices.input : price) / 1e6;
  };
  const std::int64_t plain = std::max<std::int64_t>(
      usage.input_tokens - usage.cached_tokens - usage.cache_write_tokens, 0);
  return cost(plain, prices.input) + cost(usage.cached_tokens, prices.cached) +
         cost(usage.cache_write_tokens, prices.cache_write) +
         cost(usage.output_tokens, prices.output);
}

ProviderOptions fallback_of(const ProviderOptions& options) {
  const auto& [provider, base_url, model, api_key, prices] = options.fallback;
  return {.provider = provider,
          .base_url = base_url,
          .model = model,
          .api_key = api_key,
          .http = options.http,
          .request = RequestSettings{.max_output_tokens = options.request.max_output_tokens,
                                     .profiles = options.request.profiles},
          .cache = options.cache,
          .prices = prices};
}

void take_keys_from_environment(ProviderOptions& options) {
  const auto take = [](std::string& key, const char* own, const ProviderOptions& model) {
    for (const std::string& variable : {std::string(own), profile_for(model).key_variable}) {
      if (key.empty()) key = trim(net::environment_variable(variable));
    }
  };
  take(options.api_key, "TINE_API_KEY", options);
  if (!options.fallback.provider.empty())
    take(options.fallback.api_key, "TINE_FALLBACK_API_KEY", fallback_of(options));
}

void require_keys(const ProviderOptions& options, const std::string& advice) {
  const Profile profile = profile_for(options);
  // A header may hold the key, and a URL that is only a pattern is refused for that.
  if (options.api_key.empty() && !options.key_source && profile.headers.empty() &&
      !profile.key_variable.empty() && profile.base_url.find('{') == std::string::npos) {
    if (const auto url = net::Url::parse(profile.base_url); !url.is_loopback())
      throw Exception(ErrorCode::bad_setting, url.authority + " needs a key: " + advice);
  }
  if (options.fallback.provider.empty()) return;
  const ProviderOptions fallback = fallback_of(options);
  require_keys(fallback, "set TINE_FALLBACK_API_KEY or " + profile_for(fallback).key_variable);
}

}  // namespace tine::llm
