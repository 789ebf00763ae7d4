#include "server/turns.hpp"

#include <fmt/format.h>

#include "actors/live/archive.hpp"
#include "postgres/store.hpp"
#include "protocols/limits.hpp"
#include "protocols/result_json.hpp"
#include "server/chat.hpp"
#include "server/recorded_turns.hpp"
#include "trace/checkpoint.hpp"

namespace tine::server {
namespace {

constexpr std::size_t kept_logs = 2048;
constexpr std::size_t turn_id_bytes = 32;
constexpr int shared_closing_threads = 4;

TurnResult failure(ErrorCode code, std::string message) {
  return {.answer = {TurnStatus::failed}, .error = Error{code, std::move(message)}};
}

RuntimeOptions with(RuntimeOptions options, const Storage& storage,
                    std::shared_ptr<JournalStore> traces, Metrics& metrics) {
  options.storage = {std::move(traces), storage.curator_traces, storage.database};
  options.on_model_call = [&metrics](const CallReport& call) { metrics.note(call); };
  return options;
}

}  // namespace

Turns::Turns(Application application, RuntimeOptions options, const ServeLimits& limits,
             Metrics& metrics)
    : limits_(limits),
      metrics_(metrics),
      log_(options.log),
      storage_(live::storage_for(options)),
      handover_(std::make_shared<Handover>(storage_.traces)),
      lease_(to_duration(options.cluster.lease_s)),
      ledger_(postgres::database_of(*storage_.database), options.data_dir / "serve.db"),
      closing_(ledger_.is_shared() ? shared_closing_threads : 1, 0),
      runtime_(std::move(application), with(std::move(options), storage_, handover_, metrics)) {
  for (const Ledger::Entry& entry : ledger_.abandoned()) resume(entry);
  if (ledger_.is_shared()) patrol_ = std::jthread(std::bind_front(&Turns::patrol, this));
}

std::optional<SessionRow> Turns::own_session(const std::string& user,
                                             const std::string& session) const {
  std::optional<SessionRow> row;
  storage_.database->read([&](Transaction& rows) { row = rows.latest_session(session); });
  const auto journal = row ? nullptr : storage_.traces->peek(session);
  const bool is_others =
      row ? row->user != user
          : journal && journal->size() > 0 && trace::read_checkpoints(*journal).user != user;
  if (is_others) throw Refusal(404, "not_found", "there is no such session");
  return row;
}

void Turns::check_room() const {
  const std::scoped_lock lock(mutex_);
  check_room_locked();
}

void Turns::check_room_locked() const {
  if (is_draining_) throw Refusal(503, "overloaded", "the server is shutting down", 1);
  if (std::ssize(running_) >= limits_.turns)
    throw Refusal(429, "overloaded", "too many turns are running (serve.turns)", 1);
}

std::shared_ptr<EventLog> Turns::start(const TurnOrder& order) {
  const std::string turn =
      sha256({order.user, order.key.empty() ? live::new_session_id() : order.key})
          .substr(0, turn_id_bytes);
  const std::scoped_lock same_key(lock_for(turn));
  if (const auto earlier = order.key.empty() ? std::nullopt : ledger_.find(turn))
    return repeat(*earlier, order);
  check_room();
  const std::string session = order.session();
  own_session(order.user, session);
  if (ledger_.unfinished_in(session))
    throw Refusal(409, "session_busy", "the session is running another turn");
  const std::shared_ptr<Taken> taken =
      take({turn, sha256({order.user}), session, order.fingerprint, order.form}, true);
  try {
    runtime_.import_session(session, order.user, order.earlier);
    const auto lock = handover_->hold(session);
    if (ledger_.add(taken->entry)) {
      follow(runtime_.start({order.text, session, order.user, turn, {}, order.pinned},
                            listener_for(taken)),
             taken);
      return taken->log;
    }
  } catch (...) {
    taken->log->finish(failure(ErrorCode::internal, "the turn could not start"));
    release(*taken, false);
    if (taken->entry.serial != 0) ledger_.erase(taken->entry);
    throw;
  }
  // Another replica was quicker with a copy of this request.
  taken->log->finish_for_restart();
  release(*taken, false);
  const std::optional<Ledger::Entry> earlier = ledger_.find(turn);
  return earlier ? repeat(*earlier, order) : taken->log;
}

std::shared_ptr<EventLog> Turns::repeat(const Ledger::Entry& earlier, const TurnOrder& order) {
  if (earlier.fingerprint != order.fingerprint)
    throw Refusal(422, "bad_input", "this idempotency key was used for another request");
  return log_of(earlier);
}

std::mutex& Turns::lock_for(const std::string& turn) {
  return key_locks_.at(std::hash<std::string>()(turn) % key_locks_.size());
}

void Turns::warn(const std::string& line) const {
  if (log_) log_(LogLevel::warning, line);
}

std::shared_ptr<Turns::Taken> Turns::take(const Ledger::Entry& entry, bool needs_room) {
  auto taken = std::make_shared<Taken>();
  taken->entry = entry;
  taken->log = std::make_shared<EventLog>(entry.turn, entry.session);
  const std::scoped_lock lock(mutex_);
  if (needs_room) check_room_locked();
  if (!running_.emplace(entry.session, taken).second)
    throw Refusal(409, "session_busy", "the session is running another turn");
  logs_[entry.turn] = {taken->log};
  return taken;
}

void Turns::release(const Taken& taken, bool keeps_log) {
  const std::scoped_lock lock(mutex_);
  running_.erase(taken.entry.session);
  ended_.notify_all();
  if (!keeps_log) {
    logs_.erase(taken.entry.turn);
    return;
  }
  if (const auto kept = logs_.find(taken.entry.turn); kept != logs_.end())
    kept->second.serial = taken.entry.serial;
  finished_.push_back(taken.entry.turn);
  if (finished_.size() <= kept_logs) return;
  logs_.erase(finished_.front());
  finished_.pop_front();
}

Listener Turns::listener_for(const std::shared_ptr<Taken>& taken) {
  return [this, taken](const Progress& progress) {
    if (progress.kind == Progress::Kind::fork_started &&
        taken->executors.insert(progress.agent).second)
      metrics_.add_executors(1);
    if (progress.kind == Progress::Kind::fork_finished &&
        taken->executors.erase(progress.agent) > 0)
      metrics_.add_executors(-1);
    metrics_.note(progress);
    taken->log->add(progress);
  };
}

void Turns::follow(const Turn& turn, const std::shared_ptr<Taken>& taken) {
  taken->on_cancel.emplace(taken->cancel.get_token(), [turn] { turn.cancel(); });
  const auto began = std::chrono::steady_clock::now();
  turn.then([this, taken, began](const TurnResult& result) {
    metrics_.add_executors(-static_cast<int>(taken->executors.size()));
    metrics_.note(result,
                  std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count());
    closing_.post([this, taken, result] { close(*taken, result); });
  });
}

void Turns::close(const Taken& taken, const TurnResult& result) {
  // It is still open in its trace, for whichever replica has the lease or takes it next.
  if (ledger_.is_shared() && result.error && result.error->code == ErrorCode::storage) {
    warn(fmt::format("session {}: {}", taken.entry.session, result.error->message));
    release(taken, false);
    return taken.log->finish_for_restart();
  }
  // The reader may send the next request as soon as it has the final event.
  try {
    ledger_.finish(taken.entry, chat_after(taken.entry, *taken.log, result_json(result)));
  } catch (const std::exception& cause) {
    warn(cause.what());
  }
  release(taken, true);
  taken.log->finish(result);
}

std::shared_ptr<EventLog> Turns::find(const std::string& user, const std::string& turn) {
  const auto entry = ledger_.find(turn);
  if (!entry || entry->owner != sha256({user}))
    throw Refusal(404, "not_found", "there is no such turn");
  return log_of(*entry);
}

std::shared_ptr<EventLog> Turns::log_of(const Ledger::Entry& entry) {
  const auto journal = storage_.traces->peek(entry.session);
  {
    const std::scoped_lock lock(mutex_);
    // With no trace or another serial, its user has been forgotten, perhaps by another replica.
    const auto kept = logs_.find(entry.turn);
    if (journal && kept != logs_.end() &&
        kept->second.serial.value_or(entry.serial) == entry.serial)
      return kept->second.log;
  }
  if (ledger_.is_shared() && !entry.is_done) return watch(entry);
  auto log = std::make_shared<EventLog>(entry.turn, entry.session);
  log->finish(recorded_result(entry));
  return log;
}

TurnResult Turns::recorded_result(const Ledger::Entry& entry) const {
  const auto journal = storage_.traces->peek(entry.session);
  const auto turns = journal ? recorded_turns(*journal, 1, entry.turn) : std::deque<RecordedTurn>();
  if (turns.empty()) throw Refusal(404, "not_found", "the turn has been erased");
  return turns[0].result.value_or(
      failure(ErrorCode::cancelled, "the turn was interrupted, and this server is not running it"));
}

std::string Turns::running_in(const std::string& session) {
  if (const std::scoped_lock lock(mutex_); running_.contains(session))
    return running_[session]->entry.turn;
  return ledger_.unfinished_in(session).value_or(Ledger::Entry()).turn;
}

bool Turns::cancel_in(const std::string& session) {
  std::unique_lock lock(mutex_);
  const auto found = running_.find(session);
  const std::shared_ptr<Taken> taken = found == running_.end() ? nullptr : found->second;
  lock.unlock();
  if (!taken) return cancel_elsewhere(session);
  taken->cancel.request_stop();
  lock.lock();
  ended_.wait(lock, [&] {
    const auto now = running_.find(session);
    return now == running_.end() || now->second != taken;
  });
  return true;
}

std::shared_ptr<void> Turns::cancel_on_hang_up(const Request& request, const EventLog& log) {
  if (!request.header("idempotency-key").empty()) return nullptr;
  const std::scoped_lock lock(mutex_);
  const auto found = running_.find(log.session());
  if (found == running_.end() || found->second->log.get() != &log) return nullptr;
  return {nullptr, [taken = found->second](void*) {
            if (!taken->is_left_open) taken->cancel.request_stop();
          }};
}

std::string Turns::session_for_chat(const std::string& user, const std::string& chat) {
  const std::string known = ledger_.session_of(chat);
  const auto row = known.empty() ? std::nullopt : own_session(user, known);
  const bool is_open = row && !row->ended_ms && row->expires_ms / 1000 > std::time(nullptr);
  return is_open && running_in(known).empty() ? known : live::new_session_id();
}

void Turns::forget_user(const std::string& user) {
  std::set<std::string> sessions;
  storage_.database->read([&](Transaction& rows) {
    for (const SessionRow& row : rows.sessions(user)) sessions.insert(row.name);
  });
  for (const std::string& session : sessions) cancel_in(session);
  runtime_.forget_user(user);
  ledger_.erase_owner(sha256({user}));
  const std::scoped_lock lock(mutex_);
  std::erase_if(logs_,
                [&](const auto& entry) { return sessions.contains(entry.second.log->session()); });
}

std::size_t Turns::running() const {
  const std::scoped_lock lock(mutex_);
  return running_.size();
}

bool Turns::is_draining() const {
  const std::scoped_lock lock(mutex_);
  return is_draining_;
}

bool Turns::drain(std::chrono::milliseconds time) {
  std::unique_lock lock(mutex_);
  is_draining_ = true;
  ended_.wait_for(lock, time, [this] { return running_.empty(); });
  for (const auto& [turn, watched] : watched_) watched.second->finish_for_restart();
  for (const auto& [session, taken] : running_) {
    // Its reader is about to leave, which must not end it.
    taken->is_left_open = true;
    taken->log->finish_for_restart();
  }
  return running_.empty();
}

}  // namespace tine::server
