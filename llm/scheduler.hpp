#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <list>
#include <mutex>
#include <optional>
#include <thread>
#include <unordered_map>

#include "llm/gate.hpp"
#include "tine/providers.hpp"

namespace tine::llm {

/// Decides when each of a provider's requests may go out. Turns take it in turn, so a wide fork
/// delays a small turn by one request at a time. Any thread may use it.
class Scheduler final : public Gate {
 public:
  /// `learner` is used only if no rate is set.
  explicit Scheduler(const AdmissionSettings& settings, std::optional<LearntLimits> learner = {})
      : settings_(settings),
        learnt_(has_rate() ? std::nullopt : learner),
        window_(settings.concurrency) {}

  Verdict enter(Ticket& ticket) override;
  void written(Ticket& ticket) override;
  void heard(const Ticket& ticket, const Quotas& quotas) override;
  void throttled(const Ticket& ticket, std::chrono::milliseconds pause) override;
  void leave(Ticket& ticket, std::optional<std::int64_t> counted_tokens = {}) override;
  std::uint64_t successes() const override { return successes_; }

  bool has_rate() const { return settings_.requests_per_minute + settings_.tokens_per_minute > 0; }
  /// From now on it uses an even share of the rates.
  void share_among(int schedulers) { sharers_ = schedulers; }

 private:
  struct CacheEntry {
    int writes = 0;
    Clock::time_point expires;
    bool has_writer = false;
    Clock::time_point patience_ends;
    std::list<Ticket*> waiting;
  };

  struct Flow {
    const void* id;
    std::list<Ticket*> tickets;
  };

  /// False if another request is writing its entry.
  bool pass_cache(Ticket& ticket, Clock::time_point now);
  void release(CacheEntry& entry, bool one_leads);
  void enqueue(Ticket& ticket);
  Clock::time_point ready_at() const;
  void admit(Ticket& ticket, Clock::time_point now);
  void dispatch();
  void wake_at(Clock::time_point time);
  void keep_time(const std::stop_token& stop);

  const AdmissionSettings settings_;
  std::optional<LearntLimits> learnt_;
  std::mutex mutex_;
  std::list<Flow> flows_;  ///< The first is next.
  std::unordered_map<const void*, std::list<Flow>::iterator> flow_places_;
  std::unordered_map<std::uint64_t, CacheEntry> entries_;
  int waiting_ = 0;
  int running_ = 0;
  double window_;
  std::atomic<std::uint64_t> successes_ = 0;
  std::atomic<int> sharers_ = 1;
  Clock::time_point requests_paid_until_;
  Clock::time_point tokens_paid_until_;
  Clock::time_point paused_until_;
  Clock::time_point narrowed_at_;

  Clock::time_point alarm_ = Clock::time_point::max();
  std::condition_variable_any alarm_changed_;
  std::jthread clock_;  ///< Started when a request first has to wait for a time.
};

}  // namespace tine::llm
