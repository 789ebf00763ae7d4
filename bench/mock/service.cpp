#include "bench/mock/service.hpp"

#include <ctime>

#include <fmt/format.h>

#include "bench/mock/rules.hpp"
#include "bench/mock/wire.hpp"
#include "protocols/json.hpp"

namespace tine::bench {
namespace {

using std::chrono::microseconds;
using Fault = MockReply::Fault;

constexpr const char* routes =
    "the mock serves POST /v1/chat/completions, /v1/responses and /v1/messages";

std::string whole(int status, const MockHeaders& headers, std::string_view body,
                  std::string_view type = "application/json") {
  std::string response = fmt::format("HTTP/1.1 {} Mock\r\nContent-Type: {}\r\n", status, type);
  for (const auto& [name, value] : headers) response += fmt::format("{}: {}\r\n", name, value);
  return response + fmt::format("Content-Length: {}\r\n\r\n{}", body.size(), body);
}

MockHeaders retry_after(std::chrono::milliseconds wait) {
  return {{"retry-after-ms", std::to_string(wait.count())},
          {"Retry-After", std::to_string(std::chrono::ceil<std::chrono::seconds>(wait).count())}};
}

/// Events that are due together share a piece. The last one only ends the stream, so it never
/// comes alone.
void add_events(const std::vector<std::string>& events, MockReply::Pace pace, microseconds pause,
                const MockHeaders& headers, MockResponse& response) {
  response.pieces = {
      {"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n"
       "Transfer-Encoding: chunked\r\n",
       pace.first_token}};
  for (const auto& [name, value] : headers)
    response.pieces[0].bytes += fmt::format("{}: {}\r\n", name, value);
  response.pieces[0].bytes += "\r\n";
  const std::size_t half = events.size() / 2;
  for (std::size_t at = 0; at < (response.fault == Fault::none ? events.size() : half); ++at) {
    const microseconds due = pace.first_token + (at < half ? microseconds() : pause) +
                             pace.between_chunks * std::min(at, events.size() - 2);
    if (due > response.pieces.back().at) response.pieces.push_back({.at = due});
    std::string& bytes = response.pieces.back().bytes;
    fmt::format_to(std::back_inserter(bytes), "{:x}\r\n", events[at].size());
    bytes.append(events[at]) += "\r\n";
  }
  if (response.fault == Fault::none) response.pieces.back().bytes += "0\r\n\r\n";
}

/// Null for another path.
const MockFormat* format_at(std::string_view target) {
  target = target.substr(0, target.find('?'));
  // As a proxy is sent it.
  if (constexpr std::string_view scheme = "http://"; target.starts_with(scheme))
    target.remove_prefix(std::min(target.find('/', scheme.size()), target.size()));
  if (target == "/v1/chat/completions") return &chat_format;
  if (target == "/v1/responses") return &responses_format;
  // Anthropic's client adds the version to the base URL.
  return target == "/v1/messages" || target == "/v1/v1/messages" ? &anthropic_format : nullptr;
}

std::string prometheus_text(const MockStats& stats) {
  std::string text;
  const auto add = [&](std::string_view name, auto value) {
    text += fmt::format("# TYPE {0} {1}\n{0} {2}\n", name,
                        name.ends_with("_total") ? "counter" : "gauge", value);
  };
  add("tine_mock_requests_total", stats.requests);
  add("tine_mock_refused_total", stats.refused);
  add("tine_mock_faults_total", stats.faults);
  add("tine_mock_input_tokens_total", stats.input_tokens);
  add("tine_mock_cached_tokens_total", stats.cached_tokens);
  add("tine_mock_requests_running", stats.running);
  add(mock_cpu_metric, static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
  return text;
}

}  // namespace

MockService::MockService(const MockOptions& options)
    : options_(options), model_(options.cache, options.limits, options.faults) {
  if (!options.plays.empty()) PlayedRequest::require_known(options.plays);
}

MockResponse MockService::get(std::string_view target) const {
  const MockStats stats = model_.stats();
  if (target.ends_with("/metrics"))
    return {{{whole(200, {}, prometheus_text(stats), "text/plain; version=0.0.4")}}};
  if (target.ends_with("/standard-turn"))
    return {{{whole(200, {}, options_.standard_turn.text())}}};
  if (!target.ends_with("/stats")) return refusal(404, {}, routes);
  return {{{whole(200, {},
                  dump_json({{"requests", stats.requests},
                             {"refused", stats.refused},
                             {"faults", stats.faults},
                             {"prefix_misses", stats.prefix_misses},
                             {"input_tokens", stats.input_tokens},
                             {"cached_tokens", stats.cached_tokens}}))}}};
}

MockResponse MockService::post(std::string_view target, std::string body,
                               std::string authorization) {
  const MockFormat* format = format_at(target);
  if (format == nullptr) return refusal(404, {}, routes);
  try {
    const RequestBody& parsed = reader_.read(body);
    RequestBuilder builder(parsed);
    format->read(parsed.json, builder);
    MockRequest request = builder.finish();
    request.body = std::move(body);
    request.authorization = std::move(authorization);
    return answer(request, *format);
  } catch (const std::exception& cause) {
    return refusal(400, {}, cause.what());
  }
}

MockResponse MockService::answer(const MockRequest& request, const MockFormat& format) {
  constexpr std::chrono::milliseconds short_wait{100};
  std::optional<PlayedRequest> played;
  if (!options_.plays.empty()) played.emplace(options_.plays, request.body);
  if (const auto wait = model_.refuse(request))
    return refusal(429, retry_after(*wait), "rate limit reached");
  const MockModel::Fate fate = model_.deal(request);
  if (fate.status == 429) return refusal(429, retry_after(short_wait), "rate limit reached");
  if (fate.status != 200) return refusal(fate.status, {}, "the server had an error");
  MockReply reply = options_.script(request);
  if (reply.status != 200) return refusal(reply.status, reply.headers, reply.message.content);
  for (std::size_t index = 0; ToolCall& call : reply.message.calls) {
    if (call.id.empty()) call.id = fmt::format("call_{}_{}", request.history.size(), index++);
  }
  if (played) played->add_reasoning(reply.message);
  const bool is_anthropic = &format == &anthropic_format;
  const MockHeaders quotas = model_.quota_headers(is_anthropic);
  MockResponse response{.job = model_.begin(request, reply.message, is_anthropic,
                                            played ? played->least_cached_tokens() : 0)};
  const Usage& usage = response.job->usage;
  const auto events =
      request.stream ? format.stream(reply.message, usage) : std::vector<std::string>();
  const std::size_t gaps = request.stream ? events.size() - 2 : 1;
  MockReply::Pace pace = reply.pace.value_or(pace_for(usage, gaps));
  pace.first_token += fate.lateness;
  if (request.stream) {
    response.fault = reply.fault != Fault::none ? reply.fault : fate.fault;
    add_events(events, pace, options_.reply_time, quotas, response);
  } else {
    response.pieces = {{whole(200, quotas, dump_json(format.whole(reply.message, usage))),
                        pace.first_token + pace.between_chunks + options_.reply_time}};
  }
  return response;
}

MockReply::Pace MockService::pace_for(const Usage& usage, std::size_t gaps) const {
  const double reply_us =
      options_.tokens_per_s > 0
          ? 1e6 * static_cast<double>(usage.output_tokens) / options_.tokens_per_s
          : 0;
  return {options_.delay, std::max(options_.chunk_gap,
                                   microseconds(std::llround(reply_us)) / static_cast<int>(gaps))};
}

/// In a form that OpenAI's and Anthropic's clients both read.
MockResponse MockService::refusal(int status, const MockHeaders& headers,
                                  const std::string& message) const {
  const char* type = status == 429   ? "rate_limit_error"
                     : status >= 500 ? "api_error"
                                     : "invalid_request_error";
  const Json body{{"type", "error"}, {"error", {{"type", type}, {"message", message}}}};
  // A 429 comes from the gateway, before any model is at work.
  return {
      {{whole(status, headers, dump_json(body)), status == 429 ? microseconds() : options_.delay}}};
}

}  // namespace tine::bench
