#pragma once

#include <string>

#include "apps/cli/command.hpp"
#include "apps/cli/interrupts.hpp"
#include "tine/runtime.hpp"

namespace tine::cli {

/// Who speaks, and where.
struct ConversationFlags {
  std::string user;
  std::string session;
};

/// With those of the catalogue, the model and the agent.
void add_conversation_options(Command& command, ConversationFlags& flags);

Listener listener_for(const Invocation& invocation);

/// Waits for a turn, which Ctrl-C cancels, and prints its answer or error.
TurnResult see_through(const Turn& turn, Interrupts& interrupts, const Invocation& invocation);

/// Lets the curator work for `curator_wait_s`, or until Ctrl-C. The rest stays queued.
void let_curator_work(Runtime& runtime, Interrupts& interrupts, const Settings& settings);

/// One of `Runtime::open_turns`.
void print_open_turn(const Json& turn);

int exit_status_of(const TurnResult& result);

}  // namespace tine::cli
