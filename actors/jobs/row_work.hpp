#pragma once

#include <deque>

#include "actors/jobs/output.hpp"
#include "actors/jobs/runner.hpp"

namespace tine::jobs {

/// One run's work on a job's rows. It opens shards as there is room, takes over those that another
/// process has left, and gives the caller every finished row once, whoever ran it and when.
class RowWork {
 public:
  /// `output` may be null.
  RowWork(const Site& site, JobStore& store, Runner& runner, const JobOptions& options,
          std::filesystem::path folder, Output* output);

  /// Until every shard is finished, or the runner has stopped.
  void run();
  JobReport report() const;

 private:
  using Clock = std::chrono::steady_clock;

  /// A shard that is not finished, and that this run has had in hand.
  struct Open {
    Shard shard;
    std::vector<std::string_view> demands;
    std::vector<std::string> outcomes;  ///< Empty for a row that the caller has not had.
    std::string trace;
    bool runs = false;
    int setbacks = 0;
  };

  void open_what_is_due();
  bool has_room() const;
  /// False if another process has it.
  bool open(std::int64_t number);
  void launch(Open& open, Recording recording);
  void take_row(Open& open, int row, Finding finding, const Usage& usage);
  void watch_failures(const std::optional<Error>& error);
  void take_end(Open& open, const TurnResult& result);
  void finish(Open& open);
  /// A shard that another run has finished.
  void hand_over(const Shard& shard, const Open* known);
  void give(std::string_view demand_line, std::string_view outcome);
  void finish_output();
  void gather_open_shards();

  const Site& site_;
  JobStore& store_;
  Runner& runner_;
  const JobOptions& options_;
  std::filesystem::path folder_;  ///< Of the rows' files.
  Output* output_;

  std::deque<std::int64_t> begun_;  ///< By an earlier run, or by another process.
  std::deque<std::int64_t> waiting_;
  std::deque<std::int64_t> backlog_;  ///< Finished before this run.
  std::map<std::int64_t, Open> open_;
  Clock::time_point look_at_;  ///< For `begun_`.

  JobReport closed_;  ///< Counts the finished shards.
  std::size_t shard_rows_ = 0;
  Clock::time_point began_ = Clock::now();
  std::int64_t own_rows_ = 0;
  std::int64_t others_rows_ = 0;
  std::deque<bool> last_failed_;
};

}  // namespace tine::jobs
