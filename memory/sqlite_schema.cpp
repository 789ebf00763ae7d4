#include "memory/sqlite_schema.hpp"

#include <fmt/format.h>

namespace tine::memory {
namespace {

constexpr std::int64_t application_id = 0x54696e65;  // "Tine"

constexpr std::string_view version_1 = R"(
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

constexpr std::string_view version_2 = R"(
CREATE INDEX sessions_queued ON sessions (user, needs_model) WHERE due_ms IS NOT NULL;

CREATE TABLE turn (
  id TEXT PRIMARY KEY, owner TEXT, session TEXT, fingerprint TEXT, at_s INT, done INT, chat TEXT,
  cancelled INT DEFAULT 0, waits INT DEFAULT 0, run INT DEFAULT 0) STRICT;
CREATE INDEX turn_by_session ON turn (session);
CREATE INDEX turn_by_chat ON turn (chat) WHERE chat IS NOT NULL;
CREATE INDEX turn_open ON turn (waits, owner) WHERE NOT done;
)";

constexpr std::array versions{version_1, version_2};

/// 0 for an empty one.
std::int64_t version_of(Database& database) {
  if (database.number("SELECT count(*) FROM sqlite_schema") == 0) return 0;
  if (database.number("PRAGMA application_id") != application_id) database.refuse("is not Tine's");
  const std::int64_t version = database.number("PRAGMA user_version");
  if (version < 1 || version > std::ssize(versions)) {
    database.refuse(fmt::format("has version {}, and this build reads 1 to {}; use a newer Tine",
                                version, versions.size()));
  }
  return version;
}

}  // namespace

void prepare_schema(Database& database) {
  bool is_current = false;
  database.transact("BEGIN", [&] { is_current = version_of(database) == std::ssize(versions); });
  database.enable_wal();
  database.execute("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON");
  if (is_current) return;
  database.transact("BEGIN IMMEDIATE", [&] {
    // Another process may have been quicker.
    for (std::int64_t version = version_of(database); version < std::ssize(versions); ++version) {
      database.execute(fmt::format("{} PRAGMA application_id = {}; PRAGMA user_version = {}",
                                   versions.at(version), application_id, version + 1));
    }
  });
}

void take_in_served_turns(Database& database, const std::filesystem::path& file) {
  std::error_code ignored;
  if (!std::filesystem::exists(file, ignored)) return;
  database.transact("BEGIN IMMEDIATE", [&] {
    Database served(file, std::chrono::seconds(5));
    const std::int64_t version = served.number("PRAGMA user_version");
    if (version > 1) served.refuse("was written by a newer version of Tine");
    if (version == 0) return;
    const std::string columns = "id, owner, session, fingerprint, at_s, done, chat";
    for (const Cells& turn : served.run("SELECT " + columns + " FROM turn ORDER BY rowid", {}))
      database.run("INSERT OR IGNORE INTO turn (" + columns + ") VALUES (?, ?, ?, ?, ?, ?, ?)",
                   turn);
  });
  for (const char* ending : {"", "-wal", "-shm"})
    std::filesystem::remove(file.string() + ending, ignored);
}

}  // namespace tine::memory
