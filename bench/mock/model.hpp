#pragma once

#include <chrono>
#include <mutex>
#include <unordered_map>
#include <unordered_set>

#include "bench/mock/server.hpp"

namespace tine::bench {

/// The mock's books: tokens, its prefix cache, its rate limits and its faults. A token is four
/// bytes.
class MockModel {
 public:
  /// A request that was taken on.
  struct Job {
    Usage usage;
    std::vector<std::uint64_t> writes;
    bool readable_at_first_token = false;
  };

  /// What the seed has in store for one request.
  struct Fate {
    int status = 200;
    MockReply::Fault fault = MockReply::Fault::none;
    std::chrono::microseconds lateness{0};
  };

  MockModel(CacheKind cache, MockLimits limits, MockFaults faults);

  /// It follows from the seed, the request's first message and length, and how often those came,
  /// and so not from timing.
  Fate deal(const MockRequest& request);

  /// How long the client should wait, if a limit refuses the request.
  std::optional<std::chrono::milliseconds> refuse(const MockRequest& request);

  /// What is left of its rates.
  MockHeaders quota_headers(bool as_anthropic) const;

  Job begin(const MockRequest& request, const Message& reply, bool needs_markers,
            std::int64_t least_cached_tokens);
  void first_token(const Job& job);
  void end(const Job& job);

  /// Any thread may ask.
  MockStats stats() const;

 private:
  using Clock = std::chrono::steady_clock;

  CacheKind kind_;
  MockLimits limits_;
  std::unordered_set<std::uint64_t> readable_;
  std::unordered_set<std::uint64_t> seen_;
  MockFaults faults_;
  std::unordered_map<std::uint64_t, std::uint64_t> times_sent_;
  Clock::time_point requests_paid_until_;
  Clock::time_point tokens_paid_until_;
  mutable std::mutex mutex_;
  MockStats stats_;
};

}  // namespace tine::bench
