#pragma once

#include <chrono>
#include <list>
#include <optional>

#include "llm/learnt_limits.hpp"
#include "net/loop.hpp"
#include "tine/error.hpp"

namespace tine::llm {

class Scheduler;

/// What a request passes before it goes out: a scheduler, or the way to one on another node.
class Gate {
 public:
  using Clock = std::chrono::steady_clock;

  /// One attempt's claim. It must stay where it is until `leave`.
  struct Ticket {
    const void* flow = nullptr;
    std::int64_t tokens = 0;
    bool continues_work = false;  ///< It goes before those of its turn that would start more.
    std::chrono::milliseconds longest_pause{0};  ///< That it will sit out.
    std::uint64_t cache_entry = 0;  ///< That it shares with others. 0: it waits for none.
    int writes_needed = 1;
    std::chrono::milliseconds cache_ttl{0};
    std::chrono::milliseconds cache_wait{0};
    /// Called under the scheduler's lock, on any thread, unless `enter` admits it at once.
    net::Task on_admitted;

   private:
    friend Scheduler;
    enum class State { outside, waits_for_cache, queued, running };
    State state_ = State::outside;
    bool leads_ = false;
    Clock::time_point since_;
    LearntLimits::Sent sent_;
    std::list<Ticket*>::iterator place_;
  };

  enum class Verdict { admitted, waiting, overloaded, paused };

  virtual ~Gate() = default;

  virtual Verdict enter(Ticket& ticket) = 0;

  /// What the request wrote to the cache can now be read.
  virtual void written(Ticket& ticket) = 0;

  /// What the headers of its reply say.
  virtual void heard(const Ticket& /*ticket*/, const Quotas& /*quotas*/) {}

  /// The server refused the request with a 429: all wait for `pause`, and fewer run at once after
  /// it.
  virtual void throttled(const Ticket& ticket, std::chrono::milliseconds pause) = 0;

  /// `counted_tokens` are given for a request that succeeded. A writer that leaves early releases
  /// those who wait for it.
  virtual void leave(Ticket& ticket, std::optional<std::int64_t> counted_tokens = {}) = 0;

  virtual std::uint64_t successes() const = 0;
};

/// Of a model call that was neither admitted nor queued.
inline Error refusal_for(Gate::Verdict verdict) {
  if (verdict == Gate::Verdict::paused) {
    return {ErrorCode::rate_limited,
            "the provider asked for a pause longer than http.max_retry_after_s"};
  }
  return {ErrorCode::overloaded,
          "too many calls are waiting for the provider (admission.queued_calls)"};
}

}  // namespace tine::llm
