#include "shop/coverage.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tine/json_text.hpp"
#include "tine/text.hpp"

namespace tine::shop {

bool reached_a_shop(const Json& result) {
  return member(result, "status") != "failed";
}

Error unsearched_error(const Json& unsearched) {
  std::vector<std::string> causes;
  bool is_late = true;
  for (const auto& [platform, error] : unsearched.items()) {
    causes.push_back(fmt::format("{}: {}", platform, text_member(error, "message")));
    is_late = is_late && text_member(error, "code") == to_string(ErrorCode::timed_out);
  }
  // Another of a source's codes, such as `unauthorized`, would be taken for the model's.
  constexpr std::size_t max_bytes = 1000;
  return {is_late ? ErrorCode::timed_out : ErrorCode::tool_failed,
          one_line(fmt::format("could not search {}", fmt::join(causes, "; ")), max_bytes)};
}

bool found_something(std::span<const Fork> forks) {
  return std::ranges::any_of(
      forks, [](const Fork& fork) { return fork.finding.status == ForkStatus::found; });
}

bool misses_a_shop(std::span<const Fork> forks) {
  return std::ranges::any_of(
      forks, [](const Fork& fork) { return fork.finding.result->contains(unsearched_key); });
}

}  // namespace tine::shop
