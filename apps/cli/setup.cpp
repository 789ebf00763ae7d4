#include "apps/cli/setup.hpp"

#include <algorithm>
#include <mutex>

#include <fmt/format.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>

#include "agents/definition.hpp"
#include "apps/cli/approval.hpp"
#include "apps/cli/console.hpp"
#include "apps/cli/shopping.hpp"
#include "llm/profile.hpp"
#include "net/proxy.hpp"
#include "protocols/nearest.hpp"
#include "protocols/provider.hpp"
#include "protocols/text.hpp"
#include "tine/shop.hpp"

namespace tine::cli {
namespace {

/// Through the console, which holds lines back while a question is open.
class ConsoleSink final : public spdlog::sinks::base_sink<std::mutex> {
  void sink_it_(const spdlog::details::log_msg& message) override {
    spdlog::memory_buf_t line;
    formatter_->format(message, line);
    print_to_stderr(std::string(trim({line.data(), line.size()})));
  }
  void flush_() override {}
};

/// The user's own command, from the user's own settings. An agent's file cannot set it.
std::string output_of(const std::string& command) {
  const std::string bounded = "timeout -k 1 60 sh -c '" + replace_all(command, "'", "'\\''") + '\'';
  // NOLINTNEXTLINE(cert-env33-c,bugprone-command-processor)
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> pipe(popen(bounded.c_str(), "re"), pclose);
  std::string text(std::size_t{64} * 1024, '\0');
  text.resize(pipe ? std::fread(text.data(), 1, text.size(), pipe.get()) : 0);
  if (!pipe || pclose(pipe.release()) != 0)
    throw Exception(ErrorCode::unauthorized, "key_command failed, or took over a minute");
  return text;
}

std::shared_ptr<const Provider> connect_model(ProviderOptions options, const Limits& limits,
                                              const std::string& key_variables) {
  llm::require_keys(options, "set " + key_variables);
  auto provider = http_provider(std::move(options));
  if (limits.turn_cost > 0 && !provider->has_prices()) {
    throw Exception(ErrorCode::bad_setting,
                    "limits.turn_cost needs prices.input and prices.output");
  }
  return provider;
}

Application connect_agent(const Invocation& invocation) {
  Application application = invocation.app->connect(make_log(invocation.settings));
  std::vector<std::string> names;
  names.reserve(application.tools.size());
  for (const Tool& tool : application.tools) names.push_back(tool.name);
  for (const std::string& name : invocation.approved) {
    if (std::ranges::count(names, name) > 0) continue;
    throw Exception(ErrorCode::bad_input,
                    fmt::format("--approve: there is no tool {}; {}", one_line(name),
                                suggest_nearest(name, names)));
  }
  return application;
}

}  // namespace

ProviderOptions model_options(const Settings& settings) {
  ProviderOptions options{settings.provider, settings.base_url, settings.model, "",
                          settings.http,     settings.request,  settings.cache, settings.admission,
                          settings.prices,   settings.fallback};
  if (!settings.key_command.empty())
    options.key_source = std::bind_front(output_of, settings.key_command);
  llm::take_keys_from_environment(options);
  return options;
}

std::shared_ptr<const Provider> make_provider(const Settings& settings) {
  if (settings.provider == "rules") return shop::rules_provider(settings.data);
  const ProviderOptions options = model_options(settings);
  return connect_model(options, settings.limits,
                       "TINE_API_KEY or " + llm::profile_for(options).key_variable);
}

Log make_log(const Settings& settings) {
  if (settings.log_level == "off") return {};
  if (settings.log_level != "info" && settings.log_level != "warning") {
    throw Exception(ErrorCode::bad_setting, "log_level must be info, warning or off");
  }
  auto logger = std::make_shared<spdlog::logger>("tine", std::make_shared<ConsoleSink>());
  logger->set_pattern("%n: %l: %v");
  logger->set_level(spdlog::level::from_str(settings.log_level));
  return [logger](LogLevel level, std::string_view line) {
    logger->log(level == LogLevel::info ? spdlog::level::info : spdlog::level::warn,
                printable(line));
  };
}

std::filesystem::path data_folder(const Settings& settings) {
  if (settings.data.empty()) {
    throw Exception(ErrorCode::bad_setting, "there is no data folder: pass --data DIR");
  }
  std::error_code ignored;
  if (std::filesystem::is_regular_file(settings.data, ignored)) {
    throw Exception(ErrorCode::bad_setting, "the data folder " + settings.data + " is a file");
  }
  return settings.data;
}

RuntimeOptions make_runtime_options(const Settings& settings) {
  // Only the server takes workers, and other commands may read the same settings beside it.
  ClusterOptions cluster = settings.cluster;
  cluster.listen.clear();
  return {.provider = make_provider(settings),
          .limits = settings.limits,
          .data_dir = data_folder(settings),
          .threads = settings.threads,
          .tool_threads = settings.tool_threads,
          .log = make_log(settings),
          .memory = settings.memory,
          .trace_retention_days = settings.trace_retention_days,
          .context = settings.context,
          .store = settings.store,
          .cluster = cluster,
          .detailed_events = settings.detailed_events,
          .telemetry = settings.telemetry};
}

RuntimeOptions make_turn_options(const Invocation& invocation) {
  if (invocation.app && invocation.settings.provider == "rules") {
    throw Exception(ErrorCode::bad_setting,
                    "the agent needs a model: give its file a model, or pass --provider NAME");
  }
  RuntimeOptions options = make_runtime_options(invocation.settings);
  if (invocation.app && invocation.app->executor_node) {
    options.executor_provider = connect_model(
        agents::executor_model(*invocation.app->executor_node, model_options(invocation.settings)),
        options.limits, "TINE_EXECUTOR_API_KEY");
  }
  options.approve = terminal_approver(invocation);
  options.defer_approvals = invocation.defers_approvals;
  return options;
}

std::unique_ptr<Runtime> open_data(Settings settings) {
  settings.provider = "rules";
  settings.memory.curate = false;
  settings.trace_retention_days = 0;
  settings.context = {};
  settings.limits.turn_cost = 0;
  return std::make_unique<Runtime>(agent_for_stored_data(settings), make_runtime_options(settings));
}

WebSearchOptions web_options(const Settings& settings) {
  WebSearchOptions options = settings.web;
  options.api_key = trim(net::environment_variable("TAVILY_API_KEY"));
  return options;
}

Application make_application(const Invocation& invocation, Catalogue catalogue,
                             Presenter* presenter) {
  const std::string& mode = invocation.settings.fork_mode;
  if (mode != "fresh" && mode != "inherit")
    throw Exception(ErrorCode::bad_setting,
                    "fork_mode must be fresh or inherit, not " + one_line(mode));
  Application application =
      invocation.app ? connect_agent(invocation) : shopping_agent(invocation, catalogue, presenter);
  if (invocation.app && presenter != nullptr)
    presenter->welcome = [app = invocation.app] { return app->welcome; };
  application.mode = invocation.settings.mode;
  application.fork_mode = mode == "fresh" ? ForkMode::fresh : ForkMode::inherit;
  return application;
}

}  // namespace tine::cli
