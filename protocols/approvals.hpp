#pragma once

// Calls that wait for approval, as users see them.

#include <span>

#include "protocols/effects.hpp"

namespace tine {

/// Safe in a shell and in a URL.
std::string pending_id(const AgentId& agent, EffectId question);

Json pending_json(std::span<const PendingCall> calls);
std::vector<PendingCall> pending_in(const Json& list);

}  // namespace tine
