#include <algorithm>
#include <cstdio>

#include "apps/cli/commands.hpp"
#include "apps/cli/console.hpp"
#include "protocols/errors.hpp"
#include "protocols/json.hpp"

namespace tine::cli {
namespace {

/// In the order of the help.
void add_commands(CLI::App& program) {
  add_ask_command(program);
  add_chat_command(program);
  add_map_command(program);
  add_catalog_commands(program);
  add_session_commands(program);
  add_turn_commands(program);
  add_memory_commands(program);
  add_replay_command(program);
  add_simulate_command(program);
  add_trace_commands(program);
  add_tool_command(program);
  add_prompt_commands(program);
  add_eval_command(program);
  add_doctor_command(program);
  add_mock_command(program);
  add_load_command(program);
  add_serve_command(program);
  add_worker_command(program);
  add_migrate_command(program);
}

int run_command_line(int argc, char** argv) {
  CLI::App program("An actor runtime for LLM agents that fork.", "tine");
  program.set_version_flag("--version", "tine " TINE_VERSION);
  program.require_subcommand(0, 1);
  add_commands(program);
  try {
    program.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return program.exit(help);
  } catch (const CLI::ParseError& cause) {
    if (program.get_subcommands().empty() && argc > 1 && argv[1][0] != '-') {
      throw Exception(ErrorCode::bad_input,
                      "there is no command " + std::string(argv[1]) + " (see tine --help)");
    }
    throw Exception(ErrorCode::bad_input, std::string(cause.what()) + " (see tine --help)");
  }
  CLI::App* chosen = &program;
  while (!chosen->get_subcommands().empty()) chosen = chosen->get_subcommands().front();
  if (auto* command = dynamic_cast<Command*>(chosen)) return command->run_as_parsed();
  throw Exception(ErrorCode::bad_input, "name a command (see tine --help)");
}

}  // namespace
}  // namespace tine::cli

int main(int argc, char** argv) {
  using namespace tine;
  try {
    return cli::run_command_line(argc, argv);
  } catch (...) {
    const Error error = to_error(std::current_exception(), ErrorCode::internal);
    cli::print_error(error);
    // Looked up here, because the command line itself may be what could not be read.
    if (std::count(argv, argv + argc, std::string_view("--json")) > 0) {
      std::ignore = std::puts(dump_json(error_json(error)).c_str());
    }
    const bool is_usage = error.code == ErrorCode::bad_input ||
                          error.code == ErrorCode::bad_setting ||
                          error.code == ErrorCode::key_reused;
    return is_usage ? cli::exit_status::bad_usage : cli::exit_status::run_failed;
  }
}
