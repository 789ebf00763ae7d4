#include "shop/coverage.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "shop/catalog/words.hpp"
#include "shop/source_reply.hpp"
#include "tine/json_text.hpp"
#include "tine/text.hpp"

namespace tine::shop {

void note_coverage(Json& result, const LiveOffers& live, std::span<const std::string> platforms) {
  if (!live.answered.empty()) result["searched_live"] = live.answered;
  if (live.failed.empty()) return;
  std::set<std::string> failed;
  for (const auto& [platform, error] : live.failed) {
    result[unsearched_key][platform] = {{"code", to_string(error.code)},
                                        {"message", error.message}};
    failed.insert(fold(platform));
  }
  if (!result["candidates"].empty()) return;
  const auto has_failed = [&](const std::string& name) { return failed.contains(fold(name)); };
  result["status"] = std::ranges::all_of(platforms, has_failed) ? "failed" : "incomplete";
}

bool reached_a_shop(const Json& result) {
  return member(result, "status") != "failed";
}

void Coverage::add(const Json& result) {
  for (const std::string platform : member(result, "searched_live")) answered_.insert(platform);
  if (result.contains(unsearched_key)) unsearched_.update(member(result, unsearched_key));
  for (const std::string& platform : answered_) unsearched_.erase(platform);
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
