#pragma once

#include <deque>
#include <mutex>
#include <vector>

#include "tine/runtime.hpp"

namespace tine {

/// What a turn's handles share with the runtime. Any thread may use it.
struct Turn::State {
  State(std::string turn, std::string whose, bool keeps)
      : id(std::move(turn)), owner(std::move(whose)), keeps_events(keeps) {}

  /// Only the first call counts. What callbacks throw goes to the log.
  void begin(const std::string& in_session, const Log& log);
  void tell(const Progress& progress, const Log& log);
  /// Gives the result to those who wait and to the callbacks. If it has not begun, it does so
  /// first.
  void end(TurnResult ending, const Log& log, bool is_refused = false);

  bool wants_events();
  bool has_started();
  /// Of these two, whichever comes second returns false. `try_cancel` asks for it all the same.
  bool try_suspend();
  bool try_cancel();

  const std::string id;
  const std::string owner;  ///< The hash of its user's id.
  const bool keeps_events;
  std::string fingerprint;  ///< Set before it is shared. Empty if it is not known.
  std::stop_source cancel;
  std::promise<TurnResult> promise;
  std::shared_future<TurnResult> result = promise.get_future();

  std::mutex mutex;
  std::string session;
  bool has_begun = false;
  bool is_suspended = false;
  std::optional<Error> refusal;
  std::vector<std::function<void(const std::optional<Error>&)>> on_begun;
  bool has_ended = false;
  std::vector<std::function<void(const TurnResult&)>> on_end;

  /// Held while listeners are called, so that each gets every event once and in order.
  std::recursive_mutex telling;
  std::deque<Listener> listeners;
  bool has_told_all = false;
  std::vector<Progress> events;
};

}  // namespace tine
