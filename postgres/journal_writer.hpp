#pragma once

#include <condition_variable>
#include <deque>
#include <set>
#include <thread>

#include "postgres/database.hpp"
#include "trace/shared_journal.hpp"

namespace tine::postgres {

Error lost_lease();

/// Stores what all of a process's turns have appended in one statement at a time, and renews their
/// leases. They thus share each wait for the disk, and a process that freezes holds no lock.
class JournalWriter {
 public:
  using Stored = trace::SharedJournal::Stored;

  struct Lease {
    std::int64_t journal = 0;
    std::int64_t fence = 0;
    // The rest is the writer's.
    bool is_over = false;
    std::optional<Error> error;
  };

  struct Write {
    std::shared_ptr<Lease> lease;
    std::uint64_t position = 0;
    std::string bytes;
    bool releases = false;
    Stored on_stored;
  };

  explicit JournalWriter(std::shared_ptr<Database> database) : database_(std::move(database)) {}

  /// Renews it from now on.
  void keep(std::shared_ptr<Lease> lease);
  /// A lease's writes are stored in order, and none after one that failed.
  void add(Write write);

 private:
  void work(const std::stop_token& stop);
  std::vector<Write> next_batch(bool renews);
  std::set<std::int64_t> store(const std::vector<Write>& batch) const;

  std::shared_ptr<Database> database_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Write> queue_;
  std::set<std::shared_ptr<Lease>> leases_;
  std::jthread thread_;  ///< Started with the first lease.
};

}  // namespace tine::postgres
