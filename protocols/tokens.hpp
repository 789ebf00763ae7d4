#pragma once

// Sizes before a provider has counted them: four ASCII characters to a token, one token for a
// Chinese character and two for an emoji.

#include <cstdint>
#include <string_view>

#include "tine/message.hpp"

namespace tine {

std::int64_t guess_tokens(std::string_view text);
std::int64_t guess_tokens(const Message& message);
std::int64_t guess_tokens(const History& history);

/// The longest start of `text` within that many tokens.
std::string_view clip_to_tokens(std::string_view text, std::int64_t tokens);

bool has_chinese(std::string_view text);

}  // namespace tine
