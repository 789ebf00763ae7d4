#pragma once

#include <cstdint>
#include <functional>
#include <istream>
#include <string>
#include <vector>

#include "tine/json.hpp"

namespace tine::live {

/// Given a revision of the user's memory, the words that they have had forgotten since.
using ForgottenSince = std::function<std::vector<std::string>(std::int64_t revision)>;

/// The work of fetch_original, on the session's trace. It gives nothing of an earlier session with
/// the same name, nothing forgotten, and about `tokens` at most.
Json fetch_original(std::istream& trace, const Json& arguments, std::int64_t tokens,
                    const ForgottenSince& forgotten_since);

}  // namespace tine::live
