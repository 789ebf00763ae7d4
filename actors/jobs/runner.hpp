#pragma once

#include <condition_variable>

#include "actors/jobs/governor.hpp"
#include "actors/jobs/job_store.hpp"
#include "actors/jobs/recording.hpp"

namespace tine::jobs {

/// Runs a job's turns on the event loops, pays for their calls out of its cap, and stops them where
/// they are. It is used on the thread that called `Runtime::map`, as are its callbacks.
class Runner {
 public:
  struct Order {
    Recording recording;
    TurnStarted start;  ///< If it has not begun.
    std::string marks;  ///< Set for a shard.
    std::function<void(int row, Finding finding, const Usage& usage)> on_row;
    std::function<void(TurnResult result)> on_end;
    FileData files;
  };

  Runner(const Site& site, JobStore& store, const JobOptions& options);
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  /// Leaves the turns that still run, and gives back what it has not spent.
  ~Runner();

  void launch(Order order);
  /// Runs the callbacks that are due. With `waits`, it first waits a moment for news.
  void go_on(bool waits);

  /// Lets the calls under way end, and then leaves its turns. The first reason counts.
  void stop(JobStatus reason, std::string message = "");
  bool is_stopping() const { return status_ != JobStatus::running; }
  JobStatus status() const { return status_; }
  const std::string& message() const { return message_; }
  int turns() const { return turns_; }
  Governor::State state() const { return governor_.state(); }

 private:
  class TurnThrottle;
  using Clock = std::chrono::steady_clock;

  /// From any thread.
  void post(net::Task task, bool is_urgent);
  void pay();
  /// With other processes: tells them that it is at work, and gives back what it does not need.
  void share(const Governor::State& now, double surplus);
  bool may_get_more();
  void leave_if_still();

  const Site& site_;
  JobStore& store_;
  const JobOptions& options_;
  Governor governor_;
  std::size_t next_loop_ = 0;
  int turns_ = 0;
  JobStatus status_ = JobStatus::running;
  std::string message_;
  Clock::time_point stopped_at_;
  Clock::time_point paid_at_ = Clock::now();
  std::int64_t pulse_ = -1;
  Clock::time_point pulse_at_;
  std::stop_source leave_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<net::Task> tasks_;
  bool has_urgent_ = false;
  int unended_ = 0;
};

}  // namespace tine::jobs
