#include "memory/sqlite_store.hpp"

#include <mutex>

#include <sys/stat.h>

#include "memory/sql_rows.hpp"
#include "memory/sqlite_schema.hpp"

namespace tine::memory {
namespace {

using namespace std::chrono_literals;

constexpr const char* in_memory = ":memory:";
constexpr std::size_t kept_readers = 4;

struct SqliteRows {
  SqliteRows(const std::string& path, std::chrono::milliseconds lock_wait)
      : database(path, lock_wait) {}

  void transact(std::string_view begin, const Store::Work& work) {
    database.transact(begin, [&] { work(*rows); });
  }

  Database database;
  std::unique_ptr<Transaction> rows =
      sql_rows(database, "SELECT seq FROM sqlite_sequence WHERE name = 'messages'");
};

/// SQLite has one writer at a time. Each reader has a connection of its own, and waits for nobody.
class SqliteStore final : public Store {
 public:
  SqliteStore(std::string path, std::chrono::milliseconds lock_wait)
      : path_(std::move(path)), lock_wait_(lock_wait), writer_(path_, lock_wait) {
    prepare_schema(writer_.database);
    if (path_ != in_memory)
      take_in_served_turns(writer_.database,
                           std::filesystem::path(path_).replace_filename("serve.db"));
  }

  void read(const Work& work) override {
    if (path_ == in_memory) return write(work);
    std::unique_ptr<SqliteRows> reader = take_reader();
    reader->transact("BEGIN", work);
    const std::scoped_lock lock(readers_mutex_);
    if (readers_.size() < kept_readers) readers_.push_back(std::move(reader));
  }

  void write(const Work& work) override {
    const auto lock = take_writer();
    writer_.transact("BEGIN IMMEDIATE", work);
  }

  void scrub() override {
    const auto lock = take_writer();
    if (writer_.database.number("PRAGMA wal_checkpoint(TRUNCATE)") == 0) return;
    writer_.database.refuse(
        "is in use by another program, so erased rows are still in its log; erase again once that "
        "has finished");
  }

 private:
  /// The time in this queue counts, so that waits for another program do not add up.
  std::unique_lock<std::mutex> take_writer() {
    const auto deadline = std::chrono::steady_clock::now() + lock_wait_;
    std::unique_lock lock(writer_mutex_);
    writer_.database.wait_at_most(std::max(
        std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now()),
        10ms));
    return lock;
  }

  std::unique_ptr<SqliteRows> take_reader() {
    if (const std::scoped_lock lock(readers_mutex_); !readers_.empty()) {
      std::unique_ptr<SqliteRows> reader = std::move(readers_.back());
      readers_.pop_back();
      return reader;
    }
    return std::make_unique<SqliteRows>(path_, lock_wait_);
  }

  const std::string path_;
  const std::chrono::milliseconds lock_wait_;
  std::mutex writer_mutex_;
  SqliteRows writer_;
  std::mutex readers_mutex_;
  std::vector<std::unique_ptr<SqliteRows>> readers_;
};

}  // namespace

std::unique_ptr<Store> sqlite_store(const std::filesystem::path& file,
                                    std::chrono::milliseconds lock_wait) {
  if (file.empty()) return std::make_unique<SqliteStore>(in_memory, lock_wait);
  // SQLite would let others read a file that it creates. Opening and closing an existing one here
  // would drop this process's locks on it, so it is made without being opened.
  std::ignore = ::mknod(file.c_str(), S_IFREG | S_IRUSR | S_IWUSR, 0);
  return std::make_unique<SqliteStore>(std::filesystem::absolute(file), lock_wait);
}

}  // namespace tine::memory
