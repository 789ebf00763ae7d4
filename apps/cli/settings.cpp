#include "apps/cli/settings.hpp"

#include <algorithm>
#include <charconv>
#include <fstream>
#include <map>
#include <sstream>
#include <variant>

#include <fmt/format.h>

#include "agents/definition.hpp"
#include "agents/prompt_reader.hpp"
#include "llm/option_fields.hpp"
#include "llm/profile.hpp"
#include "net/proxy.hpp"
#include "prompts/budget.hpp"
#include "prompts/prompt.hpp"
#include "protocols/json.hpp"
#include "protocols/limits.hpp"
#include "protocols/reflect.hpp"
#include "protocols/text.hpp"
#include "tine/error.hpp"

namespace tine {

// Keys are no settings: they come from the environment alone.
BOOST_DESCRIBE_STRUCT(Fallback, (), (provider, base_url, model, prices))

BOOST_DESCRIBE_STRUCT(MemoryOptions, (),
                      (curate, session_ttl_s, idle_s, retry_s, lock_wait_s, half_life_days,
                       recall_tokens, entries, layer_batch, profile_step, waiting_ttl_s))

BOOST_DESCRIBE_STRUCT(WebSearchOptions, (), (provider, url, timeout_s))
BOOST_DESCRIBE_STRUCT(ClusterOptions, (),
                      (listen, certificate, key, ca_file, silence_s, lease_s, store_wait_s))

namespace server {
BOOST_DESCRIBE_STRUCT(ServeLimits, (),
                      (turns, connections, body_bytes, header_timeout_s, write_timeout_s,
                       requests_per_minute, drain_s, buffer_bytes, event_bytes, timeline_bytes))
}

namespace cli {

BOOST_DESCRIBE_STRUCT(Settings, (),
                      (data, store, provider, model, base_url, fork_mode, mode, currency,
                       destination, log_level, threads, tool_threads, curator_wait_s,
                       trace_retention_days, limits, http, request, cache, admission, prices,
                       memory, web, context, serve, cluster, fallback, key_command))

namespace {

namespace fs = std::filesystem;
using Field = std::variant<std::string*, int*, double*, bool*, std::vector<Evictable>*>;
using Fields = std::map<std::string, Field>;

template <class Struct>
void list_fields(Struct& group, const std::string& prefix, Fields& fields) {
  for_each_field(group, [&]<class T>(std::string_view name, T& field) {
    if constexpr (std::is_constructible_v<Field, T*>) {
      fields.emplace(prefix + std::string(name), &field);
    } else {
      list_fields(field, fmt::format("{}{}.", prefix, name), fields);
    }
  });
}

/// Returns what the text should have been, or "" once it is stored.
template <class T>
std::string_view store(T& field, const std::string& text) {
  if constexpr (std::is_same_v<T, std::string>) {
    field = text;
    return "";
  } else if constexpr (std::is_same_v<T, std::vector<Evictable>>) {
    field = agents::parse_evict_order(text);
    return "";
  } else if constexpr (std::is_same_v<T, bool>) {
    field = text == "true";
    return field || text == "false" ? "" : "true or false";
  } else {
    const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), field);
    if (problem == std::errc() && end == text.data() + text.size()) return "";
    return std::is_integral_v<T> ? "a whole number below 2^31" : "a number";
  }
}

std::string nearest_name(const Fields& fields, std::string_view name) {
  const auto shared_pairs = [&](const auto& field) {
    std::ptrdiff_t count = 0;
    for (std::size_t i = 0; i + 1 < name.size(); ++i) {
      count += field.first.find(name.substr(i, 2)) != std::string::npos ? 1 : 0;
    }
    return std::pair(count, -std::ssize(field.first));
  };
  return std::ranges::max_element(fields, {}, shared_pairs)->first;
}

void assign(const Fields& fields, const std::string& name, const std::string& text) {
  const auto field = fields.find(name);
  if (field == fields.end()) {
    throw Exception(ErrorCode::bad_setting,
                    fmt::format("there is no setting {}; the nearest is {}", one_line(name),
                                nearest_name(fields, name)));
  }
  const std::string_view wanted =
      std::visit([&](auto* value) { return store(*value, text); }, field->second);
  if (wanted.empty()) return;
  throw Exception(ErrorCode::bad_setting,
                  fmt::format("{} must be {}, not \"{}\"", name, wanted, one_line(text)));
}

void assign_tree(const Fields& fields, const std::string& prefix, const Json& tree) {
  if (tree.is_null()) return;
  if (!tree.is_object()) throw Exception(ErrorCode::bad_setting, "it must be a map of settings");
  for (const auto& [name, value] : tree.items()) {
    if ((value.is_object() && !fields.contains(prefix + name)) || value.is_null()) {
      assign_tree(fields, prefix + name + '.', value);
    } else {
      assign(fields, prefix + name,
             value.is_string() ? value.get<std::string>() : dump_json(value));
    }
  }
}

template <class Work>
void from_source(const std::string& source, Work work) {
  try {
    work();
  } catch (const Exception& cause) {
    throw Exception(ErrorCode::bad_setting, fmt::format("{}: {}", source, cause.what()));
  }
}

/// $XDG_…/tine, or its default under the home folder; empty if there is neither.
fs::path user_folder(const std::string& variable, std::string_view under_home) {
  if (const std::string set = net::environment_variable(variable); !set.empty())
    return fs::path(set) / "tine";
  const std::string home = net::environment_variable("HOME");
  return home.empty() ? fs::path() : fs::path(home) / under_home / "tine";
}

void apply_file(const Fields& fields, std::string file) {
  if (file.empty()) file = net::environment_variable("TINE_CONFIG");
  std::error_code ignored;
  if (file.empty()) {
    const fs::path folder = user_folder("XDG_CONFIG_HOME", ".config");
    file = folder / "config.yaml";
    if (folder.empty() || !fs::exists(file, ignored)) return;
  }
  const std::ifstream stream(file);
  if (!stream || fs::is_directory(file, ignored)) {
    throw Exception(ErrorCode::bad_setting, "cannot read the settings file " + file);
  }
  std::ostringstream yaml;
  yaml << stream.rdbuf();
  from_source(file, [&] {
    Json tree = prompts::yaml_to_json(yaml.str());
    if (tree.contains("version") && tree["version"] != 1) {
      throw Exception(ErrorCode::bad_setting, "this build reads settings of version 1");
    }
    if (tree.is_object()) tree.erase("version");
    assign_tree(fields, "", tree);
  });
}

void apply_environment(const Fields& fields) {
  for (const auto& field : fields) {
    std::string variable = "TINE_" + field.first;
    for (char& c : variable) c = c == '.' ? '_' : static_cast<char>(std::toupper(c));
    const std::string text = net::environment_variable(variable);
    if (!text.empty()) from_source(variable, [&] { assign(fields, field.first, text); });
  }
}

/// 0 for a provider that is not valid, which only a command that calls it reports.
std::int64_t output_cap_of(const ProviderOptions& model) try {
  return llm::profile_for(model).output_cap;
} catch (const Exception&) {
  return 0;
}

std::string last_value(const Assignments& assignments, std::string_view name) {
  std::string value;
  for (const auto& assignment : assignments) {
    if (assignment.first == name) value = assignment.second;
  }
  return value;
}

}  // namespace

Settings load_settings(const std::string& file, const Assignments& agents, const Assignments& flags,
                       const Limits& usual) {
  Settings settings{.data = user_folder("XDG_DATA_HOME", ".local/share"),
                    .limits = usual,
                    .context = {.window_tokens = agents::usual_window_tokens}};
  Fields fields;
  list_fields(settings, "", fields);
  apply_file(fields, file);
  // A model's name, URL and prices belong to one provider. Above all, another's key must not go
  // there.
  const auto leave_provider = [&settings](const std::string& next) {
    if (next == settings.provider || settings.provider == "rules") return;
    settings.model.clear();
    settings.base_url.clear();
    settings.prices = {};
    settings.request.headers.clear();
    settings.key_command.clear();
  };
  const std::string own_provider = last_value(agents, "provider");
  std::string chosen = last_value(flags, "provider");
  if (chosen.empty()) chosen = net::environment_variable("TINE_PROVIDER");
  const bool is_overruled = !own_provider.empty() && !chosen.empty() && chosen != own_provider;
  if (!own_provider.empty()) leave_provider(is_overruled ? chosen : own_provider);
  for (const auto& [name, text] : agents) {
    const bool is_of_model = name != "fork_mode" && name != "mode" &&
                             !name.starts_with("limits.") && !name.starts_with("context.");
    if (!is_overruled || !is_of_model) assign(fields, name, text);
  }
  apply_environment(fields);
  for (const auto& [name, text] : flags) assign(fields, name, text);
  validate(settings.limits);
  prompts::validate(settings.context);
  if (settings.provider != "rules") {
    const ProviderOptions model{
        .provider = settings.provider, .model = settings.model, .request = settings.request};
    settings.context = prompts::with_room_for_output(settings.context, output_cap_of(model));
  }
  require_seconds("curator_wait_s", settings.curator_wait_s);
  return settings;
}

}  // namespace cli
}  // namespace tine
