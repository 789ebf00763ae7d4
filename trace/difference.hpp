#pragma once

#include <cstddef>
#include <istream>
#include <string>
#include <string_view>

#include "protocols/effects.hpp"

namespace tine::trace {

/// Where two texts part, with a few bytes of each from just before that place.
struct Difference {
  std::size_t offset = 0;
  std::string first;
  std::string second;
};

Difference first_difference(std::string_view first, std::string_view second);

/// An effect as JSON, with its messages and values written out where a trace has their ids.
std::string spelled_out(const Effect& effect);

/// The one in force at the trace's end.
Blueprint last_blueprint(std::istream& trace);

/// Says how `today` differs in more than its limits and its window. Empty if it does not.
std::optional<std::string> blueprint_change(Blueprint recorded, const Blueprint& today);

}  // namespace tine::trace
