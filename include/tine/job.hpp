#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "tine/turn.hpp"

namespace tine {

struct JobRow {
  Json demand;           ///< An object. A string stands for {"task": …}.
  std::size_t line = 0;  ///< For messages. 0: it has only its number.
  std::string fault;     ///< Why it could not be read, if so.
};

/// A job's input. All of it is read and checked before the first call, and none is kept in memory.
struct Rows {
  /// Gives each row to `add`. It is called at most once in a run.
  std::function<void(const std::function<void(JobRow)>& add)> read;
  /// If it is set and the same as in the last run, the rows are not read again.
  std::string version;
  std::filesystem::path folder;  ///< Where the paths in `JobOptions::attach` start from.
};

Rows rows_of(std::vector<Json> demands);

struct RowResult {
  std::string key;
  Value demand;
  Finding finding;
  Usage usage;
  std::string trace;  ///< Of its shard. Empty in a job that keeps nothing.
  std::string agent;  ///< Its executor in that trace.
};

enum class JobStatus {
  running,
  done,     ///< Every row has a result, or has failed.
  tried,    ///< The trial's rows are done.
  capped,   ///< The next call could pass `max_cost`.
  failing,  ///< Nearly every row fails.
  stopped,  ///< By `JobOptions::stop`.
};

std::string_view to_string(JobStatus status);

/// Its counts and usage cover all runs of the job. Any status but `done` can be resumed.
struct JobReport {
  JobStatus status = JobStatus::running;
  std::string message;  ///< Why it is capped or failing.
  std::int64_t rows = 0;
  std::int64_t found = 0;
  std::int64_t not_found = 0;
  std::int64_t failed = 0;
  Usage usage;
  double rows_per_s = 0;                ///< In this run.
  std::optional<double> seconds_left;   ///< Empty until a row has finished in this run.
  std::optional<double> expected_cost;  ///< Of all the rows.
  std::optional<Answer> answer;         ///< Of `JobOptions::reduce`.

  std::int64_t finished() const { return found + not_found + failed; }
};

struct JobOptions {
  enum class Earlier {
    same,     ///< Goes on, and throws `bad_input` if the agent or the rows have changed.
    keep,     ///< Goes on all the same. Rows that are new or changed are run.
    restart,  ///< Forgets all that was done.
  };

  /// The results as JSON Lines, or as CSV if the name ends in .csv. Each run writes it anew.
  std::filesystem::path out;
  /// Runs with the same name are one job, kept in the runtime's store or data folder. Without a
  /// name the job is kept beside `out`, and with neither it cannot be resumed.
  std::string name;
  std::string key;  ///< The member that names a row. Empty: its number, from 1.

  int concurrency = 64;  ///< Rows at once, in this process.
  double max_cost = 0;   ///< Of all runs and processes together. 0: no limit.
  int trial = 0;         ///< Stops after so many rows. Their results are kept.
  Earlier earlier = Earlier::same;
  bool retry_failed = false;
  bool skip_bad_rows = false;  ///< They go to the log. Otherwise they throw `bad_input`.
  bool stop_if_failing = true;
  /// Asks the main agent this of all the results, in as many stages as its window needs.
  std::string reduce;
  Credentials credentials;

  /// These run on the caller's thread, and the job waits for them. What they throw stops it.
  /// `on_row` gets each row once in a run, also those that earlier runs have finished.
  std::function<void(const RowResult& row)> on_row;
  std::function<void(const JobReport& report)> on_progress;
  std::stop_token stop;

  std::vector<std::string> attach;  ///< Members that hold the path of a picture or a PDF.
  std::string traceparent;          ///< As for a turn.
};

}  // namespace tine
