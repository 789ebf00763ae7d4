#include "llm/failure.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <ctime>
#include <iomanip>
#include <sstream>

#include <fmt/format.h>

#include "protocols/json.hpp"
#include "protocols/limits.hpp"
#include "protocols/text.hpp"

namespace tine::llm {
namespace {

using std::chrono::milliseconds;
using TimePoint = std::chrono::system_clock::time_point;

/// Servers wrap errors in arrays, send bare strings, or mislabel the content type.
std::string read_error(std::string_view body, const Profile& profile) {
  const Json parsed = parse_json(body).value_or(nullptr);
  const Json& outer = parsed.is_array() && !parsed.empty() ? parsed.front() : parsed;
  const Json& error = outer.contains("error") ? outer["error"] : outer;
  std::string message =
      error.is_string() ? error.get<std::string>() : text_member(error, "message");
  // OpenRouter's own message says only that its upstream failed.
  if (const Json& raw = member(member(error, "metadata"), "raw");
      !raw.is_null() && !message.empty())
    message +=
        ": " + read_error(raw.is_string() ? raw.get<std::string>() : dump_json(raw), profile);
  return one_line(without_key(message.empty() ? body : message, profile));
}

/// Of the classes that no retry mends.
std::optional<ErrorCode> class_of(std::string_view body, int status, const Profile& profile) {
  std::string text(body);
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
  const auto occurs = [&](const std::string& part) { return text.find(part) != std::string::npos; };
  for (const auto& [code, parts] : profile.errors) {
    // A throttle may speak of tokens and models too.
    const bool can_be =
        code == ErrorCode::no_credit ||
        (status != 429 && (code != ErrorCode::unknown_model || (status < 500 && occurs("model"))));
    if (can_be && std::ranges::any_of(parts, occurs)) return code;
  }
  if (status == 402) return ErrorCode::no_credit;
  // OpenAI answers 429 to a request that is larger than a whole minute's allowance.
  if (status == 413 || occurs("request too large")) return ErrorCode::context_too_long;
  if (status == 404 && occurs("model: ")) return ErrorCode::unknown_model;
  return status == 401 || (status == 403 && !occurs("moderation"))
             ? std::optional(ErrorCode::unauthorized)
             : std::nullopt;
}

/// Gemini says how long to wait in its message: "Please retry in 12.5s", or "in 2h17m".
std::optional<double> delay_in(std::string_view body) {
  constexpr std::string_view cue = "retry in ";
  const std::size_t at = body.find(cue);
  if (at == std::string_view::npos) return std::nullopt;
  std::optional<double> seconds;
  for (body.remove_prefix(at + cue.size());;) {
    double number = 0;
    const auto [end, problem] = std::from_chars(body.begin(), body.end(), number);
    if (problem != std::errc() || !std::isfinite(number)) return seconds;
    body = trim({end, body.end()});
    const std::string_view unit =
        body.substr(0, body.find_first_not_of("abcdefghijklmnopqrstuvwxyz"));
    body.remove_prefix(unit.size());
    if (unit == "ms" || unit.starts_with("milli")) {
      number /= 1000;
    } else if (unit.starts_with('h') || unit.starts_with('m')) {
      number *= unit.starts_with('h') ? 3600 : 60;
    }
    seconds = seconds.value_or(0) + number;
  }
}

std::optional<double> read_number(std::string_view text) {
  double number = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool whole = problem == std::errc() && end == text.data() + text.size();
  return whole && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

std::optional<double> retry_after_s(const net::HttpHead& head, TimePoint now) {
  if (const auto ms = read_number(head.header("retry-after-ms"))) return *ms / 1000;
  const std::string_view value = head.header("retry-after");
  if (const auto seconds = read_number(value)) return seconds;
  std::tm date{};
  std::istringstream text{std::string(value)};
  text.imbue(std::locale::classic());
  if (value.empty() || !(text >> std::get_time(&date, "%a, %d %b %Y %H:%M:%S GMT"))) return {};
  return std::difftime(timegm(&date), std::chrono::system_clock::to_time_t(now));
}

}  // namespace

std::string without_key(std::string_view text, const Profile& profile) {
  // Local servers take placeholders such as "none", which are ordinary words.
  constexpr std::size_t shortest_secret = 6;
  std::string safe(text);
  for (const std::string& secret : profile.secrets) {
    if (secret.size() >= shortest_secret) safe = replace_all(safe, secret, "[key]");
  }
  return safe;
}

Failure transport_failure(Error error) {
  const bool retryable = error.code == ErrorCode::unreachable ||
                         error.code == ErrorCode::timed_out || error.code == ErrorCode::bad_reply;
  return {std::move(error), retryable};
}

Failure http_failure(const net::HttpHead& head, std::string_view body, const Profile& profile,
                     TimePoint now) {
  const int status = head.status;

  Failure failure{
      .error = {ErrorCode::provider, fmt::format("HTTP {}: {}", status, read_error(body, profile))},
      .retryable = status == 408 || status == 409 || status == 429 || status >= 500,
      .status = status};
  if (status == 407)
    failure.error.message +=
        " (the proxy wants a user and password: http://user:password@host:port)";
  if (status / 100 == 3) {
    const std::string_view location = head.header("location");
    failure.error.message = fmt::format("HTTP {}: the server has moved to {}; change the base URL",
                                        status, one_line(location.substr(0, location.find('?'))));
  }
  const auto in_header = retry_after_s(head, now);
  // OpenRouter's, when the calls under way could cost more than the credit.
  const bool is_budget_throttle = status == 402 && in_header;
  if (status == 429 || is_budget_throttle) {
    failure.error.code = ErrorCode::rate_limited;
    failure.retryable = true;
  }
  // Gemini's.
  if (status == 429 && body.find("PerDay") != std::string_view::npos)
    return {
        {ErrorCode::no_credit,
         failure.error.message + " (the day's quota is spent; wait for the next, or raise it)"}};
  if (const auto code = is_budget_throttle ? std::nullopt : class_of(body, status, profile))
    return {with_advice({*code, failure.error.message}, profile)};
  if (status == 404) failure.error.message += " (does the base URL end in /v1?)";
  if (const auto hint = head.header("x-should-retry"); !hint.empty()) {
    failure.retryable = hint == "true";
  }
  if (const auto seconds = in_header ? in_header : delay_in(body)) {
    constexpr double one_year_s = 365.0 * 24 * 3600;
    failure.retry_after = to_duration(std::clamp(*seconds, 0.0, one_year_s));
    failure.error.message += fmt::format(" (retry after {:g} s)", std::max(*seconds, 0.0));
  }
  return failure;
}

Failure stream_failure(std::string_view body, const Profile& profile) {
  const Json parsed = parse_json(body).value_or(nullptr);
  const Json& number = member(member(parsed, "error"), "code");  // OpenRouter's is an HTTP status.
  const int status = number.is_number_integer() ? number.get<int>() : 200;
  const bool is_throttle = status == 429 || body.find("rate_limit") != std::string_view::npos;
  const std::string message = "error in the reply: " + read_error(body, profile);
  if (const auto code = class_of(body, is_throttle ? 429 : status, profile))
    return {with_advice({*code, message}, profile)};
  return {{is_throttle ? ErrorCode::rate_limited : ErrorCode::provider, message}, true, {}, status};
}

Error with_advice(Error error, const Profile& profile) {
  const auto add = [&](const std::string& advice) { error.message += " (" + advice + ')'; };
  if (error.code == ErrorCode::unauthorized)
    add("check the key" +
        (profile.key_variable.empty() ? "" : " in TINE_API_KEY or " + profile.key_variable));
  if (error.code == ErrorCode::no_credit)
    add("the account has no credit; top it up or raise its spending limit");
  if (error.code == ErrorCode::unknown_model)
    add("the server has no model " + one_line(profile.wire.model) + "; name another with --model");
  if (error.code == ErrorCode::context_too_long)
    add("the context is too long; start a new session, or use a model with a larger window");
  if (error.code == ErrorCode::rate_limited)
    add("set admission.requests_per_minute or admission.tokens_per_minute to the account's limit");
  return error;
}

Quotas quotas_in(const net::HttpHead& head) {
  const auto quota = [&](std::string_view limit, std::string_view remaining) {
    const auto per_minute = read_number(head.header(limit));
    const auto left = per_minute ? read_number(head.header(remaining)) : std::nullopt;
    // Some servers say -1 or 0 for "none".
    return per_minute > 0 && left >= 0 ? std::optional(Quota{*per_minute, *left}) : std::nullopt;
  };
  Quotas quotas{quota("x-ratelimit-limit-requests", "x-ratelimit-remaining-requests"),
                quota("x-ratelimit-limit-tokens", "x-ratelimit-remaining-tokens")};
  if (quotas.requests || quotas.tokens) return quotas;
  return {quota("anthropic-ratelimit-requests-limit", "anthropic-ratelimit-requests-remaining"),
          quota("anthropic-ratelimit-input-tokens-limit",
                "anthropic-ratelimit-input-tokens-remaining")};
}

std::optional<milliseconds> retry_delay(const Failure& failure, int attempt,
                                        const HttpSettings& options, double random) {
  if (!failure.retryable || attempt > options.retries) return std::nullopt;
  if (failure.retry_after) {
    if (*failure.retry_after > to_duration(options.max_retry_after_s)) return std::nullopt;
    // Siblings are told the same time; spread them out after it.
    return *failure.retry_after + to_duration(options.retry_delay_s * random / 4);
  }
  constexpr int max_doublings = 4;
  const double backoff_s = std::ldexp(options.retry_delay_s, std::min(attempt - 1, max_doublings));
  return to_duration(backoff_s * (1 - random / 4));
}

}  // namespace tine::llm
