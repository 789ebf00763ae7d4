#pragma once

// What the parts of a turn add up to.

#include <algorithm>
#include <optional>
#include <span>

#include "tine/turn.hpp"

namespace tine {

inline Usage& operator+=(Usage& total, const Usage& more) {
  total.model_calls += more.model_calls;
  total.input_tokens += more.input_tokens;
  total.cached_tokens += more.cached_tokens;
  total.output_tokens += more.output_tokens;
  total.cache_write_tokens += more.cache_write_tokens;
  total.uncounted_calls += more.uncounted_calls;
  total.uncounted_cache_calls += more.uncounted_cache_calls;
  if (more.cost) total.cost = total.cost.value_or(0) + *more.cost;
  return total;
}

inline TurnResult failed_turn(Error error, std::string session) {
  return {.answer = {TurnStatus::failed}, .error = std::move(error), .session = std::move(session)};
}

inline bool any_found(std::span<const Fork> forks) {
  return std::ranges::any_of(forks, [](const Fork& fork) {
    return fork.finding.status == ForkStatus::found && !fork.finding.lost;
  });
}

inline std::optional<Error> first_error(std::span<const Fork> forks) {
  for (const Fork& fork : forks) {
    if (fork.finding.error && !fork.finding.lost) return fork.finding.error;
  }
  return std::nullopt;
}

/// Whether it says that an agent ran out of something, and so may have left work worth keeping.
inline bool is_limit(const Error& error) {
  using enum ErrorCode;
  return error.code == limit || error.code == timed_out || error.code == budget ||
         error.code == context_too_long;
}

/// "Not found" is an answer; only what could not be checked makes one partial.
inline TurnStatus status_of(std::span<const Fork> forks) {
  if (first_error(forks)) return TurnStatus::partial;
  return forks.empty() || any_found(forks) ? TurnStatus::answered : TurnStatus::not_found;
}

}  // namespace tine
