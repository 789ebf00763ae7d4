#include "llm/learnt_limits.hpp"

#include <map>
#include <random>

#include <doctest/doctest.h>

namespace tine::test {
namespace {

using namespace std::chrono_literals;
using Instant = llm::LearntLimits::Clock::time_point;

/// In virtual time. A refusal takes 100 ms and pauses all calls for a second; a reply takes one.
struct QuotaServer {
  void run(int calls, int width) {
    for (int left = calls; left > 0 || running > 0; now += 1ms) {
      bucket = std::min(capacity, bucket + (per_s / 1000));
      for (auto due = replies.begin(); due != replies.end() && due->first <= now;
           due = replies.erase(due)) {
        const auto [sent, remaining] = due->second;
        --running;
        if (remaining >= 0 && tells) limits.hear({llm::Quota{60 * per_s, remaining}}, sent, now);
        if (remaining >= 0) continue;
        limits.refused(sent, 1s, now);
        paused_until = now + 1s;
        ++left;
      }
      for (; left > 0 && running < width && std::max(paused_until, limits.ready_at(running)) <= now;
           --left)
        send();
    }
  }

  void send() {
    const bool is_taken = bucket >= 1 && !std::bernoulli_distribution(spurious)(random);
    bucket -= is_taken ? 1 : 0;
    refused += is_taken ? 0 : 1;
    replies.emplace(now + (is_taken ? 1000ms : 100ms),
                    std::pair(limits.send(now, 1, ++running), is_taken ? std::floor(bucket) : -1));
  }

  double seconds() const { return std::chrono::duration<double>(now - Instant(1h)).count(); }

  double per_s = 0;
  double capacity = 0;
  bool tells = false;
  double spurious = 0;
  double bucket = capacity;
  llm::LearntLimits limits{200ms};
  Instant now{1h};
  Instant paused_until;
  std::multimap<Instant, std::pair<llm::LearntLimits::Sent, double>> replies;
  std::seed_seq seed{1};
  std::mt19937 random{seed};
  int running = 0;
  int refused = 0;
};

}  // namespace

TEST_CASE(
    "with no limit set, at most one call in twenty is refused, and most of the limit is used") {
  constexpr int calls = 1000;
  for (const bool tells : {true, false}) {
    for (const auto& [per_s, capacity] : {std::pair(50.0, 50.0), {10, 10}, {8, 500}, {2, 20}}) {
      for (const int width : {16, 256}) {
        QuotaServer server{per_s, capacity, tells};
        server.run(calls, width);
        INFO(tells, " ", per_s, " ", capacity, " ", width);
        CHECK(server.refused <= calls / (tells ? 50 : 20));
        CHECK(server.seconds() < 1.5 * std::max((calls - capacity) / per_s, 1.0 * calls / width));
      }
    }
  }
}

TEST_CASE("refusals that come at any pace do not slow it to a crawl") {
  QuotaServer server{1e6, 1e6, false, 0.05};
  server.run(5000, 16);
  // Each refusal costs its pause.
  CHECK(server.seconds() < 1.5 * ((5000.0 / 16) + server.refused));
}

}  // namespace tine::test
