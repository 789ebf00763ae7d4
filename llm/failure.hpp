#pragma once

#include <chrono>
#include <optional>
#include <string_view>

#include "llm/learnt_limits.hpp"
#include "llm/profile.hpp"
#include "net/http_client.hpp"

namespace tine::llm {

/// Why one attempt failed, and whether another could do better.
struct Failure {
  Error error;
  bool retryable = false;
  std::optional<std::chrono::milliseconds> retry_after;
  int status = 0;  ///< If the server gave one.
};

/// Some servers repeat the key or the header that they refuse. Call it before a text is clipped.
std::string without_key(std::string_view text, const Profile& profile);

Failure transport_failure(Error error);

/// From a status other than 200. `now` is needed for a Retry-After that is a date.
Failure http_failure(const net::HttpHead& head, std::string_view body, const Profile& profile,
                     std::chrono::system_clock::time_point now);

/// From an error object inside a reply with status 200.
Failure stream_failure(std::string_view body, const Profile& profile);

/// Adds what to do about it, if the user can do something.
Error with_advice(Error error, const Profile& profile);

/// What a reply's headers say of the account's limits.
Quotas quotas_in(const net::HttpHead& head);

/// How long to wait after failed attempt number `attempt`, from 1; empty to give up.
/// `random` lies between 0 and 1.
std::optional<std::chrono::milliseconds> retry_delay(const Failure& failure, int attempt,
                                                     const HttpSettings& options, double random);

}  // namespace tine::llm
