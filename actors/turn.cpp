#include "actors/turn_state.hpp"
#include "protocols/errors.hpp"
#include "protocols/sha256.hpp"

namespace tine {
namespace {

template <class Callback, class Argument>
void call_logging(std::string_view what, const Callback& callback, const Argument& argument,
                  const Log& log) {
  try {
    callback(argument);
  } catch (...) {
    const Error error = to_error(std::current_exception(), ErrorCode::internal);
    if (log) log(LogLevel::warning, std::string(what) + " threw: " + error.message);
  }
}

}  // namespace

std::string turn_id(const std::string& user, const std::string& key) {
  constexpr std::size_t id_bytes = 32;
  return sha256({user, key}).substr(0, id_bytes);
}

void Turn::State::begin(const std::string& in_session, const Log& log) {
  {
    const std::scoped_lock lock(mutex);
    if (std::exchange(has_begun, true)) return;
    session = in_session;
  }
  for (const auto& callback : std::exchange(on_begun, {}))
    call_logging("a turn's callback", callback, refusal, log);
}

bool Turn::State::wants_events() {
  const std::scoped_lock lock(telling);
  return keeps_events || !listeners.empty();
}

bool Turn::State::has_started() {
  const std::scoped_lock lock(mutex);
  return has_begun;
}

bool Turn::State::try_suspend() {
  const std::scoped_lock lock(mutex);
  is_suspended = !cancel.stop_requested();
  return is_suspended;
}

bool Turn::State::try_cancel() {
  cancel.request_stop();
  const std::scoped_lock lock(mutex);
  return !is_suspended;
}

void Turn::State::tell(const Progress& progress, const Log& log) {
  const std::scoped_lock lock(telling);
  const bool is_text =
      progress.kind == Progress::Kind::text || progress.kind == Progress::Kind::agent_text;
  if (is_text && !events.empty() && events.back().kind == progress.kind &&
      events.back().agent == progress.agent) {
    events.back().text += progress.text;
  } else if (keeps_events) {
    events.push_back(progress);
  }
  // One that is added meanwhile has been given this event already.
  // NOLINTNEXTLINE(modernize-loop-convert)
  for (std::size_t at = 0, count = listeners.size(); at < count; ++at)
    call_logging("a listener", listeners[at], progress, log);
}

void Turn::State::end(TurnResult ending, const Log& log, bool is_refused) {
  {
    const std::scoped_lock lock(telling);
    has_told_all = true;
    listeners.clear();
  }
  decltype(on_begun) waiting_to_begin;
  {
    const std::scoped_lock lock(mutex);
    if (!std::exchange(has_begun, true)) {
      session = ending.session;
      if (is_refused) refusal = ending.error;
      waiting_to_begin.swap(on_begun);
    }
    has_ended = true;
    promise.set_value(std::move(ending));
  }
  for (const auto& callback : waiting_to_begin)
    call_logging("a turn's callback", callback, refusal, log);
  for (const auto& callback : std::exchange(on_end, {}))
    call_logging("a turn's callback", callback, result.get(), log);
}

const std::string& Turn::id() const {
  return state_->id;
}

std::string Turn::session() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->session;
}

void Turn::when_begun(std::function<void(const std::optional<Error>&)> on_begun) const {
  std::unique_lock lock(state_->mutex);
  if (!state_->has_begun) return state_->on_begun.push_back(std::move(on_begun));
  lock.unlock();
  on_begun(state_->refusal);
}

void Turn::listen(Listener listener) const {
  if (!listener) return;
  const std::scoped_lock lock(state_->telling);
  for (const Progress& event : state_->events) listener(event);
  if (!state_->has_told_all) state_->listeners.push_back(std::move(listener));
}

void Turn::cancel() const {
  state_->cancel.request_stop();
}

TurnResult Turn::wait() const {
  return state_->result.get();
}

std::shared_future<TurnResult> Turn::future() const {
  return state_->result;
}

void Turn::then(std::function<void(const TurnResult&)> on_end) const {
  std::unique_lock lock(state_->mutex);
  if (!state_->has_ended) return state_->on_end.push_back(std::move(on_end));
  lock.unlock();
  on_end(state_->result.get());
}

}  // namespace tine
