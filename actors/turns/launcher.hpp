#pragma once

#include <atomic>

#include "actors/live/loop_thread.hpp"
#include "actors/live/turn_archive.hpp"
#include "actors/turns/local_turns.hpp"
#include "net/fair_pool.hpp"

namespace tine::turns {

using live::TurnPlan;

/// Puts turns on the event loops, and sees each to its end. Any thread may use it.
class Launcher {
 public:
  using Loops = std::vector<std::unique_ptr<live::LoopThread>>;

  Launcher(const RuntimeOptions& options, live::TurnArchive& archive, LocalTurns& local_turns,
           const Loops& loops);

  /// `turn` must be among the local turns. Its result holds `resumed`.
  void launch(const Handle& turn, TurnPlan plan, std::shared_ptr<const TurnResult> resumed = {});
  /// Launches a turn that has been reopened, under a handle of its own.
  Handle relaunch(TurnPlan plan, Listener listener = {});

  /// These end a turn that has not been launched.
  void refuse(const Handle& turn, const std::string& session, const Error& error,
              std::shared_ptr<const TurnResult> resumed = {});
  void settle(const Handle& turn, TurnResult result);

  /// Runs it on a thread that may wait for the store. `owner` has only a share of those.
  void post(const std::string& owner, net::Task task);

  /// Both hold for the turns that are launched later too.
  void cancel_all() { shutdown_.request_stop(); }
  void leave_all() { leave_.request_stop(); }
  /// Waits for what has been posted.
  void finish() { pool_.reset(); }

  void warn(const std::string& line) const;

 private:
  void end(const Handle& turn, const TurnPlan::Closing& closing, TurnResult result,
           net::Loop& loop);
  void close(const TurnPlan::Closing& closing, const TurnResult& result) const;

  const RuntimeOptions& options_;
  live::TurnArchive& archive_;
  LocalTurns& local_turns_;
  const Loops& loops_;
  std::atomic<std::size_t> next_loop_ = 0;
  std::stop_source shutdown_;
  std::stop_source leave_;
  std::optional<net::FairPool> pool_;
};

}  // namespace tine::turns
