#pragma once

// Calls that wait for approval, as users see them.

#include <span>

#include "protocols/effects.hpp"

namespace tine {

/// `began_ms` is the turn's start, which tells it from one of an erased session of the same name.
std::string pending_id(std::int64_t began_ms, const AgentId& agent, EffectId question);

Json pending_json(std::span<const PendingCall> calls);
std::vector<PendingCall> pending_in(const Json& list);

}  // namespace tine
