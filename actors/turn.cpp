#include "actors/turn_state.hpp"
#include "protocols/errors.hpp"

namespace tine {

void Turn::State::end(TurnResult ending, const Log& log) {
  {
    const std::scoped_lock lock(mutex);
    has_ended = true;
    promise.set_value(std::move(ending));
  }
  for (const auto& callback : std::exchange(callbacks, {})) {
    try {
      callback(result.get());
    } catch (...) {
      const Error error = to_error(std::current_exception(), ErrorCode::internal);
      if (log) log(LogLevel::warning, "a turn's callback threw: " + error.message);
    }
  }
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
  if (!state_->has_ended) return state_->callbacks.push_back(std::move(on_end));
  lock.unlock();
  on_end(state_->result.get());
}

}  // namespace tine
