#include "server/http.hpp"

#include <fmt/format.h>

#include "protocols/json.hpp"
#include "protocols/text.hpp"

namespace tine::server {
namespace {

int status_of(ErrorCode code) {
  using enum ErrorCode;
  if (code == bad_input || code == context_too_long) return 400;
  if (code == key_reused) return 422;
  if (code == session_busy || code == cancelled) return 409;
  if (code == overloaded || code == rate_limited) return 429;
  if (code == timed_out) return 504;
  return code == storage || code == internal || code == bad_setting ? 500 : 502;
}

}  // namespace

std::string Request::header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

std::string Request::parameter(const std::string& name) const {
  const auto found = query.find(name);
  return found == query.end() ? "" : found->second;
}

Json Request::json() const {
  // A form on another site cannot send this type.
  if (!header("content-type").starts_with("application/json"))
    throw Refusal(415, "bad_input", "the Content-Type must be application/json");
  Json parsed = parse_json(body).value_or(nullptr);
  if (parsed.is_object()) return parsed;
  throw Refusal(400, "bad_input",
                fmt::format("the body must be a JSON object, at most {} deep", max_json_depth));
}

Response Later::response() {
  return {.feed = shared_from_this(), .after_feed = [this] { return std::move(*made_); }};
}

void Later::give(Response made) {
  std::unique_lock lock(mutex_);
  made_ = std::move(made);
  const net::Task wake = std::exchange(wake_, {});
  lock.unlock();
  if (wake) wake();
}

bool Later::read(std::string& /*out*/) {
  const std::scoped_lock lock(mutex_);
  return made_.has_value();
}

void Later::wait(net::Task wake) {
  std::unique_lock lock(mutex_);
  if (!made_) {
    wake_ = std::move(wake);
    return;
  }
  lock.unlock();
  wake();
}

Response json_response(const Json& json, int status) {
  return {status, "application/json", dump_json(json)};
}

void allow_only(const Json& object, std::initializer_list<std::string_view> members) {
  if (!object.is_object()) return;
  for (const auto& entry : object.items()) {
    if (std::ranges::count(members, entry.key()) > 0) continue;
    throw Refusal(400, "bad_input",
                  fmt::format("there is no member {} here; there are: {}", one_line(entry.key()),
                              fmt::join(members, ", ")));
  }
}

Refusal::Refusal(const Error& error)
    : Refusal(status_of(error.code),
              to_string(error.code == ErrorCode::key_reused ? ErrorCode::bad_input : error.code),
              error.message, status_of(error.code) == 429 ? 1 : 0) {}

Response Refusal::response() const {
  const char* type = status < 500 ? "invalid_request_error" : "server_error";
  Response response =
      json_response({{"error", {{"code", code}, {"message", what()}, {"type", type}}}}, status);
  if (retry_after_s > 0)
    response.headers.emplace_back("Retry-After", std::to_string(retry_after_s));
  if (status == 401) response.headers.emplace_back("WWW-Authenticate", "Bearer");
  return response;
}

}  // namespace tine::server
