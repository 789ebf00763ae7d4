#pragma once

// A user's decisions, held against the calls that a turn waits for.

#include "actors/live/turn_archive.hpp"

namespace tine::turns {

/// Drops the decisions that the trace already holds, and returns the id of their turn, if any.
/// Throws `bad_input` for one that says otherwise.
std::optional<std::string> drop_recorded(std::vector<Decision>& decisions, const Journal& journal);

/// The events for a rebuilt turn, by the call's id. Throws `bad_input` for a call that it does not
/// wait for, or for an approval that today's tool could not carry out.
std::map<std::string, Decided> events_for(const std::vector<Decision>& decisions,
                                          const replay::OpenTurn& turn, const Rulebook& rulebook,
                                          const Rulebook& today);

}  // namespace tine::turns
