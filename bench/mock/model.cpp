#include "bench/mock/model.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "protocols/digest.hpp"

namespace tine::bench {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_entries = 1 << 20;

/// The end of the prefix or of a message.
struct Boundary {
  std::uint64_t key = 0;
  std::int64_t tokens = 0;
};

std::int64_t tokens_in(const Message& message) {
  std::size_t bytes = message.content.size();
  for (const ToolCall& call : message.calls) bytes += call.arguments.size();
  return static_cast<std::int64_t>(bytes / 4) + 1;
}

std::vector<Boundary> boundaries_of(const MockRequest& request) {
  std::vector<Boundary> boundaries{
      {digest(request.prefix, digest(request.model)), std::ssize(request.prefix) / 4}};
  for (const Message* message : request.history.messages()) {
    const auto [key, tokens] = boundaries.back();
    boundaries.push_back({digest("message", key ^ digest(*message)), tokens + tokens_in(*message)});
  }
  return boundaries;
}

}  // namespace

MockModel::MockModel(CacheKind cache, MockLimits limits, MockFaults faults)
    : kind_(cache), limits_(limits), faults_(faults) {}

MockModel::Fate MockModel::deal(const MockRequest& request) {
  if (faults_.throttled + faults_.failed + faults_.stalled + faults_.cut + faults_.slow == 0)
    return {};
  if (times_sent_.size() > max_entries) times_sent_.clear();
  // Later messages may hold an error's text, and in that a port which differs from run to run.
  const std::uint64_t history =
      request.history.empty()
          ? 0
          : digest(request.history.messages().front()->content, request.history.size());
  std::uint64_t state =
      digest(std::to_string(times_sent_[history]++), history ^ digest("seed", faults_.seed));
  const auto next = [&state] { return state = digest("next", state); };
  const auto uniform = [&next] { return static_cast<double>(next() >> 11) * 0x1p-53; };
  Fate fate;
  double local_turns = uniform();
  const auto hits = [&local_turns](double share) { return (local_turns -= share) < 0; };
  if (hits(faults_.throttled)) {
    fate.status = 429;
  } else if (hits(faults_.failed)) {
    fate.status = std::array{500, 502, 503}[next() % 3];
  } else if (hits(faults_.stalled)) {
    fate.fault = MockReply::Fault::stall;
  } else if (hits(faults_.cut)) {
    fate.fault = MockReply::Fault::cut;
  }
  if (uniform() < faults_.slow)
    fate.lateness =
        std::chrono::microseconds(std::llround(-1000 * faults_.slow_ms * std::log1p(-uniform())));
  const std::scoped_lock lock(mutex_);
  stats_.faults += local_turns < 0 ? 1 : 0;
  return fate;
}

std::optional<std::chrono::milliseconds> MockModel::refuse(const MockRequest& request) {
  const std::scoped_lock lock(mutex_);
  ++stats_.requests;
  const Clock::time_point now = Clock::now();
  auto wait = std::max(requests_paid_until_, tokens_paid_until_) - 1s - now;
  if (limits_.concurrency > 0 && stats_.running >= limits_.concurrency)
    wait = std::max<Clock::duration>(wait, 10ms);
  if (wait > 0s) {
    ++stats_.refused;
    return std::chrono::ceil<std::chrono::milliseconds>(wait);
  }
  const auto pay = [now](Clock::time_point& paid_until, std::int64_t amount, double per_minute) {
    paid_until = std::max(paid_until, now) + std::chrono::duration_cast<Clock::duration>(
                                                 60s * (static_cast<double>(amount) / per_minute));
  };
  if (limits_.requests_per_minute > 0) pay(requests_paid_until_, 1, limits_.requests_per_minute);
  if (limits_.tokens_per_minute > 0)
    pay(tokens_paid_until_, boundaries_of(request).back().tokens, limits_.tokens_per_minute);
  return std::nullopt;
}

MockHeaders MockModel::quota_headers(bool as_anthropic) const {
  MockHeaders headers;
  const auto add = [&](const std::string& what, double per_minute, Clock::time_point paid_until) {
    if (per_minute <= 0 || !limits_.are_told) return;
    const std::chrono::duration<double, std::ratio<60>> room = Clock::now() + 1s - paid_until;
    for (const auto& [kind, amount] : {std::pair<std::string, double>("limit", per_minute),
                                       {"remaining", std::max(room.count() * per_minute, 0.0)}}) {
      headers.emplace_back(as_anthropic ? fmt::format("anthropic-ratelimit-{}-{}", what, kind)
                                        : fmt::format("x-ratelimit-{}-{}", kind, what),
                           std::to_string(static_cast<std::int64_t>(amount)));
    }
  };
  add("requests", limits_.requests_per_minute, requests_paid_until_);
  add(as_anthropic ? "input-tokens" : "tokens", limits_.tokens_per_minute, tokens_paid_until_);
  return headers;
}

MockModel::Job MockModel::begin(const MockRequest& request, const Message& reply,
                                bool needs_markers, std::int64_t least_cached_tokens) {
  using enum CacheKind;
  const CacheKind kind = kind_ != by_request                         ? kind_
                         : needs_markers || !request.markers.empty() ? markers
                                                                     : automatic;
  const bool is_marked = kind == markers || kind == late_markers;
  if (readable_.size() + seen_.size() > max_entries) readable_ = seen_ = {};
  const std::vector<Boundary> boundaries = boundaries_of(request);
  Job job{.usage = {.input_tokens = boundaries.back().tokens, .output_tokens = tokens_in(reply)},
          .readable_at_first_token = kind == markers};
  std::vector<std::size_t> markers_at = request.markers;
  // OpenAI adds a breakpoint of its own at the last message.
  if (!markers_at.empty() && request.body.find("prompt_cache_breakpoint") != std::string::npos)
    markers_at.push_back(request.history.size());
  std::int64_t written = 0;
  for (std::size_t at = 0; at < boundaries.size() && kind != none; ++at) {
    const auto [key, tokens] = boundaries[at];
    const bool is_last = at + 1 == boundaries.size();
    if (is_marked && (markers_at.empty() || at > markers_at.back())) break;
    if (tokens < least_cached_tokens) continue;
    if (readable_.contains(key)) {
      job.usage.cached_tokens = tokens;
    } else if (is_marked ? std::ranges::count(markers_at, at) > 0
                         : kind != units || !seen_.insert(key).second || is_last) {
      job.writes.push_back(key);
      written = tokens;
    }
  }
  if (is_marked)
    job.usage.cache_write_tokens = std::max<std::int64_t>(written - job.usage.cached_tokens, 0);
  if (kind == immediate) readable_.insert(job.writes.begin(), job.writes.end());
  const std::scoped_lock lock(mutex_);
  ++stats_.running;
  stats_.prefix_misses += job.usage.cached_tokens < boundaries.front().tokens ? 1 : 0;
  stats_.input_tokens += job.usage.input_tokens;
  stats_.cached_tokens += job.usage.cached_tokens;
  return job;
}

void MockModel::first_token(const Job& job) {
  if (job.readable_at_first_token) readable_.insert(job.writes.begin(), job.writes.end());
}

void MockModel::end(const Job& job) {
  readable_.insert(job.writes.begin(), job.writes.end());
  const std::scoped_lock lock(mutex_);
  --stats_.running;
}

MockStats MockModel::stats() const {
  const std::scoped_lock lock(mutex_);
  return stats_;
}

}  // namespace tine::bench
