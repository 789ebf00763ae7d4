// The turns that an earlier run of the server, or another replica, took on.

#include <fmt/format.h>

#include "protocols/errors.hpp"
#include "server/recorded_turns.hpp"
#include "server/turns.hpp"

namespace tine::server {
namespace {

using std::chrono::steady_clock;

constexpr std::chrono::milliseconds patrol_period{200};
constexpr int leases_to_cancel = 3;
constexpr int leases_for_others = 3;

}  // namespace

void Turns::resume(const Ledger::Entry& entry) {
  const std::scoped_lock same_key(lock_for(entry.turn));
  std::shared_ptr<Taken> taken;
  try {
    const std::shared_ptr<const Journal> journal = handover_->hold(entry.session);
    const auto last = recorded_turns(*journal, 1);
    if (last.empty() || last[0].id != entry.turn) {
      // If it never began, a repeat of its request may run.
      const bool began = !recorded_turns(*journal, 1, entry.turn).empty();
      return began ? ledger_.finish(entry, "") : ledger_.erase(entry);
    }
    taken = take(entry, false);
    if (const auto turn = runtime_.resume(entry.session, listener_for(taken))) {
      metrics_.note_resumed();
      return follow(*turn, taken);
    }
    return close(*taken, recorded_result(entry));
  } catch (...) {
    const Error error = to_error(std::current_exception(), ErrorCode::internal);
    if (error.code != ErrorCode::session_busy)
      warn(fmt::format("session {}: {}", entry.session, error.message));
    if (taken) {
      release(*taken, false);
      taken->log->finish_for_restart();
    }
    // Anything else may pass.
    if (error.code != ErrorCode::bad_input) return;
    // During an upgrade, another replica may still have the settings that it began with.
    if (ledger_.is_shared() && passed_over_.emplace(entry.turn, steady_clock::now()).second) return;
    ledger_.finish(entry, "");
  }
}

std::shared_ptr<EventLog> Turns::watch(const Ledger::Entry& entry) {
  const std::scoped_lock lock(mutex_);
  auto& [watched, log] = watched_[entry.turn];
  if (!log) log = std::make_shared<EventLog>(entry.turn, entry.session);
  watched = entry;
  return log;
}

bool Turns::cancel_elsewhere(const std::string& session) {
  const std::optional<Ledger::Entry> entry = ledger_.cancel_in(session);
  if (!entry) return false;
  const std::shared_ptr<EventLog> log = watch(*entry);
  std::unique_lock lock(mutex_);
  // Its replica may be dead, and the next one then cancels it.
  if (!ended_.wait_for(lock, leases_to_cancel * lease_, [&] { return !log->result().is_null(); }))
    throw Refusal(503, "overloaded", "the turn's replica has yet to stop it", 1);
  return true;
}

void Turns::patrol(const std::stop_token& stop) {
  std::mutex mutex;
  std::condition_variable_any never;
  for (std::unique_lock lock(mutex); !stop.stop_requested();) {
    try {
      look_around();
      last_look_ = steady_clock::now();
    } catch (const std::exception& cause) {
      warn(cause.what());
    }
    never.wait_for(lock, stop, patrol_period, [] { return false; });
  }
}

void Turns::look_around() {
  const auto own = [this](const Ledger::Entry& entry) {
    const std::scoped_lock lock(mutex_);
    const auto found = running_.find(entry.session);
    return found == running_.end() ? nullptr : found->second;
  };
  for (const Ledger::Entry& entry : ledger_.cancelled()) {
    if (const auto taken = own(entry); taken && taken->entry.turn == entry.turn)
      taken->cancel.request_stop();
  }
  const steady_clock::time_point time = steady_clock::now();
  std::erase_if(passed_over_, [&](const auto& turn) {
    return time > turn.second + 2 * leases_for_others * lease_;
  });
  for (const Ledger::Entry& entry : ledger_.abandoned()) {
    const auto passed = passed_over_.find(entry.turn);
    if (passed != passed_over_.end() && time < passed->second + leases_for_others * lease_)
      continue;
    if (!is_draining() && std::cmp_less(running(), limits_.turns) && !own(entry)) resume(entry);
  }
  std::unique_lock lock(mutex_);
  const auto watched = watched_;
  lock.unlock();
  for (const auto& [turn, waiting] : watched) {
    const auto& [entry, log] = waiting;
    const std::optional<Ledger::Entry> now = ledger_.find(turn);
    if (now && !now->is_done) continue;
    try {
      // One that never began is erased, and its reader is told to send the request again.
      now ? log->finish(recorded_result(*now)) : log->finish_for_restart();
    } catch (const Refusal& erased) {
      log->finish(
          {.answer = {TurnStatus::failed}, .error = Error{ErrorCode::cancelled, erased.what()}});
    }
    lock.lock();
    watched_.erase(turn);
    ended_.notify_all();
    lock.unlock();
  }
}

bool Turns::is_cut_off() const {
  return ledger_.is_shared() && steady_clock::now() - last_look_.load() > lease_ + patrol_period;
}

}  // namespace tine::server
