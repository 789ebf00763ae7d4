#pragma once

#include <filesystem>

#include "actors/jobs/site.hpp"
#include "memory/sql.hpp"

namespace tine::memory {
class Database;
}

namespace tine::jobs {

/// How a row of a shard stands. One that is dropped has gone from the input, or to a later shard.
namespace mark {
inline constexpr char open = '.';
inline constexpr char found = 'f';
inline constexpr char not_found = 'n';
inline constexpr char failed = 'x';
inline constexpr char dropped = '-';

inline char of(const Finding& finding) {
  if (finding.error) return failed;
  return finding.status == ForkStatus::found ? found : not_found;
}
}  // namespace mark

struct JobRecord {
  std::int64_t id = 0;        ///< New with each restart.
  std::int64_t revision = 0;  ///< Rises when rows move between shards.
  std::string agent;          ///< Digests, to notice a change by.
  std::string rules;
  std::string input;
  std::string source;
  std::int64_t shards = 0;  ///< How many there have been.
};

/// Rows that are one fork in one turn. Until it is finished, its trace says how they stand.
struct Shard {
  enum class Stage { waiting, begun, finished };

  std::int64_t number = 0;
  Stage stage = Stage::waiting;
  std::string marks;
  Usage usage;           ///< Once it is finished.
  std::string demands;   ///< A line for each row: its key, a tab and its demand, both as JSON.
  std::string outcomes;  ///< A line for each row, once it is finished.
};

std::vector<std::string_view> lines_of(std::string_view text);

/// Where one job is kept: in PostgreSQL, or in a folder that one process has to itself. For one
/// thread. Failures throw `storage`.
class JobStore {
 public:
  JobStore(const Site& site, const JobOptions& options);
  JobStore(const JobStore&) = delete;
  JobStore& operator=(const JobStore&) = delete;
  ~JobStore();

  bool is_shared() const { return shared_ != nullptr; }
  bool lasts() const { return !is_temporary_; }
  JournalStore& traces() const { return *traces_; }
  std::string session_of(std::int64_t shard) const;
  std::string session_of(std::string_view part) const;

  /// One transaction, alone among this job's. `work` may be run again.
  void write(const std::function<void()>& work);

  /// What follows is about the job that was last loaded or saved.
  std::optional<JobRecord> load();
  void save(const JobRecord& job);
  void clear();

  /// In order, without their demands and outcomes.
  std::vector<Shard> shards();
  /// Throws if another process has restarted the job.
  Shard shard(std::int64_t number);
  void add(const Shard& shard);
  void set_marks(const Shard& shard);
  void begin(std::int64_t number);
  void finish(const Shard& shard);

  /// It rises while a process has calls under way, which may give money back.
  void beat();
  std::int64_t pulse();

  /// What all runs have spent, or have set aside and not given back.
  double held();
  /// Adds `amount`, or as much of it as keeps the whole within `most`. Returns what it added.
  double hold(double amount, std::optional<double> most = {});

 private:
  void open_folder();

  std::string name_;
  std::filesystem::path folder_;
  bool is_temporary_ = false;
  std::shared_ptr<int> lock_;
  std::unique_ptr<memory::Database> own_;
  std::unique_ptr<JournalStore> own_traces_;
  std::shared_ptr<postgres::Database> shared_;
  memory::Sql* sql_ = nullptr;
  JournalStore* traces_ = nullptr;
  std::int64_t id_ = 0;
};

}  // namespace tine::jobs
