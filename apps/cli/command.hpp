#pragma once

#include <CLI/CLI.hpp>

#include "apps/cli/invocation.hpp"

namespace tine::cli {

/// A command's parser. It starts with the flags that all have, and adds shared ones on request.
class Command : public CLI::App {
 public:
  Command(CLI::App& parent, const std::string& name, const std::string& purpose);

  /// After parsing: reads the agent's file and the settings, and runs the command with them.
  int run_as_parsed();

  void add_catalog_options();
  void add_model_options();
  CLI::Option* add_app_option();
  CLI::Option* add_approve_option();
  /// --app, and --approve for its tools.
  void add_agent_options();
  /// The catalogue's, the model's and the agent's.
  void add_turn_options();
  CLI::Option* add_defer_flag();
  /// A flag that is short for --set. The setting has the flag's name, unless `setting` names it.
  void add_setting(const std::string& flag, const std::string& type, const std::string& purpose,
                   std::string setting = "");

  /// The agent to take if the command line names neither an --app nor a --catalog.
  void fall_back_on(const std::string& app_file, const std::vector<std::string>& catalogs);
  /// Lets --base-url and --model pass without a --provider.
  void assume_a_provider() { needs_provider_ = false; }

 private:
  virtual int run(const Invocation& invocation) = 0;
  void add_assignments(const std::vector<std::string>& pairs);

  Invocation invocation_;
  std::string config_file_;
  std::optional<std::string> app_file_;
  bool needs_provider_ = true;
};

/// A command with flags of its own, which are parsed into `flags`.
template <class Flags>
class CommandWith final : public Command {
 public:
  using Run = int (*)(const Invocation&, const Flags&);

  CommandWith(CLI::App& parent, const std::string& name, const std::string& purpose, Run run)
      : Command(parent, name, purpose), run_(run) {}

  Flags flags{};

 private:
  int run(const Invocation& invocation) override { return run_(invocation, flags); }

  Run run_;
};

template <class Flags>
CommandWith<Flags>& add_command(CLI::App& parent, const std::string& name,
                                const std::string& purpose,
                                int (*run)(const Invocation&, const Flags&)) {
  const auto command = std::make_shared<CommandWith<Flags>>(parent, name, purpose, run);
  parent.add_subcommand(command);
  return *command;
}

/// One with no flags of its own.
Command& add_command(CLI::App& parent, const std::string& name, const std::string& purpose,
                     int (*run)(const Invocation&));

/// Such as `trace`, after which one of its commands must follow.
CLI::App& add_group(CLI::App& parent, const std::string& name, const std::string& purpose);

}  // namespace tine::cli
