#pragma once

// Apart from json.hpp, so that simdjson's header is compiled only where it is needed.

#include <simdjson.h>

#include "protocols/json.hpp"

namespace tine {

/// What `Json::parse` would have made of the same text.
Json json_of(simdjson::dom::element element);

}  // namespace tine
