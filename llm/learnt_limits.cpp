#include "llm/learnt_limits.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tine::llm {
namespace {

using Instant = LearntLimits::Clock::time_point;

constexpr double share_of_quota = 0.98;
/// Requests that may go out before the first of them could have been refused.
constexpr double unproven_requests = 8;

// The pace starts at this share of the measured rate, and has doubled after so many requests.
constexpr double share_of_measured = 0.92;
constexpr double requests_to_double = 200;
constexpr std::chrono::minutes longest_memory{2};

double in_seconds(Instant::duration span) {
  return std::chrono::duration<double>(span).count();
}

Instant after_seconds(Instant start, double seconds) {
  return start + std::chrono::duration_cast<Instant::duration>(
                     std::chrono::duration<double>(std::clamp(seconds, -60.0, 60.0)));
}

}  // namespace

void LearntLimits::Bucket::fill(Instant now) {
  level = std::min(capacity, level + (per_s * in_seconds(now - std::exchange(at, now))));
}

void LearntLimits::Bucket::take(Instant now, double amount) {
  fill(now);
  level -= amount;
}

Instant LearntLimits::Bucket::ready_at(double amount) const {
  // Requests may arrive in another order, so a little stays in hand.
  const double needed = std::min(amount + std::min(2 * amount, capacity / 8), capacity);
  return per_s > 0 && level < needed ? after_seconds(at, (needed - level) / per_s) : Instant();
}

double LearntLimits::pace() const {
  return share_of_measured * measured_per_s_ *
         std::exp2(std::pow((last_.requests - wave_.requests) / requests_to_double, 2));
}

Instant LearntLimits::ready_at(int running) const {
  const bool is_told = requests_.per_s + tokens_.per_s > 0;
  return std::max(
      {requests_.ready_at(1), tokens_.ready_at(last_.own_tokens),
       is_paced_ ? after_seconds(last_.at, 1 / pace()) : Instant(),
       is_told || running < proven_width_ ? Instant() : widened_until_ - refusal_time_});
}

LearntLimits::Sent LearntLimits::send(Instant now, double tokens, int running) {
  const double since_wave = last_.requests - wave_.requests;
  if (now - wave_.at > longest_memory || (is_paced_ && since_wave > 2 * requests_to_double)) {
    wave_ = {now, last_.requests};
    was_refused_ = is_paced_ = false;
  }
  last_ = {now, last_.requests + 1, last_.tokens + tokens, tokens};
  requests_.take(now, 1);
  tokens_.take(now, tokens);
  if (running > proven_width_) {
    proven_width_ = running;
    // What has been taken earns a larger step.
    const double step =
        (was_refused_ ? unproven_requests / 2 : unproven_requests) + (since_wave / 32);
    widened_until_ = after_seconds(std::max(widened_until_, now), in_seconds(refusal_time_) / step);
  }
  return last_;
}

void LearntLimits::hear(const Quotas& quotas, const Sent& sent, Instant now) {
  if (sent.requests < last_heard_) return;
  last_heard_ = sent.requests;
  const auto copy = [&](const Quota& quota, Bucket& bucket, double own, double sent_since) {
    bucket.per_s = share_of_quota * quota.per_minute / 60;
    bucket.capacity = std::max(bucket.capacity, quota.remaining + own);
    bucket.level = quota.remaining - sent_since;
    bucket.at = sent.at;
    bucket.fill(now);
  };
  if (quotas.requests) copy(*quotas.requests, requests_, 1, last_.requests - sent.requests);
  if (quotas.tokens) copy(*quotas.tokens, tokens_, sent.own_tokens, last_.tokens - sent.tokens);
}

void LearntLimits::refused(const Sent& sent, Clock::duration pause, Instant now) {
  // Refusals that are far apart say nothing of a rate.
  refusal_score_ = 1 + (refusal_score_ * std::pow(0.97, std::abs(sent.requests - last_refused_)));
  last_refused_ = sent.requests;
  if (sent.requests > wave_.requests) {
    const double taken = sent.requests - wave_.requests - 1;
    const double seconds = std::max(in_seconds(sent.at - wave_.at), was_refused_ ? 0.01 : 1);
    // The caller may have been idle for some of that time, and a short pause means a high rate.
    const double least =
        is_paced_ ? pace() / (taken < 3 ? 8 : 2) : 1 / std::clamp(in_seconds(pause), 0.001, 1.0);
    measured_per_s_ = std::max(std::max(taken, 0.5) / seconds, least);
    if (is_paced_ && taken >= 3) early_waves_ = taken < 40 ? early_waves_ + 1 : 0;
    wave_ = {now, last_.requests};
    was_refused_ = true;
    proven_width_ = 0;
  }
  is_paced_ = is_paced_ || refusal_score_ > least_score_;
  // Going slower has not helped, so the cause is another.
  if (early_waves_ < 4) return;
  is_paced_ = false;
  refusal_score_ = early_waves_ = 0;
  least_score_ = std::min(least_score_ + 1.5, unproven_requests - 1.5);
}

}  // namespace tine::llm
