#include "actors/live/request_guard.hpp"

#include <fmt/format.h>

#include "protocols/dialogue.hpp"
#include "trace/difference.hpp"

namespace tine::live {
namespace {

Error broken(std::string_view rule, std::string_view before, std::string_view now) {
  const trace::Difference difference = trace::first_difference(before, now);
  return {ErrorCode::internal, fmt::format("{}, at byte {}: {} became {}", rule, difference.offset,
                                           difference.first, difference.second)};
}

}  // namespace

std::optional<Error> PrefixGuard::check(std::string_view prefix, bool is_executors) {
  std::string& first = first_.at(is_executors ? 1 : 0);
  std::call_once(seen_.at(is_executors ? 1 : 0), [&] { first = prefix; });
  if (prefix == first) return std::nullopt;
  return broken("the request's prefix is not the shared one", first, prefix);
}

std::optional<Error> check_growth(const History& last, const History& request) {
  if (extends(request, last)) return std::nullopt;
  return broken("the request rewrites the one before",
                trace::spelled_out(CallModel{.history = last}),
                trace::spelled_out(CallModel{.history = request}));
}

}  // namespace tine::live
