#pragma once

// Each is defined beside its command, with the flags that the command takes.

#include "apps/cli/command.hpp"

namespace tine::cli {

void add_ask_command(CLI::App& parent);
void add_chat_command(CLI::App& parent);
void add_map_command(CLI::App& parent);
void add_catalog_commands(CLI::App& parent);
void add_session_commands(CLI::App& parent);
void add_turn_commands(CLI::App& parent);
void add_memory_commands(CLI::App& parent);
void add_replay_command(CLI::App& parent);
void add_simulate_command(CLI::App& parent);
void add_trace_commands(CLI::App& parent);
void add_tool_command(CLI::App& parent);
void add_prompt_commands(CLI::App& parent);
void add_eval_command(CLI::App& parent);
void add_doctor_command(CLI::App& parent);
void add_mock_command(CLI::App& parent);
void add_load_command(CLI::App& parent);
void add_serve_command(CLI::App& parent);
void add_worker_command(CLI::App& parent);
void add_migrate_command(CLI::App& parent);

/// Of `session`: resume, approve, deny and cancel.
void add_open_turn_commands(CLI::App& group);
/// Of `trace`.
void add_trace_view_command(CLI::App& group);

}  // namespace tine::cli
