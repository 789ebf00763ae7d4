#include "server/ledger.hpp"

#include <fstream>
#include <mutex>

#include "memory/sqlite.hpp"

namespace tine::server {
namespace {

constexpr int format_version = 1;
constexpr int sweep_period_s = 60;
constexpr int kept_s = 86'400;

std::string made_private(const std::filesystem::path& file) {
  namespace fs = std::filesystem;
  if (std::error_code ignored; !fs::exists(file, ignored) && std::ofstream(file, std::ios::app))
    fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write, ignored);
  return file;
}

class LedgerFile final : public memory::Sql {
 public:
  explicit LedgerFile(const std::filesystem::path& file)
      : database_(made_private(file), std::chrono::seconds(5)) {
    if (database_.number("PRAGMA user_version") > format_version)
      database_.refuse("was written by a newer version of Tine");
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

  std::vector<memory::Cells> run(std::string_view sql, const memory::Cells& arguments) override {
    const std::scoped_lock lock(mutex_);
    return database_.run(sql, arguments);
  }

  [[noreturn]] void refuse(std::string_view why) const override { database_.refuse(why); }

 private:
  std::mutex mutex_;
  memory::Database database_;
};

std::optional<Ledger::Entry> first_of(std::vector<Ledger::Entry> entries) {
  return entries.empty() ? std::nullopt : std::optional(std::move(entries[0]));
}

}  // namespace

Ledger::Ledger(std::shared_ptr<memory::Sql> shared, const std::filesystem::path& file)
    : is_shared_(shared != nullptr),
      sql_(is_shared_ ? std::move(shared) : std::make_shared<LedgerFile>(file)) {}

void Ledger::sweep_if_due() {
  const std::time_t now_s = std::time(nullptr);
  if (now_s < next_sweep_s_) return;
  next_sweep_s_ = now_s + sweep_period_s;
  sql_->run("DELETE FROM turn WHERE done AND at_s < ?", {now_s - kept_s});
}

std::vector<Ledger::Entry> Ledger::select(std::string_view condition,
                                          const memory::Cells& arguments) {
  using memory::bytes_in;
  sweep_if_due();
  const std::string start =
      "SELECT id, owner, session, fingerprint, form, done, rowid FROM turn WHERE ";
  std::vector<Entry> entries;
  for (const memory::Cells& row : sql_->run(start + std::string(condition), arguments)) {
    const auto number = [&](int column) { return memory::number_in(row[column]).value_or(0); };
    entries.push_back({bytes_in(row[0]), bytes_in(row[1]), bytes_in(row[2]), bytes_in(row[3]),
                       static_cast<ChatForm>(number(4)), number(5) != 0, number(6)});
  }
  return entries;
}

std::optional<Ledger::Entry> Ledger::find(const std::string& turn) {
  return first_of(select("id = ?", {turn}));
}

std::vector<Ledger::Entry> Ledger::abandoned() {
  if (!is_shared_) return select("NOT done ORDER BY rowid DESC");
  // At random, so that replicas do not all try for the same ones.
  return select(R"(NOT done AND coalesce((
      SELECT lease_until < now() FROM journals WHERE kind = 'session' AND name = turn.session), true)
      ORDER BY random() LIMIT 128)");
}

bool Ledger::add(Entry& entry) {
  sweep_if_due();
  entry.serial = sql_->number(
      "INSERT INTO turn (id, owner, session, fingerprint, form, at_s, done)"
      " VALUES (?, ?, ?, ?, ?, ?, false) ON CONFLICT DO NOTHING RETURNING rowid",
      {entry.turn, entry.owner, entry.session, entry.fingerprint,
       static_cast<std::int64_t>(entry.form), std::time(nullptr)});
  return entry.serial != 0;
}

void Ledger::finish(const Entry& entry, const std::string& chat) {
  if (!chat.empty()) {
    sql_->run("UPDATE turn SET chat = NULL WHERE session = ? AND chat IS NOT NULL AND rowid < ?",
              {entry.session, entry.serial});
  }
  sql_->run("UPDATE turn SET done = true, chat = ? WHERE id = ? AND rowid = ? AND NOT done",
            {chat.empty() ? memory::Cell() : chat, entry.turn, entry.serial});
}

void Ledger::erase(const Entry& entry) {
  sql_->run("DELETE FROM turn WHERE id = ? AND rowid = ?", {entry.turn, entry.serial});
}

void Ledger::erase_owner(const std::string& owner) {
  sql_->run("DELETE FROM turn WHERE owner = ?", {owner});
  if (!is_shared_) sql_->run("PRAGMA wal_checkpoint(TRUNCATE)", {});
}

std::string Ledger::session_of(const std::string& chat) {
  return first_of(select("chat = ? ORDER BY rowid DESC LIMIT 1", {chat})).value_or(Entry()).session;
}

std::optional<Ledger::Entry> Ledger::unfinished_in(const std::string& session) {
  return is_shared_ ? first_of(select("session = ? AND NOT done", {session})) : std::nullopt;
}

std::optional<Ledger::Entry> Ledger::cancel_in(const std::string& session) {
  std::optional<Entry> entry = unfinished_in(session);
  if (entry) sql_->run("UPDATE turn SET cancelled = true WHERE id = ?", {entry->turn});
  return entry;
}

std::vector<Ledger::Entry> Ledger::cancelled() {
  return is_shared_ ? select("NOT done AND cancelled") : std::vector<Entry>();
}

}  // namespace tine::server
