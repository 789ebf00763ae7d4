#pragma once

#include <chrono>
#include <optional>

namespace tine::llm {

struct Quota {
  double per_minute = 0;
  double remaining = 0;
};

struct Quotas {
  std::optional<Quota> requests;
  std::optional<Quota> tokens;
};

/// Finds out the limits that the user has not set, so that few calls are refused.
///
/// - If headers tell them, it keeps a copy of the server's buckets.
/// - Otherwise it adds calls at once only a few at a time, so that few go past an unknown limit.
/// - Between two refusals the server has taken just what its rate allows. It then goes a little
///   slower than that, and ever faster until the next refusal.
class LearntLimits {
 public:
  using Clock = std::chrono::steady_clock;

  /// One request, and the sums of all that were sent up to it.
  struct Sent {
    Clock::time_point at;
    double requests = 0;
    double tokens = 0;
    double own_tokens = 0;
  };

  /// `refusal_time` is how long a refusal takes to come back. With 0 it starts at full width.
  explicit LearntLimits(Clock::duration refusal_time) : refusal_time_(refusal_time) {}

  Clock::time_point ready_at(int running) const;
  /// `running` includes this one.
  Sent send(Clock::time_point now, double tokens, int running);
  void hear(const Quotas& quotas, const Sent& sent, Clock::time_point now);
  /// `pause` is how long the server asked it to wait.
  void refused(const Sent& sent, Clock::duration pause, Clock::time_point now);

 private:
  struct Bucket {
    void fill(Clock::time_point now);
    void take(Clock::time_point now, double amount);
    Clock::time_point ready_at(double amount) const;

    double per_s = 0;  ///< 0: not told.
    double capacity = 0;
    double level = 0;
    Clock::time_point at;
  };

  double pace() const;

  Clock::duration refusal_time_;
  Sent last_;
  Bucket requests_;
  Bucket tokens_;
  double last_heard_ = 0;

  int proven_width_ = 0;
  Clock::time_point widened_until_;

  Sent wave_;  ///< When the latest refusals began, or else when counting did.
  bool was_refused_ = false;
  double measured_per_s_ = 0;
  double last_refused_ = 0;
  double refusal_score_ = 0;
  double least_score_ = 3.5;  ///< That starts the pacing. Each false start raises it.
  bool is_paced_ = false;
  int early_waves_ = 0;
};

}  // namespace tine::llm
