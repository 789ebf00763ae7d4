#pragma once

#include <chrono>
#include <list>
#include <thread>

#include "actors/turns/launcher.hpp"

namespace tine::turns {

/// Looks after the turns that other processes have, or have left: it follows them for those who
/// wait here, takes them over, and hears of cancels. Any thread may use it.
class ForeignTurns {
 public:
  /// A caller who waits for a turn that does not run here.
  struct Watch {
    Handle turn;  ///< Among the local turns.
    /// Set if they have asked for it again, and so may resume it.
    std::optional<Credentials> credentials;
    /// Sends their request again, for a turn that turns out never to have begun.
    net::Task start_afresh;

    std::string obstacle;  ///< Why it could not be resumed here.
    std::size_t events_told = 0;
    std::chrono::steady_clock::time_point next_read;
  };

  ForeignTurns(const RuntimeOptions& options, live::TurnArchive& archive, LocalTurns& local_turns,
               Launcher& launcher)
      : options_(options), archive_(archive), local_turns_(local_turns), launcher_(launcher) {}

  /// Takes over what an earlier run has left, if the runtime does so.
  void begin();
  /// From now on, another process may cancel a turn of this one.
  void wake();
  /// Ends all watches.
  void stop();

  /// Looks at once, and then until the turn has a result or is resumed here. If it throws, it has
  /// not taken the watch on.
  void follow(Watch watch, const memory::TurnRow& row);

 private:
  using Clock = std::chrono::steady_clock;
  enum class Found { running_elsewhere, resumed, never_began, nothing_to_run };

  void run(const std::stop_token& stop);
  void look_around();
  void take_over_unattended();
  /// True if the watch is over.
  bool look(Watch& watch, const memory::TurnRow& row);
  std::optional<trace::RecordedTurn> catch_up(Watch& watch, const memory::TurnRow& row);
  void conclude(const Watch& watch, const memory::TurnRow& row,
                std::optional<trace::RecordedTurn> record);
  /// It runs under the handle of `watch`, if there is one.
  Found take_over(const memory::TurnRow& row, Watch* watch);
  /// Whether to leave a turn that cannot be resumed here to the other replicas, for now.
  bool passes_over(const std::string& id, bool has_just_failed);

  const RuntimeOptions& options_;
  live::TurnArchive& archive_;
  LocalTurns& local_turns_;
  Launcher& launcher_;
  Clock::time_point next_take_over_;

  std::mutex mutex_;
  bool has_stopped_ = false;
  std::list<Watch> watches_;
  std::map<std::string, Clock::time_point> passed_over_;
  std::jthread thread_;
};

}  // namespace tine::turns
