#include "llm/profile.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "prompts/prompt.hpp"
#include "protocols/json.hpp"
#include "protocols/text.hpp"

namespace tine::embedded {
extern const std::string_view provider_profiles;
}

namespace tine::llm {
namespace {

const Json& profiles() {
  static const Json all = prompts::yaml_to_json(embedded::provider_profiles);
  return all;
}

Json merged(const std::string& provider, const std::string& model) {
  const Json& own = member(profiles().at("providers"), provider);
  if (own.is_null()) {
    std::vector<std::string> names;
    for (const auto& entry : profiles().at("providers").items()) names.push_back(entry.key());
    throw Exception(ErrorCode::bad_setting,
                    fmt::format("there is no provider {}; choose from {}", one_line(provider),
                                fmt::join(names, ", ")));
  }
  Json data = profiles().at("defaults");
  data.merge_patch(own);
  if (!model.empty()) data["model"] = model;
  const auto starts_it = [name = text_member(data, "model")](const std::string& start) {
    return name.starts_with(start);
  };
  for (const Json& entry : member(own, "models")) {
    if (std::any_of(entry.at("starts").begin(), entry.at("starts").end(), starts_it))
      data.merge_patch(entry);
  }
  return data;
}

Json body_for(const Json& data, const ProviderOptions& options) {
  Json body = data.at("body");
  if (options.request.max_output_tokens > 0)
    body[text_member(data, "cap_field")] = options.request.max_output_tokens;
  if (const std::string field = text_member(data, "cache_key_field");
      !field.empty() && !options.cache.key.empty())
    body[field] = to_utf8(options.cache.key);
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
  const Json data = merged(options.provider, options.model);
  const std::string readable_at = data.at("readable_at");
  Profile profile{
      .base_url = options.base_url.empty() ? text_member(data, "base_url") : options.base_url,
      .key_variable = data.at("key_variable"),
      .key = options.api_key,
      .wire = Wire{.dialect = data.at("format"),
                   .model = data.at("model"),
                   .body = body_for(data, options),
                   .marker = data.at("marker"),
                   .marks_history = data.at("marks_history"),
                   .sends_reasoning = options.request.send_reasoning,
                   .reasoning_field = data.at("reasoning_field"),
                   .own_call = data.at("own_call")},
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
      .usage = usage_fields(data.at("usage"))};
  if (const Json& cap = member(profile.wire.body, profile.cap_field); cap.is_number_integer())
    profile.output_cap = cap;
  for (const ErrorCode code : {ErrorCode::no_credit, ErrorCode::unauthorized,
                               ErrorCode::context_too_long, ErrorCode::unknown_model}) {
    profile.errors.emplace_back(code, data.at("errors").at(to_string(code)));
  }
  return profile;
}

}  // namespace tine::llm
