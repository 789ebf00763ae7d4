#include "protocols/nearest.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "protocols/text.hpp"

namespace tine {
namespace {

/// Of the letters in both, the share outside their longest common subsequence. Unlike the number
/// of edits, it takes "timeout" to "call_timeout_s" and not to any short word.
double distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> common(b.size() + 1);
  for (const unsigned char letter : a) {
    std::size_t diagonal = 0;
    for (std::size_t i = 0; i < b.size(); ++i) {
      const bool same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(b[i]));
      const std::size_t longest = same ? diagonal + 1 : std::max(common[i], common[i + 1]);
      diagonal = std::exchange(common[i + 1], longest);
    }
  }
  return 1 -
         (2 * static_cast<double>(common.back()) / static_cast<double>(a.size() + b.size() + 1));
}

}  // namespace

std::string suggest_nearest(std::string_view name, const std::vector<std::string>& known) {
  constexpr std::size_t max_name_bytes = 128;
  if (known.empty()) return "there are none";
  const auto from_name = [start = name.substr(0, max_name_bytes)](const std::string& other) {
    return distance(start, other);
  };
  return "the nearest is " + one_line(*std::ranges::min_element(known, {}, from_name));
}

}  // namespace tine
