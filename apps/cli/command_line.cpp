#include "apps/cli/command_line.hpp"

#include "agents/definition.hpp"
#include "agents/eval/cases.hpp"
#include "protocols/text.hpp"
#include "tine/shop.hpp"

namespace tine::cli {

CommandLine::CommandLine() {
  app_.set_version_flag("--version", "tine " TINE_VERSION);
  app_.require_subcommand(0, 1);

  CLI::App& ask = add_command(app_, "ask", "Answer one request", cli::ask);
  ask.add_option("TEXT", invocation_.text, "The request");
  auto* demands =
      ask.add_option("--demands", invocation_.demands,
                     "Fork on the rows of this JSON Lines or CSV, with no call to plan them")
          ->type_name("FILE");
  ask.add_flag("--no-summary", invocation_.skips_summary, "End with the executors' results")
      ->needs(demands);
  ask.add_option("--attach", invocation_.attached, "A picture or a PDF; repeatable")
      ->type_name("FILE")
      ->allow_extra_args(false);
  add_turn_options(ask);
  ask.add_option("--trace", invocation_.trace_copy, "Copy the session's trace here")
      ->type_name("FILE");
  ask.add_option("--request-id", invocation_.request_id, "To find the turn by in trace list")
      ->type_name("ID");
  ask.add_option("--key", invocation_.key, "A repeat with the same key gets the same turn")
      ->type_name("KEY");
  add_defer_flag(ask);
  ask.add_flag("--pin", invocation_.pin, "Never evict or compact this turn");
  add_turn_options(add_command(app_, "chat", "Answer each line of standard input", cli::chat));
  add_map_command();
  add_catalog_commands(
      *app_.add_subcommand("catalog", "Import and manage the catalogue and the exchange rates"));
  add_session_commands(
      *app_.add_subcommand("session", "List, show and end sessions, and go on with their turns"));
  add_turn_commands(*app_.add_subcommand("turn", "List open turns, and wait for any turn"));
  add_memory_commands(*app_.add_subcommand("memory", "See and edit what is remembered of a user"));

  add_replay_command();
  add_simulate_command();
  add_trace_commands(*app_.add_subcommand("trace", "Find, show, compare and export traces"));

  CLI::App& tool =
      add_command(app_, "tool", "Run a tool on each line of JSON arguments", cli::tool);
  tool.add_option("NAME", invocation_.text,
                  "Such as item_search, or one of the --app; without it, the tools are listed");
  add_catalog_options(tool);
  add_app_option(tool);

  add_prompt_commands(*app_.add_subcommand("prompt", "Show and check what the model reads"));
  add_eval_command();
  CLI::App& doctor =
      add_command(app_, "doctor", "Try the model with a few small calls", cli::doctor);
  add_model_options(doctor);
  add_app_option(doctor);
  add_mock_command();
  add_load_command();
  add_serve_command();
  add_worker_command();
  add_command(app_, "migrate", "Copy the data folder into the PostgreSQL of --store", migrate);
}

int CommandLine::run(int argc, char** argv) {
  try {
    app_.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return app_.exit(help);
  } catch (const CLI::ParseError& cause) {
    if (app_.get_subcommands().empty() && argc > 1 && argv[1][0] != '-') {
      throw Exception(ErrorCode::bad_input,
                      "there is no command " + std::string(argv[1]) + " (see tine --help)");
    }
    throw Exception(ErrorCode::bad_input, std::string(cause.what()) + " (see tine --help)");
  }
  if (command_ == nullptr) {
    throw Exception(ErrorCode::bad_input, "name a command (see tine --help)");
  }
  if (command_ == evaluate) read_cases();
  invocation_.app_file = app_file_.value_or("");
  if (app_file_) {
    if (!invocation_.catalogs.empty())
      throw Exception(ErrorCode::bad_input, "--catalog is for the shopping agent, not for --app");
    invocation_.app = std::make_shared<agents::Definition>(agents::Definition::read(*app_file_));
  }
  invocation_.settings =
      load_settings(config_file_, invocation_.app ? invocation_.app->settings : Assignments(),
                    invocation_.flags, invocation_.app ? Limits() : shop::limits());
  if (invocation_.settings.provider == "rules" && command_ != load_test &&
      (invocation_.has_flag("base_url") || invocation_.has_flag("model"))) {
    throw Exception(ErrorCode::bad_setting,
                    "--base-url and --model need a --provider, such as openai");
  }
  return command_(invocation_);
}

CLI::Option* CommandLine::add_defer_flag(CLI::App& parser) {
  return parser.add_flag("--defer-approvals", invocation_.defers_approvals,
                         "Suspend a turn at a call that needs approval");
}

void CommandLine::read_cases() {
  invocation_.cases = std::make_shared<eval::CaseSet>(eval::CaseSet::read(invocation_.text));
  if (app_file_ || !invocation_.catalogs.empty()) return;
  if (!invocation_.cases->app.empty()) app_file_ = invocation_.cases->app;
  invocation_.catalogs = invocation_.cases->catalogs;
}

void CommandLine::add_turn_options(CLI::App& parser) {
  add_catalog_options(parser);
  add_model_options(parser);
  add_agent_options(parser);
  parser
      .add_option("--user", invocation_.user, "Who is asking; without one, nothing is remembered")
      ->type_name("ID");
  parser.add_option("--session", invocation_.session, "Open or continue this session")
      ->type_name("ID");
}

CLI::App& CommandLine::add_command(CLI::App& parent, const std::string& name,
                                   const std::string& purpose, Command command) {
  CLI::App& parser = *parent.add_subcommand(name, purpose);
  parser.callback([this, command] { command_ = command; });
  parser.add_flag("--json", invocation_.json, "Print results and errors as JSON");
  parser.add_option("--config", config_file_, "Read settings from this YAML file")
      ->type_name("FILE");
  parser
      .add_option_function<std::vector<std::string>>(
          "--set", [this](const auto& pairs) { add_assignments(pairs); },
          "Change any setting, such as limits.executor_timeout_s=90")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  add_setting(parser, "--data", "DIR", "Where sessions are kept");
  add_setting(parser, "--store", "URL", "Keep them in this postgresql:// database instead");
  return parser;
}

void CommandLine::add_catalog_options(CLI::App& parser) {
  parser
      .add_option("--catalog", invocation_.catalogs,
                  "Search this file in place of the imported catalogue; repeatable")
      ->type_name("FILE")
      ->allow_extra_args(false);
  add_setting(parser, "--currency", "CODE", "Of prices that name none, and of comparisons (USD)");
}

CLI::Option* CommandLine::add_app_option(CLI::App& parser) {
  return parser.add_option("--app", app_file_, "The agent in this YAML file, not the shopping one")
      ->type_name("FILE");
}

CLI::Option* CommandLine::add_approve_option(CLI::App& parser) {
  return parser
      .add_option("--approve", invocation_.approved, "Allow its calls without asking; repeatable")
      ->type_name("TOOL")
      ->allow_extra_args(false);
}

void CommandLine::add_agent_options(CLI::App& parser) {
  CLI::Option* app = add_app_option(parser);
  add_approve_option(parser)->needs(app);
}

void CommandLine::add_model_options(CLI::App& parser) {
  add_setting(parser, "--provider", "NAME",
              "rules (offline, no LLM; the default), openai, openai-responses, anthropic, "
              "dashscope, deepseek, gemini, openrouter, vllm, llama.cpp or ollama");
  add_setting(parser, "--model", "NAME", "The model to ask for");
  add_setting(parser, "--base-url", "URL", "In place of the provider's own server");
}

void CommandLine::add_setting(CLI::App& parser, const std::string& flag, const std::string& type,
                              const std::string& purpose) {
  const auto assign = [this,
                       name = replace_all(flag.substr(2), "-", "_")](const std::string& value) {
    invocation_.flags.emplace_back(name, value);
  };
  parser.add_option_function<std::string>(flag, assign, purpose)->type_name(type);
}

void CommandLine::add_assignments(const std::vector<std::string>& pairs) {
  for (const std::string& pair : pairs) {
    const std::size_t equals = pair.find('=');
    if (equals == std::string::npos) {
      throw Exception(ErrorCode::bad_setting, "--set takes KEY=VALUE, not " + pair);
    }
    invocation_.flags.emplace_back(pair.substr(0, equals), pair.substr(equals + 1));
  }
}

}  // namespace tine::cli
