#include "memory/sqlite.hpp"

#include <filesystem>

#include <fmt/format.h>
#include <sqlite3.h>

#include "tine/error.hpp"

namespace tine::memory {
namespace {

/// Before 3.51.3, a checkpoint can corrupt the file if another connection commits and so restarts
/// the log just then. So this one runs while a connection of its own keeps all writers out.
int checkpoint_alone(void* /*unused*/, sqlite3* connection, const char* name, int pages) {
  constexpr int usual_pages = 1000;
  if (pages < usual_pages) return SQLITE_OK;
  sqlite3* guard = nullptr;
  // If a writer is quicker, its own commit comes here too.
  if (sqlite3_open_v2(sqlite3_db_filename(connection, name), &guard, SQLITE_OPEN_READWRITE,
                      nullptr) == SQLITE_OK &&
      sqlite3_exec(guard, "BEGIN IMMEDIATE", nullptr, nullptr, nullptr) == SQLITE_OK)
    sqlite3_wal_checkpoint(connection, name);
  sqlite3_close(guard);
  return SQLITE_OK;
}

}  // namespace

Database::Query::~Query() {
  sqlite3_reset(statement_);
}

void Database::Query::bind(std::optional<std::int64_t> number) {
  ++bound_;
  database_.check(number ? sqlite3_bind_int64(statement_, bound_, *number)
                         : sqlite3_bind_null(statement_, bound_));
}

void Database::Query::bind(std::string_view text) {
  database_.check(sqlite3_bind_text64(statement_, ++bound_, text.empty() ? "" : text.data(),
                                      text.size(), SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Database::Query::bind_all(const Cells& arguments) {
  for (const Cell& argument : arguments) {
    if (const auto* bytes = std::get_if<std::string>(&argument)) {
      bind(std::string_view(*bytes));
    } else {
      bind(number_in(argument));
    }
  }
}

bool Database::Query::step() {
  const int code = sqlite3_step(statement_);
  if (code != SQLITE_ROW && code != SQLITE_DONE) database_.check(code);
  return code == SQLITE_ROW;
}

std::optional<std::int64_t> Database::Query::number(int column) const {
  if (sqlite3_column_type(statement_, column) == SQLITE_NULL) return std::nullopt;
  return sqlite3_column_int64(statement_, column);
}

std::string Database::Query::text(int column) const {
  const auto* bytes = reinterpret_cast<const char*>(sqlite3_column_text(statement_, column));
  return bytes == nullptr ? "" : std::string(bytes, sqlite3_column_bytes(statement_, column));
}

Cells Database::Query::row() const {
  Cells cells(sqlite3_column_count(statement_));
  for (int column = 0; column < std::ssize(cells); ++column) {
    const int type = sqlite3_column_type(statement_, column);
    if (type == SQLITE_INTEGER) {
      cells[column] = *number(column);
    } else if (type != SQLITE_NULL) {
      cells[column] = text(column);
    }
  }
  return cells;
}

Database::Database(std::string path, std::chrono::milliseconds lock_wait)
    : path_(std::move(path)), lock_wait_(lock_wait) {
  sqlite3* connection = nullptr;
  const int code =
      sqlite3_open_v2(path_.c_str(), &connection,
                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(connection, sqlite3_close_v2);
  check(code);
  wait_at_most(lock_wait);
}

Database::Database(ReadOnly, std::string path)
    : path_(std::move(path)), lock_wait_(std::chrono::seconds(1)) {
  std::string uri = "file:";
  for (const unsigned char c : path_) uri += fmt::format("%{:02X}", c);
  // Even a reader would make a log, unless it is told that nobody writes.
  uri += std::filesystem::exists(path_ + "-wal") ? "?readonly_shm=1" : "?immutable=1";
  sqlite3* connection = nullptr;
  const int code =
      sqlite3_open_v2(uri.c_str(), &connection,
                      SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(connection, sqlite3_close_v2);
  check(code);
  wait_at_most(lock_wait_);
}

void Database::wait_at_most(std::chrono::milliseconds time) {
  sqlite3_busy_timeout(connection_.get(), static_cast<int>(time.count()));
}

Database::~Database() = default;

Database::Query Database::query(std::string_view sql) {
  auto found = statements_.find(sql);
  if (found == statements_.end()) {
    sqlite3_stmt* statement = nullptr;
    check(sqlite3_prepare_v2(connection_.get(), sql.data(), static_cast<int>(sql.size()),
                             &statement, nullptr));
    found =
        statements_.emplace(sql, std::shared_ptr<sqlite3_stmt>(statement, sqlite3_finalize)).first;
  }
  return {*this, found->second.get()};
}

void Database::execute(const std::string& sql) {
  check(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

std::vector<Cells> Database::run(std::string_view sql, const Cells& arguments) {
  Query statement = query(sql);
  statement.bind_all(arguments);
  std::vector<Cells> rows;
  while (statement.step()) rows.push_back(statement.row());
  return rows;
}

/// When two processes switch a new database at once, SQLite fails one without waiting.
void Database::enable_wal() {
  constexpr int pause_ms = 5;
  constexpr int first_mended_version = 3051003;
  if (sqlite3_libversion_number() < first_mended_version)
    sqlite3_wal_hook(connection_.get(), checkpoint_alone, nullptr);
  const auto deadline = std::chrono::steady_clock::now() + lock_wait_;
  for (;; sqlite3_sleep(pause_ms)) {
    const int code =
        sqlite3_exec(connection_.get(), "PRAGMA journal_mode = WAL", nullptr, nullptr, nullptr);
    if (code != SQLITE_BUSY || std::chrono::steady_clock::now() > deadline) return check(code);
  }
}

void Database::transact(std::string_view begin, const std::function<void()>& work) {
  run(begin, {});
  try {
    work();
    run("COMMIT", {});
  } catch (...) {
    // It fails only if SQLite has already rolled back, as after a full disk.
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

void Database::refuse(std::string_view why) const {
  throw Exception(ErrorCode::storage, fmt::format("the database {} {}", path_, why));
}

void Database::check(int code) const {
  switch (code) {
    case SQLITE_OK:
      return;
    case SQLITE_BUSY:
      refuse("is locked by another program; try again once that has finished");
    case SQLITE_FULL:
      refuse("cannot grow, because the disk is full");
    case SQLITE_IOERR:
      refuse("could not be read or written; the disk may be full");
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
      refuse("is corrupt, and was left as it is; restore it or move it away");
    default:
      refuse(fmt::format("failed: {}", sqlite3_errmsg(connection_.get())));
  }
}

}  // namespace tine::memory
