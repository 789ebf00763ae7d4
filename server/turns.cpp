#include "server/turns.hpp"

#include <set>

#include "actors/live/archive.hpp"
#include "protocols/errors.hpp"
#include "protocols/limits.hpp"
#include "server/chat_links.hpp"
#include "trace/checkpoint.hpp"

namespace tine::server {
namespace {

/// A dead replica keeps a turn for one, and the next then cancels it.
constexpr int leases_to_cancel = 3;
constexpr std::size_t most_withdrawn = 256;

Refusal shutting_down() {
  return {503, "overloaded", "the server is shutting down", 1};
}

bool has_ended(const Turn& turn, std::chrono::milliseconds within = {}) {
  return turn.future().wait_for(within) == std::future_status::ready;
}

}  // namespace

Turns::Turns(Application application, RuntimeOptions options, const ServeLimits& limits,
             Metrics& metrics, Presenter presenter)
    : limits_(limits),
      metrics_(metrics),
      log_(options.log),
      storage_(live::storage_for(options)),
      presenter_(std::move(presenter)),
      has_memory_(application.memory.has_value()),
      keeper_(storage_.database, application.memory.value_or(MemoryPolicy()), options.memory,
              options.clock),
      data_folder_(options.store.empty() ? options.data_dir : ""),
      cancel_wait_(leases_to_cancel * to_duration(options.cluster.lease_s)),
      kept_(limits.event_bytes),
      runtime_(std::move(application), with_hooks(std::move(options))) {}

RuntimeOptions Turns::with_hooks(RuntimeOptions options) {
  options.storage = storage_;
  options.take_over = true;
  options.on_turn = std::bind_front(&Turns::measure, this);
  options.on_model_call = [this](const CallReport& call) { metrics_.note(call); };
  return options;
}

void Turns::measure(const Turn& turn, bool is_resumed) {
  take_place(turn.id(), false);
  if (is_resumed) metrics_.note_resumed();
  const auto executors = std::make_shared<std::set<std::string>>();
  turn.listen([this, executors](const Progress& progress) {
    if (progress.kind == Progress::Kind::fork_started && executors->insert(progress.agent).second)
      metrics_.add_executors(1);
    if (progress.kind == Progress::Kind::fork_finished && executors->erase(progress.agent) > 0)
      metrics_.add_executors(-1);
    metrics_.note(progress);
  });
  turn.then([this, executors, id = turn.id(),
             began = std::chrono::steady_clock::now()](const TurnResult& result) {
    metrics_.add_executors(-static_cast<int>(executors->size()));
    metrics_.note(result,
                  std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count());
    if (log_ && result.error && result.error->code == ErrorCode::storage)
      log_(LogLevel::warning, "session " + result.session + ": " + result.error->message);
    free_place(id);
  });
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
  if (is_draining_) throw shutting_down();
  if (std::ssize(places_) >= limits_.turns)
    throw Refusal(429, "overloaded", "too many turns are running (serve.turns)", 1);
}

void Turns::take_place(const std::string& turn, bool needs_room) {
  const std::scoped_lock lock(mutex_);
  if (needs_room) check_room_locked();
  ++places_[turn];
}

void Turns::free_place(const std::string& turn) {
  const std::scoped_lock lock(mutex_);
  if (--places_[turn] == 0) places_.erase(turn);
  freed_.notify_all();
}

Response Turns::start(TurnRequest request, const Chat& chat, bool cancels_on_hang_up,
                      Respond respond) {
  const bool may_repeat = !request.key.empty();
  // So that it can be found again, whatever becomes of this request.
  if (!may_repeat) request.key = live::new_session_id();
  const std::string id = turn_id(request.user, request.key);
  if (was_withdrawn(id))
    throw Refusal(409, "cancelled", "the request was cancelled before it came");
  try {
    take_place(id, true);
  } catch (const Refusal&) {
    if (!may_repeat || !runtime_.find_turn(id)) throw;
    take_place(id, false);
  }
  std::shared_ptr<void> place(nullptr, [this, id](void*) { free_place(id); });
  const auto later = std::make_shared<Later>();
  const std::pair whose(request.user, request.session);
  const Turn turn = runtime_.submit(std::move(request));
  turn.when_begun([=, this, place = std::move(place),
                   respond = std::move(respond)](const std::optional<Error>& refusal) mutable {
    place.reset();
    if (was_withdrawn(id)) turn.cancel();
    try {
      if (refusal && refusal->code != ErrorCode::storage) own_session(whose.first, whose.second);
      if (refusal) throw Exception(refusal->code, refusal->message);
      std::shared_ptr<void> held;
      if (cancels_on_hang_up) held = {nullptr, [turn](void*) { turn.cancel(); }};
      later->give(respond(attach(turn, chat), std::move(held)));
    } catch (...) {
      later->give(response_to(std::current_exception()));
    }
  });
  return later->response();
}

std::shared_ptr<EventLog> Turns::decide(const std::string& session, std::vector<Decision> decisions,
                                        const Chat& chat) {
  check_room();
  return attach(runtime_.decide(session, std::move(decisions)), chat);
}

std::shared_ptr<EventLog> Turns::find(const std::string& user, const std::string& turn) {
  const std::optional<Turn> found = runtime_.find_turn(turn, user);
  if (!found) throw Refusal(404, "not_found", "there is no such turn");
  return attach(*found, {});
}

std::shared_ptr<EventLog> Turns::attach(const Turn& turn, const Chat& chat) {
  std::unique_lock lock(mutex_);
  if (const auto found = followed_.find(turn.id());
      found != followed_.end() && found->second->turn == turn) {
    if (chat.form != ChatForm::none) found->second->chat = chat;
    return found->second->log;
  }
  // It may since have been erased or carried on, also by another replica.
  if (auto log = kept_.find(turn.id());
      log && has_ended(turn) && log->ends_with(turn.future().get())) {
    lock.unlock();
    link(chat, *log, turn.future().get());
    return log;
  }
  const auto followed =
      std::make_shared<Followed>(turn, std::make_shared<EventLog>(turn.id(), turn.session()), chat);
  followed_[turn.id()] = followed;
  lock.unlock();
  turn.listen([log = followed->log](const Progress& progress) { log->add(progress); });
  turn.then([this, followed](const TurnResult& result) { finish(followed, result); });
  return followed->log;
}

void Turns::finish(const std::shared_ptr<Followed>& followed, const TurnResult& result) {
  std::unique_lock lock(mutex_);
  // The reader may send the chat's next request as soon as it has the final event.
  if (const Chat chat = std::exchange(followed->chat, {}); chat.form != ChatForm::none) {
    linking_.post(chat.user, [this, followed, chat] {
      link(chat, *followed->log, followed->turn.future().get());
      finish(followed, followed->turn.future().get());
    });
    return;
  }
  followed->log->finish(result);
  const auto found = followed_.find(followed->turn.id());
  if (found == followed_.end() || found->second != followed) return;
  followed_.erase(found);
  if (!result.may_go_on) kept_.add(followed->log);
}

void Turns::link(const Chat& chat, const EventLog& log, const TurnResult& result) const try {
  if (chat.form == ChatForm::none || result.may_go_on) return;
  const std::string next =
      chat_after(chat.form, chat.hash, log, served_result(log.turn(), result), presenter_.cards);
  if (!next.empty()) link_chat(*storage_.database, chat.user, log.turn(), next);
} catch (const std::exception& cause) {
  if (log_) log_(LogLevel::warning, cause.what());
}

bool Turns::cancel_in(const std::string& session) {
  const std::optional<Turn> turn = runtime_.cancel(session);
  if (turn) wait_for_cancel(*turn);
  return turn.has_value();
}

std::optional<std::string> Turns::cancel_request(const std::string& user, const std::string& key) {
  std::string id = turn_id(user, key);
  {
    // Before the search, so that a request that arrives meanwhile is stopped by one or the other.
    const std::scoped_lock lock(mutex_);
    withdrawn_.push_back(id);
    if (withdrawn_.size() > most_withdrawn) withdrawn_.pop_front();
  }
  const std::optional<Turn> turn = runtime_.find_turn(id, user);
  if (!turn) return std::nullopt;
  turn->cancel();
  wait_for_cancel(*turn);
  // A turn that waits for approval has no actor to stop.
  if (turn->wait().answer.status == TurnStatus::needs_approval) cancel_in(turn->session());
  const std::scoped_lock lock(mutex_);
  std::erase(withdrawn_, id);
  return id;
}

bool Turns::was_withdrawn(const std::string& turn) const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::find(withdrawn_, turn) != withdrawn_.end();
}

void Turns::wait_for_cancel(const Turn& turn) const {
  if (!has_ended(turn, cancel_wait_))
    throw Refusal(503, "overloaded", "the turn's replica has yet to stop it", 1);
}

void Turns::forget_user(const std::string& user) {
  std::set<std::string> sessions;
  storage_.database->read([&](Transaction& rows) {
    for (const SessionRow& row : rows.sessions(user)) sessions.insert(row.name);
  });
  runtime_.forget_user(user);
  run_indexes_.forget(user);
  const std::scoped_lock lock(mutex_);
  kept_.erase_if([&](const EventLog& log) { return sessions.contains(log.session()); });
  std::erase_if(followed_,
                [&](const auto& entry) { return sessions.contains(entry.second->log->session()); });
}

Response Turns::response_to(const std::exception_ptr& failure) const try {
  std::rethrow_exception(failure);
} catch (const Refusal& refusal) {
  return refusal.response();
} catch (...) {
  const Error error = to_error(failure, ErrorCode::internal);
  if (error.code == ErrorCode::cancelled && is_draining()) return shutting_down().response();
  if (Refusal(error).status != 500) return Refusal(error).response();
  if (log_) log_(LogLevel::warning, error.message);
  return Refusal({error.code,
                  error.code == ErrorCode::storage
                      ? "the server cannot use its database or its disk; its log has the cause"
                      : "the server failed; its log has the cause"})
      .response();
}

std::size_t Turns::running() const {
  const std::scoped_lock lock(mutex_);
  return places_.size();
}

bool Turns::is_draining() const {
  const std::scoped_lock lock(mutex_);
  return is_draining_;
}

bool Turns::drain(std::chrono::milliseconds time) {
  std::unique_lock lock(mutex_);
  is_draining_ = true;
  const bool is_empty = freed_.wait_for(lock, time, [this] { return places_.empty(); });
  lock.unlock();
  runtime_.leave_turns();
  return is_empty;
}

}  // namespace tine::server
