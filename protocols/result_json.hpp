#pragma once

// A turn's result as the command line and the server give it.

#include "tine/turn.hpp"

namespace tine {

/// Empty if the provider did not say.
std::optional<double> cached_share(const Usage& usage);

/// With its own forks, at any depth.
Json fork_json(const Fork& fork);

Json usage_json(const Usage& usage);
Json result_json(const TurnResult& result);

/// One of an answer's sources, on one line.
std::string describe_source(const Json& source);

}  // namespace tine
