#include "server/ledger.hpp"

#include <fstream>

#include "tine/error.hpp"

namespace tine::server {
namespace {

constexpr int format_version = 1;
constexpr int sweep_period_s = 60;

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
      PRAGMA secure_delete = ON;
      CREATE TABLE IF NOT EXISTS turn(
        id TEXT PRIMARY KEY, owner TEXT, session TEXT, fingerprint TEXT, form INTEGER,
        at_s INTEGER, done INTEGER, chat TEXT);
      CREATE INDEX IF NOT EXISTS turn_by_chat ON turn(chat) WHERE chat IS NOT NULL;
      CREATE INDEX IF NOT EXISTS chat_by_session ON turn(session) WHERE chat IS NOT NULL;
      CREATE INDEX IF NOT EXISTS turn_by_time ON turn(at_s);
      PRAGMA user_version = 1;)");
}

void Ledger::sweep_if_due() {
  const std::time_t now_s = std::time(nullptr);
  if (now_s < next_sweep_s_) return;
  next_sweep_s_ = now_s + sweep_period_s;
  database_.execute("DELETE FROM turn WHERE done AND at_s < unixepoch() - 86400");
}

std::vector<Ledger::Entry> Ledger::run(std::string_view sql,
                                       const std::vector<std::string>& texts) {
  const std::scoped_lock lock(mutex_);
  sweep_if_due();
  auto query = database_.query(sql);
  for (const std::string& text : texts) query.bind(text);
  std::vector<Entry> entries;
  while (query.step()) {
    entries.push_back({query.text(0), query.text(1), query.text(2), query.text(3),
                       static_cast<ChatForm>(query.number(4).value_or(0))});
  }
  return entries;
}

std::optional<Ledger::Entry> Ledger::find(const std::string& turn) {
  const std::vector<Entry> entries = run("SELECT * FROM turn WHERE id = ?", {turn});
  return entries.empty() ? std::nullopt : std::optional(entries[0]);
}

std::vector<Ledger::Entry> Ledger::unfinished() {
  return run("SELECT * FROM turn WHERE NOT done ORDER BY rowid DESC", {});
}

void Ledger::add(const Entry& entry) {
  run("INSERT INTO turn VALUES (?, ?, ?, ?, ?, unixepoch(), 0, NULL)",
      {entry.turn, entry.owner, entry.session, entry.fingerprint,
       std::to_string(static_cast<int>(entry.form))});
}

void Ledger::finish(const Entry& entry, const std::string& chat) {
  if (!chat.empty())
    run("UPDATE turn SET chat = NULL WHERE session = ? AND chat IS NOT NULL", {entry.session});
  run("UPDATE turn SET done = 1, chat = nullif(?, '') WHERE id = ?", {chat, entry.turn});
}

void Ledger::erase(const std::string& turn) {
  run("DELETE FROM turn WHERE id = ?", {turn});
}

void Ledger::erase_owner(const std::string& owner) {
  run("DELETE FROM turn WHERE owner = ?", {owner});
  const std::scoped_lock lock(mutex_);
  database_.execute("PRAGMA wal_checkpoint(TRUNCATE)");
}

std::string Ledger::session_of(const std::string& chat) {
  const auto entries = run("SELECT * FROM turn WHERE chat = ? ORDER BY rowid DESC LIMIT 1", {chat});
  return entries.empty() ? "" : entries[0].session;
}

}  // namespace tine::server
