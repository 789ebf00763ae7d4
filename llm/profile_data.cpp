#include "llm/profile_data.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "llm/request.hpp"
#include "protocols/json.hpp"
#include "protocols/nearest.hpp"
#include "protocols/text.hpp"
#include "tine/yaml.hpp"

namespace tine::embedded {
extern const std::string_view provider_profiles;
}

namespace tine::llm {
namespace {

const Json& built_in() {
  static const Json all = yaml_to_json(embedded::provider_profiles);
  return all;
}

void require_in_file(bool holds, const std::string& otherwise) {
  if (!holds) throw Exception(ErrorCode::bad_setting, otherwise);
}

/// Each member must be in `usual`, and of the same kind.
void check_members(const Json& entry, const Json& usual, const std::string& place) {
  require_in_file(entry.is_object(), place + " must be a map");
  std::vector<std::string> names;
  for (const auto& known : usual.items()) names.push_back(known.key());
  for (const auto& [name, value] : entry.items()) {
    const std::string path = place.empty() ? one_line(name) : place + '.' + one_line(name);
    require_in_file(usual.contains(name),
                    fmt::format("there is no key {}; {}", path, suggest_nearest(name, names)));
    const std::string_view kind = usual[name].type_name();
    require_in_file(value.type_name() == kind,
                    fmt::format("{} must be of the type {}", path, kind));
    require_in_file(!value.is_number() || (value >= 0 && value <= INT32_MAX),
                    path + " is out of range");
    const bool holds_texts = value.is_array() && name != "models";
    require_in_file(
        !holds_texts || std::all_of(value.begin(), value.end(), std::mem_fn(&Json::is_string)),
        path + " must be a list of texts");
  }
}

void check_entry(const Json& entry, const Json& also, const std::string& place) {
  Json usual = built_in().at("defaults");
  usual.update(also);
  check_members(entry, usual, place);
  for (const char* group : {"usage", "errors"}) {
    if (entry.contains(group)) check_members(entry[group], usual[group], place + '.' + group);
  }
  const Json four{{"input", 0}, {"output", 0}, {"cached", 0}, {"cache_write", 0}};
  for (const auto& [model, prices] : member(entry, "prices").items()) {
    Json keys = four;
    keys["long"] = four;
    keys["long"]["above_tokens"] = 0;
    check_members(prices, keys, fmt::format("{}.prices.{}", place, model));
    if (prices.contains("long"))
      check_members(prices["long"], keys["long"], fmt::format("{}.prices.{}.long", place, model));
  }
  const auto require_among = [&](const char* key, const std::vector<std::string_view>& choices) {
    require_in_file(
        !entry.contains(key) || std::ranges::count(choices, text_member(entry, key)) > 0,
        fmt::format("{}.{} must be one of {}", place, key, fmt::join(choices, ", ")));
  };
  for (const Json& kind : member(entry, "takes"))
    require_in_file(kind == "pictures" || kind == "PDFs",
                    place + ".takes may hold pictures and PDFs");
  require_among("format", {chat_dialect, responses_dialect, anthropic_dialect});
  require_among("readable_at", {"start", "first_token", "end"});
  require_among("constrain", {"schema", "tool_choice", "none"});
}

void check_models(const Json& owner, const std::string& place) {
  for (const Json& entry : member(owner, "models")) {
    check_entry(entry, {{"starts", Json::array()}, {"like", ""}}, place + "models");
    require_in_file(entry.contains("starts"), "each entry of " + place + "models needs starts");
  }
}

Json users_profiles(const std::string& path) try {
  Json file = yaml_to_json(File::read(path).bytes);
  require_in_file(member(file, "version") == 1, "this build reads profiles with version: 1");
  check_members(file, built_in(), "");
  if (file.contains("defaults")) check_entry(file["defaults"], Json::object(), "defaults");
  check_models(file, "");
  for (const auto& [name, provider] : member(file, "providers").items()) {
    check_entry(provider, {{"models", Json::array()}, {"like", ""}}, "providers." + name);
    check_models(provider, fmt::format("providers.{}.", name));
  }
  return file;
} catch (const Exception& cause) {
  throw Exception(ErrorCode::bad_setting,
                  fmt::format("request.profiles: {}: {}", one_line(path), cause.what()));
}

class Resolver {
 public:
  explicit Resolver(const ProviderOptions& options)
      : options_(options),
        users_(options.request.profiles.empty() ? Json()
                                                : users_profiles(options.request.profiles)) {}

  Json resolve() {
    const Json own = layered(options_.provider);
    model_ = options_.model.empty() ? text_member(own, "model") : options_.model;
    Json data = layered(options_.provider);
    const std::string& effort = options_.request.reasoning_effort;
    std::string other = text_member(data, "like");
    if (other.empty() && !effort.empty() && effort != "none") other = data.at("reasons_like");
    if (!other.empty()) {
      // Another format, at the same server.
      const Json server = std::exchange(data, layered(other));
      for (const char* key : {"base_url", "key_variable", "prices", "prices_date"})
        data[key] = server[key];
    }
    // Who names another server and no model may not have the default one there, and its markers
    // change the form of every message.
    if (const std::string url = data.at("base_url");
        options_.model.empty() && !options_.base_url.empty() && options_.base_url != url &&
        url.find('{') == std::string::npos)
      data["marker"] = own.at("marker");
    data["model"] = model_;
    return data;
  }

 private:
  Json layered(const std::string& provider) const {
    Json data = built_in().at("defaults");
    apply_models(built_in(), data);
    apply_provider(built_in(), provider, data, 0);
    // All that the user has written comes last, so that no built-in detail goes over it.
    if (users_.contains("defaults")) data.merge_patch(users_["defaults"]);
    apply_provider(users_, provider, data, 0);
    apply_models(users_, data);
    return data;
  }

  void apply_provider(const Json& file, const std::string& name, Json& data, int depth) const {
    const Json& usual = member(built_in().at("providers"), name);
    const Json& users = member(member(users_, "providers"), name);
    if (usual.is_null() && users.is_null()) refuse(name);
    require_in_file(depth < 8, "request.profiles: providers are like each other in a circle");
    if (const std::string like = text_member(users.contains("like") ? users : usual, "like");
        !like.empty()) {
      apply_provider(file, like, data, depth + 1);
      data["prices"] = Json::object();
    }
    Json own = member(member(file, "providers"), name);
    if (own.is_null()) return;
    own.erase("like");
    data.merge_patch(own);
    apply_models(own, data);
  }

  void apply_models(const Json& owner, Json& data) const {
    const auto begins_it = [this](const std::string& start) {
      return model_.starts_with(start) || model_.find('/' + start) != std::string::npos ||
             model_.find('.' + start) != std::string::npos;
    };
    for (const Json& entry : member(owner, "models")) {
      if (std::any_of(entry.at("starts").begin(), entry.at("starts").end(), begins_it))
        data.merge_patch(entry);
    }
  }

  [[noreturn]] void refuse(const std::string& provider) const {
    std::vector<std::string> names;
    for (const Json* file : {&built_in(), &users_}) {
      for (const auto& entry : member(*file, "providers").items()) {
        if (std::ranges::count(names, entry.key()) == 0) names.push_back(entry.key());
      }
    }
    throw Exception(ErrorCode::bad_setting,
                    fmt::format("there is no provider {}; choose from {}", one_line(provider),
                                fmt::join(names, ", ")));
  }

  const ProviderOptions& options_;
  Json users_;
  std::string model_;
};

}  // namespace

Json profile_data(const ProviderOptions& options) {
  return Resolver(options).resolve();
}

}  // namespace tine::llm
