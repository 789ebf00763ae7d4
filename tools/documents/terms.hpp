#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tine::tools {

/// The words of a text, each once and without the commonest. Chinese and Japanese, which have no
/// spaces, give each pair of neighbouring characters.
std::vector<std::string> terms_of(std::string_view text);

}  // namespace tine::tools
