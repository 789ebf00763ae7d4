#pragma once

#include <set>
#include <string>
#include <string_view>

namespace tine::prompts {

using Words = std::set<std::string, std::less<>>;

/// In lower case. A Chinese character counts as one.
Words words_of(std::string_view text);

/// Those that both have, over those that either has.
double overlap(const Words& a, const Words& b);
double similarity(std::string_view a, std::string_view b);

}  // namespace tine::prompts
