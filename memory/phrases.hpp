#pragma once

// The words of forgetting.

#include <span>
#include <string>
#include <string_view>

#include "tine/phrases.hpp"

namespace tine::memory {

/// Without the clauses that mention a keyword.
std::string redacted(std::string_view text, std::span<const std::string> keywords);

/// Whether the text speaks of forgetting at all, in one of ten languages.
bool asks_to_forget(std::string_view text);

}  // namespace tine::memory
