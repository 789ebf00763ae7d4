// What the service does for turns that began earlier, in any process.

#include "actors/turns/decisions.hpp"
#include "actors/turns/requests.hpp"
#include "actors/turns/turn_service.hpp"
#include "protocols/approvals.hpp"
#include "protocols/errors.hpp"
#include "protocols/limits.hpp"

namespace tine::turns {

using memory::Ledger;
using memory::TurnRow;

std::optional<Turn> TurnService::resume(const std::string& session, Listener listener,
                                        Credentials credentials) {
  archive_.archive().owner_of(session);  // Throws if there is none.
  TurnPlan plan;
  lock_patiently([&] { plan = archive_.lock_session(session); }, lock_patience);
  if (!plan.setup.trace->has_open_turn()) return std::nullopt;
  local_turns_.check_room();
  plan.setup.request.credentials = std::move(credentials);
  if (const auto obstacle = archive_.reopen_turn(plan))
    throw Exception(ErrorCode::bad_input, "the open turn cannot be resumed: " + *obstacle);
  foreign_turns_.wake();
  return Turn(launcher_.relaunch(std::move(plan), std::move(listener)));
}

Turn TurnService::decide(const std::string& session, std::vector<Decision> decisions,
                         Listener listener, Credentials credentials) {
  if (decisions.empty()) throw Exception(ErrorCode::bad_input, "there is no decision");
  for (const Decision& decision : decisions) check_decision(decision, options_.limits);
  const std::string user = archive_.archive().owner_of(session);
  std::optional<std::string> repeated;
  const auto is_repeat = [&] {
    const auto journal = archive_.archive().journals().peek(session);
    if (auto id = journal ? drop_recorded(decisions, *journal) : std::nullopt)
      repeated = std::move(id);
    return decisions.empty();
  };
  TurnPlan plan;
  try {
    // Another decision may be running the turn, up to where it waits again.
    if (!is_repeat())
      lock_patiently([&] { plan = archive_.lock_session(session); },
                     to_duration(options_.memory.lock_wait_s));
  } catch (const Exception& refusal) {
    if (refusal.error().code != ErrorCode::session_busy || !is_repeat()) throw;
  }
  if (decisions.empty() || is_repeat()) {
    plan.setup.trace.reset();
    const TurnRow unlisted{
        .id = *repeated, .owner = memory::owner_hash(user), .session = session, .is_done = true};
    return watch(archive_.read_ledger(&Ledger::find, *repeated).value_or(unlisted),
                 {.credentials = std::move(credentials)}, std::move(listener), false);
  }

  if (!plan.setup.trace->has_open_turn())
    throw Exception(ErrorCode::bad_input, "session " + session + " waits for no approval");
  local_turns_.check_room();
  plan.setup.request.credentials = std::move(credentials);
  const auto accept = [&](const Rulebook& rulebook, const Rulebook& today) {
    plan.setup.decisions = events_for(decisions, *plan.setup.resumed, rulebook, today);
  };
  if (const auto obstacle = archive_.reopen_turn(plan, accept))
    throw Exception(ErrorCode::bad_input, "the open turn cannot be resumed: " + *obstacle);
  foreign_turns_.wake();
  return Turn(launcher_.relaunch(std::move(plan), std::move(listener)));
}

std::optional<Turn> TurnService::cancel(const std::string& session) {
  std::optional<Turn> queued;
  for (const Handle& turn : local_turns_.in_flight()) {
    if (Turn(turn).session() != session || turn->has_started()) continue;
    queued.emplace(turn).cancel();
  }
  if (const Handle turn = local_turns_.in_session(session)) {
    if (turn->try_cancel()) return Turn(turn);
    turn->result.wait();  // It is about to wait for approval.
  }
  if (const auto row = archive_.read_ledger(&Ledger::in_session, session);
      row && !local_turns_.has_ended(row->id))
    return watch(*row, {}, {}, true);
  if (queued) return queued;
  // A store of the user's own has no ledger.
  if (archive_.pending_in(session).empty() || archive_.was_ended(session)) return std::nullopt;
  TurnPlan plan = archive_.lock_session(session);
  plan.setup.only_to_end = Error{ErrorCode::cancelled, "the turn was cancelled"};
  if (!plan.setup.trace->has_open_turn() || archive_.reopen_turn(plan)) return std::nullopt;
  return Turn(launcher_.relaunch(std::move(plan)));
}

void TurnService::cancel_all_of(const std::string& user) {
  // Erasure does not depend on it: a turn whose trace is gone can start no further side effect.
  constexpr std::chrono::seconds patience{2};
  const std::string owner = memory::owner_hash(user);
  std::vector<Handle> own = local_turns_.in_flight();
  std::erase_if(own, [&](const Handle& turn) { return turn->owner != owner; });
  std::vector<Turn> turns(own.begin(), own.end());
  for (const Turn& turn : turns) turn.cancel();
  for (const TurnRow& row : archive_.read_ledger(&Ledger::of_user, user)) {
    if (!local_turns_.find(row.id) && !local_turns_.is_full() && !local_turns_.is_closed() &&
        archive_.is_locked(row.session))
      turns.push_back(watch(row, {}, {}, true));
  }
  const Clock::time_point deadline = Clock::now() + patience;
  for (const Turn& turn : turns) turn.future().wait_until(deadline);
  local_turns_.forget_owner(owner);
}

std::optional<Turn> TurnService::find(const std::string& id,
                                      const std::optional<std::string>& user) {
  const auto is_theirs = [&](const std::string& owner) {
    return !user || owner == memory::owner_hash(*user);
  };
  if (const Handle turn = local_turns_.find(id))
    return is_theirs(turn->owner) ? std::optional(Turn(turn)) : std::nullopt;
  const std::optional<TurnRow> row = archive_.read_ledger(&Ledger::find, id);
  if (!row || !is_theirs(row->owner)) return std::nullopt;
  if (row->is_done && !archive_.archive().journals().peek(row->session)) return std::nullopt;
  return watch(*row, {}, {}, false);
}

Turn TurnService::watch(const TurnRow& row, ForeignTurns::Watch watch, Listener listener,
                        bool cancels) {
  const auto own = std::make_shared<Turn::State>(row.id, row.owner, true);
  own->fingerprint = row.fingerprint;
  own->session = row.session;
  watch.turn = own;
  const Handle running = local_turns_.in_session(row.session);
  if (running && running->id == row.id) {
    watch.turn = running;
  } else if (cancels) {
    // A watch that is here already may be about to end.
    local_turns_.enter_beside(own);
  } else {
    watch.turn = local_turns_.enter(own);
  }
  const Turn turn(watch.turn);
  turn.listen(std::move(listener));
  if (cancels) turn.cancel();
  try {
    if (watch.turn == own) foreign_turns_.follow(std::move(watch), row);
  } catch (...) {
    launcher_.refuse(own, row.session, to_error(std::current_exception(), ErrorCode::storage));
    throw;
  }
  return turn;
}

Json TurnService::describe(const TurnRow& row) const {
  if (local_turns_.has_ended(row.id)) return nullptr;
  Json json{{"id", row.id}, {"session", row.session}, {"status", "running"}};
  const Handle here = local_turns_.in_session(row.session);
  if ((here && here->id == row.id) || (!row.waits && archive_.is_locked(row.session))) return json;
  const std::optional<trace::RecordedTurn> record = archive_.record_of(row);
  json["status"] = "interrupted";
  if (!record || !record->result) return json;
  if (record->result->pending.empty()) return nullptr;
  json["status"] = to_string(TurnStatus::needs_approval);
  json["pending"] = pending_json(record->result->pending);
  return json;
}

Json TurnService::open_turns(const std::optional<std::string>& user) const {
  Json list = Json::array();
  for (const TurnRow& row : archive_.read_ledger(&Ledger::of_user, user)) {
    if (Json turn = describe(row); !turn.is_null()) list.push_back(std::move(turn));
  }
  return list;
}

Json TurnService::open_turn_in(const std::string& session) const {
  const auto row = archive_.read_ledger(&Ledger::in_session, session);
  return row ? describe(*row) : Json();
}

}  // namespace tine::turns
