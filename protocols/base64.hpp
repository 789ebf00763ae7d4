#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tine {

std::string to_base64(std::string_view bytes);

/// Empty if it is none. Line breaks may stand anywhere.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace tine
