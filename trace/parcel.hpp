#pragma once

// Events for another node, in the trace's encoding, with all that they refer to.

#include <span>
#include <string>
#include <vector>

#include "protocols/events.hpp"

namespace tine::trace {

/// JSON text.
std::string pack(std::span<const Event> events);

/// Throws if it is malformed.
std::vector<Event> unpack(const Json& parcel);

}  // namespace tine::trace
