#pragma once

// The only place where application code runs. Whatever it throws becomes a value.

#include "protocols/effects.hpp"

namespace tine::live {

ToolContext context_for(const TurnRequest& request, const AgentId& agent, const RunTool& effect,
                        const Limits& limits);

/// The result of a call that a crash interrupted. Empty if it is safe to run it again.
std::optional<ToolFinished> unknown_outcome(const Application& application, const Effect& effect);

/// Null if the application has none of that name.
const Tool* find_tool(const Application& application, std::string_view name);
const MergeStep* find_step(const Application& application, std::string_view name);
/// Null if that tool's calls have none.
const std::function<void(const Json&)>* validator_of(const Application& application,
                                                     std::string_view tool);

ToolFinished run(const Tool& tool, const RunTool& effect, const ToolContext& context);

/// Calls `on_done` once, on any thread. That must own `effect` and `context`.
void start_async(const Tool& tool, const RunTool& effect, const ToolContext& context,
                 const std::function<void(ToolFinished)>& on_done);

ToolFinished failed(const RunTool& effect, const Error& error);
Error queue_full();

bool may_block(const Application& application, const CallHook& effect);
HookReturned run(const Application& application, const CallHook& effect);

}  // namespace tine::live
