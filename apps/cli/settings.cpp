#include "apps/cli/settings.hpp"

#include <fmt/format.h>

#include "agents/definition.hpp"
#include "apps/schema/reader.hpp"
#include "llm/profile.hpp"
#include "net/proxy.hpp"
#include "prompts/budget.hpp"
#include "protocols/whole_file.hpp"
#include "tine/yaml.hpp"

namespace tine {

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
                       memory, web, context, serve, cluster, fallback, key_command, detailed_events,
                       telemetry))

namespace {

namespace fs = std::filesystem;

/// Keys are no settings: they come from the environment alone.
constexpr schema::Reader<> from_text{.is_text = true};

void assign(Settings& settings, const std::string& name, const std::string& text) {
  from_text.read(Json{{name, text}}, settings, "");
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

constexpr std::size_t max_settings_bytes = std::size_t{64} << 20;

void apply_file(Settings& settings, std::string file) {
  if (file.empty()) file = net::environment_variable("TINE_CONFIG");
  std::error_code ignored;
  if (file.empty()) {
    const fs::path folder = user_folder("XDG_CONFIG_HOME", ".config");
    file = folder / "config.yaml";
    if (folder.empty() || !fs::exists(file, ignored)) return;
  }
  const WholeFile yaml = read_whole_file(file, max_settings_bytes);
  if (yaml.error) {
    throw Exception(ErrorCode::bad_setting, fmt::format("cannot read the settings file {}: {}",
                                                        file, yaml.error.message()));
  }
  from_source(file, [&] {
    Json tree = yaml_to_json(yaml.bytes);
    if (tree.contains("version") && tree["version"] != 1) {
      throw Exception(ErrorCode::bad_setting, "this build reads settings of version 1");
    }
    if (tree.is_object()) tree.erase("version");
    from_text.read(tree, settings, "");
  });
}

void apply_environment(Settings& settings) {
  for (const std::string& name : from_text.names(settings, "")) {
    std::string variable = "TINE_" + name;
    for (char& c : variable) c = c == '.' ? '_' : static_cast<char>(std::toupper(c));
    const std::string text = net::environment_variable(variable);
    if (!text.empty()) from_source(variable, [&] { assign(settings, name, text); });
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
  apply_file(settings, file);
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
    if (!is_overruled || !is_of_model) assign(settings, name, text);
  }
  apply_environment(settings);
  for (const auto& [name, text] : flags) assign(settings, name, text);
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
