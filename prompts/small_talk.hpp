#pragma once

#include <string_view>

namespace tine::prompts {

/// Whether it is nothing but greetings and thanks, in English or Chinese. A bare "yes" or "OK" is
/// not: it may settle something.
bool is_small_talk(std::string_view words);

}  // namespace tine::prompts
