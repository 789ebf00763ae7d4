#pragma once

#include <CLI/CLI.hpp>

#include "apps/cli/commands.hpp"

namespace tine::cli {

/// Reads the arguments into an `Invocation`, and runs its command.
class CommandLine {
 public:
  CommandLine();
  int run(int argc, char** argv);

 private:
  using Command = int (*)(const Invocation&);

  CLI::Option* add_defer_flag(CLI::App& parser);
  void read_cases();
  /// CLI11's own range lets "nan" pass.
  void add_turn_options(CLI::App& parser);
  CLI::App& add_command(CLI::App& parent, const std::string& name, const std::string& purpose,
                        Command command);
  void add_catalog_options(CLI::App& parser);
  CLI::Option* add_app_option(CLI::App& parser);
  CLI::Option* add_approve_option(CLI::App& parser);
  void add_agent_options(CLI::App& parser);
  void add_model_options(CLI::App& parser);
  /// A flag that is short for --set.
  void add_setting(CLI::App& parser, const std::string& flag, const std::string& type,
                   const std::string& purpose);
  void add_assignments(const std::vector<std::string>& pairs);

  // In data_flags.cpp.
  void add_catalog_commands(CLI::App& group);
  void add_session_commands(CLI::App& group);
  void add_turn_commands(CLI::App& group);
  CLI::App& add_trace_argument(CLI::App& parser);
  void add_trace_commands(CLI::App& group);
  void add_memory_commands(CLI::App& group);

  // In run_flags.cpp.
  CLI::Option* add_prompt_option(CLI::App& parser);
  void add_prompt_commands(CLI::App& group);
  void add_eval_command();
  void add_map_command();
  void add_serve_command();
  void add_worker_command();
  void add_mock_command();
  void add_load_command();
  static void add_flags(CLI::App& parser, const std::vector<Flag>& flags, const std::string& group);
  void add_replay_command();
  void add_simulate_command();

  CLI::App app_{"An actor runtime for LLM agents that fork.", "tine"};
  Invocation invocation_;
  Command command_ = nullptr;
  std::string config_file_;
  std::optional<std::string> app_file_;
};

}  // namespace tine::cli
