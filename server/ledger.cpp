#include "server/ledger.hpp"

#include <fstream>

#include "tine/error.hpp"

namespace tine::server {
namespace {

constexpr int format_version = 1;
constexpr int additions_between_sweeps = 256;

std::string made_private(const std::filesystem::path& file) {
  namespace fs = std::filesystem;
  if (std::error_code ignored; !fs::exists(file, ignored) && std::ofstream(file, std::ios::app))
    fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write, ignored);
  return file;
}

}  // namespace

Ledger::Ledger(const std::filesystem::path& file)
    : database_(made_private(file), std::chrono::seconds(5)) {
  if (database_.number("PRAGMA user_version") > format_version)
    database_.refuse("it was written by a newer version of Tine");
  database_.enable_wal();
  database_.execute(R"(
      PRAGMA synchronous = NORMAL;
      CREATE TABLE IF NOT EXISTS turn(
        id TEXT PRIMARY KEY, session TEXT, fingerprint TEXT, at_s INTEGER, done INTEGER, chat TEXT);
      CREATE INDEX IF NOT EXISTS turn_by_chat ON turn(chat) WHERE chat IS NOT NULL;
      CREATE INDEX IF NOT EXISTS turn_by_time ON turn(at_s);
      PRAGMA user_version = 1;)");
}

std::optional<Ledger::Entry> Ledger::find(const std::string& turn) {
  const std::scoped_lock lock(mutex_);
  auto query = database_.query("SELECT session, fingerprint FROM turn WHERE id = ?");
  query.bind(turn);
  if (!query.step()) return std::nullopt;
  return Entry{turn, query.text(0), query.text(1)};
}

std::vector<Ledger::Entry> Ledger::unfinished() {
  const std::scoped_lock lock(mutex_);
  auto query = database_.query(
      "SELECT id, session, fingerprint FROM turn WHERE NOT done ORDER BY rowid DESC");
  std::vector<Entry> entries;
  while (query.step()) entries.push_back({query.text(0), query.text(1), query.text(2)});
  return entries;
}

void Ledger::add(const Entry& entry) {
  const std::scoped_lock lock(mutex_);
  if (additions_++ % additions_between_sweeps == 0)
    database_.execute("DELETE FROM turn WHERE done AND at_s < unixepoch() - 86400");
  auto query = database_.query("INSERT INTO turn VALUES (?, ?, ?, unixepoch(), 0, NULL)");
  for (const std::string* text : {&entry.turn, &entry.session, &entry.fingerprint})
    query.bind(*text);
  query.step();
}

void Ledger::finish(const Entry& entry, const std::string& chat) {
  const std::scoped_lock lock(mutex_);
  auto query = database_.query("UPDATE turn SET done = 1, chat = nullif(?, '') WHERE id = ?");
  query.bind(chat);
  query.bind(entry.turn);
  query.step();
}

void Ledger::erase(const std::string& turn) {
  const std::scoped_lock lock(mutex_);
  auto query = database_.query("DELETE FROM turn WHERE id = ?");
  query.bind(turn);
  query.step();
}

std::string Ledger::take_session(const std::string& chat) {
  const std::scoped_lock lock(mutex_);
  auto query = database_.query(
      "UPDATE turn SET chat = NULL WHERE rowid = (SELECT max(rowid) FROM turn WHERE chat = ?) "
      "RETURNING session");
  query.bind(chat);
  std::string session;
  while (query.step()) session = query.text(0);
  return session;
}

}  // namespace tine::server
