#include "memory/sqlite_store.hpp"

#include <mutex>

#include <fmt/format.h>
#include <sys/stat.h>

#include "memory/sql_rows.hpp"
#include "memory/sqlite.hpp"

namespace tine::memory {
namespace {

constexpr std::int64_t application_id = 0x54696e65;  // "Tine"
constexpr std::int64_t schema_version = 1;

constexpr std::string_view schema = R"(
CREATE TABLE sessions (
  id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT, user TEXT, opened_ms INT, reuses_name INT,
  active_ms INT, expires_ms INT, turns INT, ended_ms INT, expired INT, unannounced INT, due_ms INT,
  failures INT, needs_model INT, read_up_to INT) STRICT;
CREATE INDEX sessions_by_name ON sessions (name);
CREATE INDEX sessions_by_user ON sessions (user, due_ms) WHERE user != '';
CREATE INDEX sessions_by_due ON sessions (due_ms) WHERE due_ms IS NOT NULL;
CREATE INDEX sessions_by_expiry ON sessions (expires_ms) WHERE ended_ms IS NULL;
CREATE INDEX sessions_unannounced ON sessions (id) WHERE unannounced;

CREATE TABLE messages (
  id INTEGER PRIMARY KEY AUTOINCREMENT, user TEXT, session INT, at_ms INT, is_search INT,
  text TEXT) STRICT;
CREATE INDEX messages_by_session ON messages (session);
CREATE INDEX messages_by_user ON messages (user, is_search);

CREATE TABLE entries (
  user TEXT, key TEXT, hard INT, text TEXT, quote TEXT, keywords TEXT, scope TEXT, at_ms INT,
  message INT, sessions TEXT, PRIMARY KEY (user, key)) STRICT, WITHOUT ROWID;

CREATE TABLE notes (
  id INTEGER PRIMARY KEY AUTOINCREMENT, user TEXT, layer INT, text TEXT, at_ms INT, session INT,
  sources TEXT, lineage INT, clustered INT) STRICT;
CREATE INDEX notes_by_user ON notes (user, layer);

CREATE TABLE users (
  user TEXT PRIMARY KEY, revision INT, tombstones TEXT, profile TEXT, unscored TEXT
) STRICT, WITHOUT ROWID;
)";

class SqliteStore final : public Store {
 public:
  SqliteStore(const std::string& path, std::chrono::milliseconds lock_wait)
      : database_(path, lock_wait) {
    bool is_new = false;
    read([&](Transaction&) { is_new = needs_schema(); });
    database_.enable_wal();
    database_.execute("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON");
    if (!is_new) return;
    write([this](Transaction&) {
      if (!needs_schema()) return;  // Another process was quicker.
      database_.execute(fmt::format("{} PRAGMA application_id = {}; PRAGMA user_version = {}",
                                    schema, application_id, schema_version));
    });
  }

  void read(const Work& work) override { transact("BEGIN", work); }
  void write(const Work& work) override { transact("BEGIN IMMEDIATE", work); }

  void scrub() override {
    const std::scoped_lock lock(mutex_);
    database_.execute("PRAGMA wal_checkpoint(TRUNCATE)");
  }

 private:
  bool needs_schema() {
    if (database_.number("SELECT count(*) FROM sqlite_schema") == 0) return true;
    if (database_.number("PRAGMA application_id") != application_id) {
      database_.refuse("is not Tine's");
    }
    if (const auto version = database_.number("PRAGMA user_version"); version != schema_version) {
      database_.refuse(fmt::format("has version {}, and this build reads {}; use a newer Tine",
                                   version, schema_version));
    }
    return false;
  }

  void transact(std::string_view begin, const Work& work) {
    const std::scoped_lock lock(mutex_);
    database_.run(begin, {});
    try {
      work(*rows_);
      database_.run("COMMIT", {});
    } catch (...) {
      database_.roll_back();
      throw;
    }
  }

  std::mutex mutex_;
  Database database_;
  std::unique_ptr<Transaction> rows_ =
      sql_rows(database_, "SELECT seq FROM sqlite_sequence WHERE name = 'messages'");
};

}  // namespace

std::unique_ptr<Store> sqlite_store(const std::filesystem::path& file,
                                    std::chrono::milliseconds lock_wait) {
  if (file.empty()) return std::make_unique<SqliteStore>(":memory:", lock_wait);
  // SQLite would let others read a file that it creates. Opening and closing an existing one here
  // would drop this process's locks on it, so it is made without being opened.
  std::ignore = ::mknod(file.c_str(), S_IFREG | S_IRUSR | S_IWUSR, 0);
  return std::make_unique<SqliteStore>(std::filesystem::absolute(file), lock_wait);
}

}  // namespace tine::memory
