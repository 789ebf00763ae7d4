#include "actors/turns/foreign_turns.hpp"

#include <fmt/format.h>

#include "protocols/errors.hpp"
#include "protocols/findings.hpp"
#include "protocols/limits.hpp"

namespace tine::turns {
namespace {

using memory::Ledger;
using memory::TurnRow;

constexpr std::chrono::milliseconds patrol_period{200};
/// There it has to try each open turn's lock.
constexpr std::chrono::seconds local_take_over_period{1};
constexpr int leases_for_others = 3;

TurnResult interrupted(std::string why, const std::string& session) {
  TurnResult result = failed_turn({ErrorCode::cancelled, std::move(why)}, session);
  result.may_go_on = true;
  return result;
}

}  // namespace

void ForeignTurns::begin() {
  if (!options_.take_over) return;
  // Before the first request, which would else find these sessions busy for a moment.
  if (!archive_.is_shared()) take_over_unattended();
  wake();
}

void ForeignTurns::wake() {
  const std::scoped_lock lock(mutex_);
  if (!has_stopped_ && !thread_.joinable())
    thread_ = std::jthread(std::bind_front(&ForeignTurns::run, this));
}

void ForeignTurns::stop() {
  std::unique_lock lock(mutex_);
  has_stopped_ = true;
  std::jthread thread = std::move(thread_);
  lock.unlock();
  thread = {};
  lock.lock();
  const std::list<Watch> watches = std::exchange(watches_, {});
  lock.unlock();
  for (const Watch& watch : watches)
    launcher_.settle(watch.turn, interrupted("the runtime has closed, and the turn is another's",
                                             Turn(watch.turn).session()));
}

void ForeignTurns::follow(Watch watch, const TurnRow& row) {
  if (look(watch, row)) return;
  watch.turn->begin(row.session, options_.log);
  {
    const std::scoped_lock lock(mutex_);
    if (has_stopped_) throw Exception(ErrorCode::cancelled, "the runtime is closing");
    watches_.push_back(std::move(watch));
  }
  wake();
}

void ForeignTurns::run(const std::stop_token& stop) {
  std::mutex mutex;
  std::condition_variable_any never;
  std::unique_lock lock(mutex);
  while (!never.wait_for(lock, stop, patrol_period, [&] { return stop.stop_requested(); })) {
    try {
      look_around();
    } catch (const std::exception& cause) {
      launcher_.warn(cause.what());
    }
  }
}

void ForeignTurns::look_around() {
  for (const TurnRow& row : local_turns_.has_seated() ? archive_.read_ledger(&Ledger::cancelled)
                                                      : std::vector<TurnRow>()) {
    if (const Handle turn = local_turns_.in_session(row.session); turn && turn->id == row.id)
      turn->cancel.request_stop();
  }
  if (options_.take_over && Clock::now() >= next_take_over_) take_over_unattended();

  std::unique_lock lock(mutex_);
  std::list<Watch> watches = std::exchange(watches_, {});
  lock.unlock();
  watches.remove_if([this](Watch& watch) {
    const std::string session = Turn(watch.turn).session();
    try {
      if (const auto row = archive_.read_ledger(&Ledger::find, watch.turn->id))
        return look(watch, *row);
      launcher_.settle(watch.turn, interrupted("the turn never began, or was erased", session));
    } catch (...) {
      TurnResult result =
          failed_turn(to_error(std::current_exception(), ErrorCode::storage), session);
      result.may_go_on = true;
      launcher_.settle(watch.turn, std::move(result));
    }
    return true;
  });
  lock.lock();
  watches_.splice(watches_.begin(), watches);
}

void ForeignTurns::take_over_unattended() {
  if (!archive_.is_shared()) next_take_over_ = Clock::now() + local_take_over_period;
  for (const TurnRow& row : archive_.read_ledger(&Ledger::unattended)) {
    if (local_turns_.in_session(row.session) || local_turns_.has_ended(row.id) ||
        passes_over(row.id, false))
      continue;
    if (archive_.is_shared() && local_turns_.is_full()) return;
    try {
      take_over(row, nullptr);
    } catch (const Exception& cause) {
      if (cause.error().code == ErrorCode::cancelled) return;
      launcher_.warn(fmt::format("session {}: {}", row.session, cause.what()));
      passes_over(row.id, true);
    }
  }
}

bool ForeignTurns::look(Watch& watch, const TurnRow& row) {
  const bool cancels = watch.turn->cancel.stop_requested();
  if (cancels && !row.is_cancelled && !row.is_done)
    archive_.write_ledger(row.session, &Ledger::cancel, row.id);
  if (!row.is_done && archive_.is_locked(row.session)) {
    if (Clock::now() >= watch.next_read) catch_up(watch, row);
    return false;
  }
  std::optional<trace::RecordedTurn> record = catch_up(watch, row);
  const bool has_result = record && record->result;
  const bool is_to_cancel =
      cancels && !row.is_done && (!has_result || !record->result->pending.empty());
  if (is_to_cancel || (!has_result && watch.credentials)) {
    const Found found = take_over(row, &watch);
    if (found == Found::running_elsewhere || found == Found::resumed)
      return found == Found::resumed;
    if (found == Found::never_began && watch.start_afresh && !cancels) {
      watch.start_afresh();
      return true;
    }
    conclude(watch, {.session = row.session, .is_done = true}, catch_up(watch, row));
    return true;
  }
  if (!has_result && !row.is_done && (options_.take_over || archive_.is_locked(row.session)))
    return false;
  conclude(watch, row, std::move(record));
  return true;
}

std::optional<trace::RecordedTurn> ForeignTurns::catch_up(Watch& watch, const TurnRow& row) {
  const Clock::time_point began = Clock::now();
  std::optional<trace::RecordedTurn> record = archive_.record_of(row);
  // A long trace is read less often.
  watch.next_read = Clock::now() + 10 * (Clock::now() - began);
  for (; record && watch.events_told < record->events.size(); ++watch.events_told) {
    Progress& event = record->events[watch.events_told];
    event.session = row.session;
    watch.turn->tell(event, options_.log);
  }
  return record;
}

void ForeignTurns::conclude(const Watch& watch, const TurnRow& row,
                            std::optional<trace::RecordedTurn> record) {
  const bool has_result = record && record->result;
  const auto fail = [&](ErrorCode code, std::string why) {
    launcher_.settle(watch.turn, failed_turn({code, std::move(why)}, row.session));
  };
  if (!has_result && archive_.has_failed(row.session))
    return fail(ErrorCode::storage, "the turn could not be stored");
  if (!has_result && !row.is_done)
    return launcher_.settle(
        watch.turn, interrupted("the turn was interrupted, and nobody is running it", row.session));
  if (!record)
    return fail(ErrorCode::cancelled, "the turn never began, or its trace has been erased");
  if (!has_result) {
    return fail(ErrorCode::cancelled,
                "the turn was interrupted, and " + (watch.obstacle.empty()
                                                        ? "has not been resumed"
                                                        : "cannot be resumed: " + watch.obstacle));
  }
  if (!record->result->pending.empty() && archive_.was_ended(row.session))
    return fail(ErrorCode::cancelled, "its session ended while it waited for approval");
  if (const std::string& text = record->result->answer.text; !text.empty())
    watch.turn->tell({.kind = Progress::Kind::text,
                      .agent = record->main_agent.text(),
                      .text = text,
                      .session = row.session},
                     options_.log);
  launcher_.settle(watch.turn, std::move(*record->result));
}

ForeignTurns::Found ForeignTurns::take_over(const TurnRow& row, Watch* watch) {
  const bool cancels = (row.is_cancelled && !row.is_done) ||
                       (watch != nullptr && watch->turn->cancel.stop_requested());
  if (archive_.is_shared() && !cancels && !row.is_done && passes_over(row.id, false))
    return Found::running_elsewhere;
  TurnPlan plan;
  try {
    plan = archive_.lock_session(row.session);
  } catch (const Exception& refusal) {
    if (refusal.error().code != ErrorCode::session_busy) throw;
    return row.is_done ? Found::nothing_to_run : Found::running_elsewhere;
  }
  const auto close = [&](auto how) {
    if (!row.is_done) archive_.write_ledger(row.session, how, row.id);
    return Found::nothing_to_run;
  };
  trace::SessionTrace& trace = *plan.setup.trace;
  if (!trace.has_open_turn() || plan.id != row.id) {
    if (trace::recorded_turn(trace.journal(), row.id) || (row.is_done && !archive_.would_hold(row)))
      return close(&Ledger::close);
    archive_.write_ledger(row.session, &Ledger::erase, row);
    return Found::never_began;
  }
  if (cancels) plan.setup.only_to_end = Error{ErrorCode::cancelled, "the turn was cancelled"};
  if (!cancels && !trace.pending().empty()) {
    archive_.write_ledger(row.session, &Ledger::suspend, row.id, row.run);
    return Found::nothing_to_run;
  }
  // Its caller has been told so, and only they can ask for it again.
  if (watch == nullptr && trace.journal().has_failed()) return close(&Ledger::give_up);
  if (watch != nullptr) plan.setup.request.credentials = watch->credentials.value_or(Credentials());
  if (const auto obstacle = archive_.reopen_turn(plan)) {
    launcher_.warn(
        fmt::format("session {}: the open turn cannot be resumed: {}", row.session, *obstacle));
    if (watch != nullptr) watch->obstacle = *obstacle;
    // During an upgrade, another replica may still have the application that it began with.
    return archive_.is_shared() && !cancels && !row.is_done && passes_over(row.id, true)
               ? Found::running_elsewhere
               : close(&Ledger::give_up);
  }
  if (watch == nullptr) {
    launcher_.relaunch(std::move(plan));
  } else {
    launcher_.launch(watch->turn, std::move(plan));
  }
  wake();
  return Found::resumed;
}

bool ForeignTurns::passes_over(const std::string& id, bool has_just_failed) {
  const auto period = leases_for_others * to_duration(options_.cluster.lease_s);
  const Clock::time_point now = Clock::now();
  const std::scoped_lock lock(mutex_);
  std::erase_if(passed_over_, [&](const auto& turn) { return now > turn.second + 2 * period; });
  if (has_just_failed) return passed_over_.emplace(id, now).second;
  const auto since = passed_over_.find(id);
  return since != passed_over_.end() && now < since->second + period;
}

}  // namespace tine::turns
