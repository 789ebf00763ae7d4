#pragma once

#include "protocols/effects.hpp"

namespace tine::trace {

/// The effect without the runtime's own words: errors keep their codes, limits their names, and
/// messages all but their notes. A replay compares these, so that rewording breaks no trace.
Effect outline(Effect effect);

}  // namespace tine::trace
