#include "actors/turns/turn_service.hpp"

#include <fmt/format.h>

#include "actors/machines/join.hpp"
#include "actors/turns/requests.hpp"
#include "protocols/errors.hpp"
#include "protocols/limits.hpp"
#include "protocols/sha256.hpp"
#include "protocols/text.hpp"

namespace tine::turns {
namespace {

using namespace std::chrono_literals;

constexpr auto lock_pause = 20ms;

std::string fingerprint_of(const TurnRequest& request, const Value& attached) {
  std::vector<std::string> parts{request.session, request.text};
  if (request.fork)
    trace::encode(parts.emplace_back(), Event(ToolForked{.request = *request.fork}), nullptr);
  if (!attached->is_null()) parts.push_back(attached.text());
  return sha256(parts);
}

Exception key_reused() {
  return {ErrorCode::key_reused, "this idempotency key was used for another request"};
}

Exception waits_for_approval(const std::string& session, const PendingCall& call) {
  return {
      ErrorCode::session_busy,
      fmt::format(
          "session {} waits for the approval of {} ({}); approve or deny that, or cancel the turn",
          session, call.id, call.tool)};
}

}  // namespace

TurnService::TurnService(const RuntimeOptions& options, live::TurnArchive& archive,
                         const Launcher::Loops& loops, net::Task wake_curator)
    : options_(options),
      archive_(archive),
      wake_curator_(std::move(wake_curator)),
      local_turns_(options.limits.turns_in_flight),
      launcher_(options, archive, local_turns_, loops),
      foreign_turns_(options, archive, local_turns_, launcher_) {}

void TurnService::close() {
  local_turns_.close();
  launcher_.cancel_all();
  foreign_turns_.stop();
  local_turns_.wait_until_empty();
  launcher_.finish();
}

void TurnService::leave_turns() {
  local_turns_.close();
  launcher_.leave_all();
  foreign_turns_.stop();
  local_turns_.wait_until_empty();
}

Turn TurnService::start(TurnRequest request, Listener listener) {
  const bool has_key = !request.key.empty();
  const Order order = take(std::move(request), std::move(listener), has_key);
  try {
    if (order.is_new) open(order);
  } catch (...) {
    launcher_.refuse(order.turn, order.request.session,
                     to_error(std::current_exception(), ErrorCode::storage));
    throw;
  }
  return Turn(order.turn);
}

Turn TurnService::submit(TurnRequest request, Listener listener) {
  Order order = take(std::move(request), std::move(listener), true);
  Turn turn(order.turn);
  if (order.is_new) open_later(std::move(order));
  return turn;
}

TurnService::Order TurnService::take(TurnRequest request, Listener listener, bool keeps_events) {
  FileData files;
  const Value attached = take_files(request, options_, files);
  if (request.fork) {
    request.fork = checked_fork(std::move(*request.fork), archive_.editions().today());
    if (trim(request.text).empty()) request.text = "Work on the demands, and sum up their results.";
  }
  check_request(request, options_.limits);
  const bool has_key = !request.key.empty();
  if (has_key && request.fingerprint.empty())
    request.fingerprint = fingerprint_of(request, attached);
  const auto turn = std::make_shared<Turn::State>(
      turn_id(request.user, has_key ? request.key : live::new_session_id()),
      memory::owner_hash(request.user), keeps_events);
  if (has_key && request.id.empty()) request.id = turn->id;
  turn->fingerprint = request.fingerprint;
  turn->session = request.session;
  // With a key it may be a repeat, which is no other turn of its session.
  Order order{local_turns_.enter(turn, has_key ? "" : request.session), std::move(request)};
  order.is_new = order.turn == turn;
  order.files = std::move(files);
  order.attached = attached;
  if (!order.is_new && order.turn->fingerprint.empty()) {
    // That handle was found or resumed, so only the store knows its request.
    order.is_new = true;
    local_turns_.enter_beside(order.turn = turn);
  }
  if (order.turn->fingerprint != turn->fingerprint) throw key_reused();
  Turn(order.turn).listen(std::move(listener));
  return order;
}

void TurnService::open_later(Order order) {
  const std::string lane = order.request.user.empty() ? order.turn->id : order.turn->owner;
  launcher_.post(lane, [this, order = std::move(order), queued = Clock::now()] {
    const Clock::time_point began = Clock::now();
    const auto long_wait = to_duration(options_.memory.lock_wait_s) / 2;
    try {
      // Waits for a store that is away do not add up along the queue.
      if (const std::scoped_lock lock(outage_mutex_);
          outage_ && queued < outage_->ended - long_wait)
        throw Exception(outage_->error.code, outage_->error.message);
      open(order);
    } catch (...) {
      const Error error = to_error(std::current_exception(), ErrorCode::storage);
      if (error.code == ErrorCode::storage && Clock::now() - began >= long_wait &&
          !archive_.is_shared()) {
        const std::scoped_lock lock(outage_mutex_);
        outage_ = {Clock::now(), error};
      }
      launcher_.refuse(order.turn, order.request.session, error, order.resumed);
    }
  });
}

void TurnService::open(const Order& order) {
  if (local_turns_.is_closed()) throw Exception(ErrorCode::cancelled, "the runtime is closing");
  TurnPlan plan{.id = order.turn->id, .seen_items = order.seen_items};
  plan.setup.request = order.request;
  plan.setup.files = order.files;
  plan.setup.attached = order.attached;
  plan.setup.cancel = order.turn->cancel;
  try {
    const Handle other = local_turns_.in_session(order.request.session);
    lock_patiently([&] { archive_.lock_session(plan); },
                   other && other != order.turn ? 0ms : lock_patience);
  } catch (const Exception& refusal) {
    // What stands in a new turn's way does not stand in a repeat's.
    const auto row = refusal.error().code == ErrorCode::storage ? std::nullopt : row_of(order);
    if (!row) throw;
    return repeat(order, *row);
  }
  const bool has_open_turn = plan.setup.trace->has_open_turn();
  live::TurnArchive::Opening opening{has_open_turn ? row_of(order) : std::nullopt};
  if (!opening.earlier && has_open_turn && finish_first(order, plan)) return;
  if (!opening.earlier) opening = archive_.open_turn(plan);
  if (opening.earlier) {
    plan.setup.trace.reset();
    return repeat(order, *opening.earlier);
  }
  if (opening.made_others_due) wake_curator_();
  if (plan.closing.has_rows) foreign_turns_.wake();
  launcher_.launch(order.turn, std::move(plan), order.resumed);
}

void TurnService::lock_patiently(const std::function<void()>& lock,
                                 std::chrono::milliseconds patience) {
  for (const Clock::time_point deadline = Clock::now() + patience;;
       std::this_thread::sleep_for(lock_pause)) {
    try {
      return lock();
    } catch (const Exception& refusal) {
      if (refusal.error().code != ErrorCode::session_busy || Clock::now() >= deadline) throw;
    }
  }
}

std::optional<memory::TurnRow> TurnService::row_of(const Order& order) const {
  if (order.request.key.empty()) return std::nullopt;
  return archive_.read_ledger(&memory::Ledger::find, order.turn->id);
}

void TurnService::repeat(const Order& order, const memory::TurnRow& row) {
  // A row that was made again, for a turn that was resumed after a day, has none.
  if (!row.fingerprint.empty() && row.fingerprint != order.request.fingerprint) throw key_reused();
  foreign_turns_.follow(
      {order.turn, order.request.credentials, [this, order] { open_later(order); }}, row);
}

bool TurnService::finish_first(const Order& next, TurnPlan& plan) {
  const TurnRequest& request = plan.setup.request;
  trace::SessionTrace& trace = *plan.setup.trace;
  if (!trace.pending().empty() && !archive_.was_ended(request.session))
    throw waits_for_approval(request.session, trace.pending().front());
  // That could not be stored either.
  if (next.failed_before) throw Exception(next.failed_before->code, next.failed_before->message);
  TurnPlan open{.id = trace.open_turn_id()};
  open.setup.request = {
      .session = request.session, .user = request.user, .credentials = request.credentials};
  open.setup.sync_answer = true;
  // It was reported as failed. The history gets what it had done, and nothing more of it runs.
  if (trace.journal().has_failed()) {
    open.setup.only_to_end = Error{ErrorCode::storage, "the turn could not be stored"};
  } else if (const auto row = archive_.read_ledger(&memory::Ledger::find, open.id);
             row && row->is_done && row->is_cancelled) {
    open.setup.only_to_end = Error{ErrorCode::cancelled, "the turn was interrupted"};
  }
  const bool has_failed = open.setup.only_to_end.has_value();
  open.setup.trace = std::move(plan.setup.trace);
  if (const auto obstacle = archive_.reopen_turn(open)) {
    launcher_.warn("the session's last turn was cut short; it is closed as interrupted, because " +
                   *obstacle);
    plan.setup.trace = std::move(open.setup.trace);
    return false;
  }
  if (!has_failed) launcher_.warn("the session's last turn was cut short; finishing it first");
  Order later = next;
  if (!has_failed) later.seen_items = open.setup.resumed->start.session.shown_items;
  const Turn first(launcher_.relaunch(std::move(open)));
  next.turn->begin(request.session, options_.log);
  const auto on_cancel = std::make_shared<std::stop_callback<net::Task>>(
      next.turn->cancel.get_token(), [first] { first.cancel(); });
  first.then([this, later, has_failed, on_cancel](const TurnResult& result) mutable {
    if (!has_failed) later.resumed = std::make_shared<const TurnResult>(result);
    later.failed_before = result.error;
    open_later(std::move(later));
  });
  return true;
}

}  // namespace tine::turns
