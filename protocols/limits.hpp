#pragma once

#include <chrono>
#include <string_view>

#include <boost/describe/class.hpp>

#include "tine/limits.hpp"

namespace tine {

// The one list of limits, from which their checks, settings and trace fields follow.
BOOST_DESCRIBE_STRUCT(Limits, (),
                      (depth, fork_rounds, fork_width, demands, executor_steps, executor_timeout_s,
                       executor_searches, turn_steps, turn_timeout_s, turn_tokens, turn_cost,
                       calls_per_reply, reuse_repeated_calls, request_bytes, result_bytes,
                       dispatch_result_bytes, turns_in_flight, queued_tools, reply_retries,
                       turn_executors, file_bytes))

/// Throws `bad_setting` unless `least <= value <= most`.
void require_between(std::string_view setting, double value, double least, double most);

/// Throws `bad_setting` unless the value is a usable number of seconds.
void require_seconds(std::string_view setting, double seconds);

void validate(const Limits& limits);

inline std::chrono::milliseconds to_duration(double seconds) {
  return std::chrono::round<std::chrono::milliseconds>(std::chrono::duration<double>(seconds));
}

}  // namespace tine
