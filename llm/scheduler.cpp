#include "llm/scheduler.hpp"

#include <algorithm>

#include "protocols/limits.hpp"

namespace tine::llm {
namespace {

using namespace std::chrono_literals;
using Clock = Scheduler::Clock;

/// After this long without a 429, the number of requests at once doubles with each round trip.
constexpr auto calm = 5s;
constexpr std::chrono::milliseconds longest_pause = 10min;

constexpr std::size_t max_cache_entries = 4096;

/// What `amount` takes of a rate.
Clock::duration time_for(double amount, double per_minute) {
  if (per_minute <= 0) return {};
  constexpr double longest_s = 24 * 3600;
  return std::chrono::duration_cast<Clock::duration>(
      std::chrono::duration<double>(std::clamp(60 * amount / per_minute, -longest_s, longest_s)));
}

}  // namespace

Scheduler::Verdict Scheduler::enter(Ticket& ticket) {
  const std::scoped_lock lock(mutex_);
  const Clock::time_point now = Clock::now();
  if (paused_until_ > now + ticket.longest_pause) return Verdict::paused;
  const bool is_full = waiting_ >= settings_.queued_calls;
  const bool has_room = flows_.empty() && running_ < static_cast<int>(window_) && ready_at() <= now;
  if (is_full && !has_room) return Verdict::overloaded;
  if (!pass_cache(ticket, now)) {
    if (is_full) return Verdict::overloaded;
    CacheEntry& entry = entries_[ticket.cache_entry];
    ticket.state_ = Ticket::State::waits_for_cache;
    ticket.place_ = entry.waiting.insert(entry.waiting.end(), &ticket);
    ++waiting_;
    wake_at(entry.patience_ends);
    return Verdict::waiting;
  }
  if (has_room) {
    admit(ticket, now);
    return Verdict::admitted;
  }
  ++waiting_;
  enqueue(ticket);
  dispatch();
  return Verdict::waiting;
}

bool Scheduler::pass_cache(Ticket& ticket, Clock::time_point now) {
  if (ticket.cache_entry == 0) return true;
  if (entries_.size() >= max_cache_entries && !entries_.contains(ticket.cache_entry)) {
    std::erase_if(entries_, [](const auto& entry) { return !entry.second.has_writer; });
  }
  CacheEntry& entry = entries_[ticket.cache_entry];
  if (entry.has_writer) return now >= entry.patience_ends;
  if (now >= entry.expires) entry.writes = 0;
  if (entry.writes >= ticket.writes_needed) {
    entry.expires = now + ticket.cache_ttl;
    return true;
  }
  entry.has_writer = ticket.leads_ = true;
  entry.patience_ends = now + ticket.cache_wait;
  return true;
}

void Scheduler::written(Ticket& ticket) {
  if (ticket.cache_entry == 0) return;
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(ticket.cache_entry);
  if (found == entries_.end()) return;
  CacheEntry& entry = found->second;
  entry.writes = std::min(entry.writes + 1, ticket.writes_needed);
  entry.expires = std::max(entry.expires, ticket.since_ + ticket.cache_ttl);
  if (!std::exchange(ticket.leads_, false)) return;
  entry.has_writer = false;
  release(entry, entry.writes < ticket.writes_needed);
  dispatch();
}

/// With `one_leads`, only the first goes on, as the next writer.
void Scheduler::release(CacheEntry& entry, bool one_leads) {
  while (!entry.waiting.empty()) {
    Ticket& next = *entry.waiting.front();
    entry.waiting.pop_front();
    enqueue(next);
    if (!one_leads) continue;
    entry.has_writer = next.leads_ = true;
    entry.patience_ends = Clock::now() + next.cache_wait;
    return wake_at(entry.patience_ends);
  }
}

void Scheduler::heard(const Ticket& ticket, const Quotas& quotas) {
  if (!learnt_ || (!quotas.requests && !quotas.tokens)) return;
  const std::scoped_lock lock(mutex_);
  learnt_->hear(quotas, ticket.sent_, Clock::now());
  dispatch();
}

void Scheduler::throttled(const Ticket& ticket, std::chrono::milliseconds pause) {
  const std::scoped_lock lock(mutex_);
  const Clock::time_point now = Clock::now();
  paused_until_ = std::max(paused_until_, now + std::min(pause, longest_pause));
  if (learnt_) learnt_->refused(ticket.sent_, pause, now);
  // The refusals of one wave count as one, and a lone request's says nothing of concurrency.
  if (ticket.since_ < narrowed_at_ || running_ == 1) return;
  narrowed_at_ = now;
  window_ = std::max(1.0, std::min<double>(window_, running_) / 2);
}

void Scheduler::leave(Ticket& ticket, std::optional<std::int64_t> counted_tokens) {
  using enum Ticket::State;
  const std::scoped_lock lock(mutex_);
  switch (std::exchange(ticket.state_, outside)) {
    case outside:
      return;
    case waits_for_cache:
      entries_.at(ticket.cache_entry).waiting.erase(ticket.place_);
      --waiting_;
      break;
    case queued: {
      const auto flow = flow_places_.at(ticket.flow);
      flow->tickets.erase(ticket.place_);
      if (flow->tickets.empty()) flows_.erase(flow_places_.extract(ticket.flow).mapped());
      --waiting_;
      break;
    }
    case running:
      --running_;
  }
  if (counted_tokens) {
    ++successes_;
    window_ = std::min<double>(window_ + (Clock::now() > paused_until_ + calm ? 1 : 1 / window_),
                               settings_.concurrency);
    tokens_paid_until_ += time_for(static_cast<double>(*counted_tokens - ticket.tokens),
                                   settings_.tokens_per_minute / sharers_);
  }
  if (std::exchange(ticket.leads_, false)) {
    CacheEntry& entry = entries_.at(ticket.cache_entry);
    entry.has_writer = false;
    release(entry, false);
  }
  dispatch();
}

void Scheduler::enqueue(Ticket& ticket) {
  auto [place, is_new] = flow_places_.try_emplace(ticket.flow);
  if (is_new) place->second = flows_.insert(flows_.end(), {ticket.flow});
  std::list<Ticket*>& tickets = place->second->tickets;
  ticket.state_ = Ticket::State::queued;
  ticket.place_ = tickets.insert(ticket.continues_work
                                     ? std::ranges::find(tickets, false, &Ticket::continues_work)
                                     : tickets.end(),
                                 &ticket);
}

Clock::time_point Scheduler::ready_at() const {
  const auto burst = to_duration(settings_.burst_s);
  return std::max({paused_until_, requests_paid_until_ - burst, tokens_paid_until_ - burst,
                   learnt_ ? learnt_->ready_at(running_) : Clock::time_point()});
}

void Scheduler::admit(Ticket& ticket, Clock::time_point now) {
  ticket.state_ = Ticket::State::running;
  ticket.since_ = now;
  ++running_;
  if (learnt_) ticket.sent_ = learnt_->send(now, static_cast<double>(ticket.tokens), running_);
  requests_paid_until_ =
      std::max(requests_paid_until_, now) + time_for(1, settings_.requests_per_minute / sharers_);
  tokens_paid_until_ =
      std::max(tokens_paid_until_, now) +
      time_for(static_cast<double>(ticket.tokens), settings_.tokens_per_minute / sharers_);
}

void Scheduler::dispatch() {
  while (!flows_.empty() && running_ < static_cast<int>(window_)) {
    const Clock::time_point now = Clock::now();
    if (ready_at() > now) return wake_at(ready_at());
    Flow& flow = flows_.front();
    Ticket& ticket = *flow.tickets.front();
    flow.tickets.pop_front();
    if (flow.tickets.empty()) {
      flow_places_.erase(flow.id);
      flows_.pop_front();
    } else {
      flows_.splice(flows_.end(), flows_, flows_.begin());
    }
    --waiting_;
    admit(ticket, now);
    ticket.on_admitted();
  }
}

void Scheduler::wake_at(Clock::time_point time) {
  if (time >= alarm_) return;
  alarm_ = time;
  if (!clock_.joinable())
    clock_ = std::jthread([this](const std::stop_token& stop) { keep_time(stop); });
  alarm_changed_.notify_one();
}

void Scheduler::keep_time(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    const Clock::time_point alarm = alarm_;
    if (alarm_changed_.wait_until(lock, stop, std::min(alarm, Clock::now() + 1h),
                                  [&] { return alarm_ != alarm; }))
      continue;
    alarm_ = Clock::time_point::max();
    for (auto& [key, entry] : entries_) {
      if (Clock::now() >= entry.patience_ends) release(entry, false);
      if (!entry.waiting.empty()) wake_at(entry.patience_ends);
    }
    dispatch();
  }
}

}  // namespace tine::llm
