#include "apps/cli/command.hpp"

#include "agents/definition.hpp"
#include "protocols/text.hpp"
#include "tine/shop.hpp"

namespace tine::cli {
namespace {

class PlainCommand final : public Command {
 public:
  using Run = int (*)(const Invocation&);

  PlainCommand(CLI::App& parent, const std::string& name, const std::string& purpose, Run run)
      : Command(parent, name, purpose), run_(run) {}

 private:
  int run(const Invocation& invocation) override { return run_(invocation); }

  Run run_;
};

}  // namespace

Command::Command(CLI::App& parent, const std::string& name, const std::string& purpose)
    : App(purpose, name, &parent) {
  add_flag("--json", invocation_.json, "Print results and errors as JSON");
  add_option("--config", config_file_, "Read settings from this YAML file")->type_name("FILE");
  add_option_function<std::vector<std::string>>(
      "--set", [this](const auto& pairs) { add_assignments(pairs); },
      "Change any setting, such as limits.executor_timeout_s=90")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  add_setting("--data", "DIR", "Where sessions are kept");
  add_setting("--store", "URL", "Keep them in this postgresql:// database instead");
}

int Command::run_as_parsed() {
  invocation_.app_file = app_file_.value_or("");
  if (app_file_) {
    if (!invocation_.catalogs.empty())
      throw Exception(ErrorCode::bad_input, "--catalog is for the shopping agent, not for --app");
    invocation_.app = std::make_shared<agents::Definition>(agents::Definition::read(*app_file_));
  }
  invocation_.settings =
      load_settings(config_file_, invocation_.app ? invocation_.app->settings : Assignments(),
                    invocation_.assigned, invocation_.app ? Limits() : shop::limits());
  if (invocation_.settings.provider == "rules" && needs_provider_ &&
      (invocation_.has_flag("base_url") || invocation_.has_flag("model"))) {
    throw Exception(ErrorCode::bad_setting,
                    "--base-url and --model need a --provider, such as openai");
  }
  return run(invocation_);
}

void Command::add_catalog_options() {
  add_option("--catalog", invocation_.catalogs,
             "Search this file in place of the imported catalogue; repeatable")
      ->type_name("FILE")
      ->allow_extra_args(false);
  add_setting("--currency", "CODE", "Of prices that name none, and of comparisons (USD)");
}

void Command::add_model_options() {
  add_setting("--provider", "NAME",
              "rules (offline, no LLM; the default), openai, openai-responses, anthropic, "
              "dashscope, deepseek, gemini, openrouter, vllm, llama.cpp or ollama");
  add_setting("--model", "NAME", "The model to ask for");
  add_setting("--base-url", "URL", "In place of the provider's own server");
}

CLI::Option* Command::add_app_option() {
  return add_option("--app", app_file_, "The agent in this YAML file, not the shopping one")
      ->type_name("FILE");
}

CLI::Option* Command::add_approve_option() {
  return add_option("--approve", invocation_.approved, "Allow its calls without asking; repeatable")
      ->type_name("TOOL")
      ->allow_extra_args(false);
}

void Command::add_agent_options() {
  CLI::Option* app = add_app_option();
  add_approve_option()->needs(app);
}

void Command::add_turn_options() {
  add_catalog_options();
  add_model_options();
  add_agent_options();
}

CLI::Option* Command::add_defer_flag() {
  return add_flag("--defer-approvals", invocation_.defers_approvals,
                  "Suspend a turn at a call that needs approval");
}

void Command::add_setting(const std::string& flag, const std::string& type,
                          const std::string& purpose, std::string setting) {
  if (setting.empty()) setting = replace_all(flag.substr(2), "-", "_");
  const auto assign = [this, name = std::move(setting)](const std::string& value) {
    invocation_.assigned.emplace_back(name, value);
  };
  add_option_function<std::string>(flag, assign, purpose)->type_name(type);
}

void Command::fall_back_on(const std::string& app_file, const std::vector<std::string>& catalogs) {
  if (app_file_ || !invocation_.catalogs.empty()) return;
  if (!app_file.empty()) app_file_ = app_file;
  invocation_.catalogs = catalogs;
}

void Command::add_assignments(const std::vector<std::string>& pairs) {
  for (const std::string& pair : pairs) {
    const std::size_t equals = pair.find('=');
    if (equals == std::string::npos) {
      throw Exception(ErrorCode::bad_setting, "--set takes KEY=VALUE, not " + pair);
    }
    invocation_.assigned.emplace_back(pair.substr(0, equals), pair.substr(equals + 1));
  }
}

Command& add_command(CLI::App& parent, const std::string& name, const std::string& purpose,
                     int (*run)(const Invocation&)) {
  const auto command = std::make_shared<PlainCommand>(parent, name, purpose, run);
  parent.add_subcommand(command);
  return *command;
}

CLI::App& add_group(CLI::App& parent, const std::string& name, const std::string& purpose) {
  return *parent.add_subcommand(name, purpose)->require_subcommand(1);
}

}  // namespace tine::cli
