#include "memory/ledger.hpp"

#include "memory/sql_rows.hpp"
#include "protocols/digest.hpp"
#include "protocols/sha256.hpp"

namespace tine::memory {
namespace {

constexpr std::int64_t kept_s = 86'400;
constexpr std::string_view is_old =
    "at_s < ? AND (done OR NOT EXISTS (SELECT 1 FROM sessions WHERE name = turn.session))";

std::optional<TurnRow> first_of(std::vector<TurnRow> rows) {
  return rows.empty() ? std::nullopt : std::optional(std::move(rows[0]));
}

}  // namespace

std::string owner_hash(const std::string& user) {
  return sha256({user});
}

Ledger::Ledger(const Context& context) : sql_(sql_of(context.rows)), now_s_(context.now / 1000) {}

void Ledger::lock(const std::string& id) const {
  if (sql_ != nullptr && sql_->is_shared())
    sql_->run("SELECT pg_advisory_xact_lock(?::bigint)",
              {static_cast<std::int64_t>(digest(id, 1))});
}

std::optional<TurnRow> Ledger::find(const std::string& id) const {
  return first_of(select("id = ?", {id}));
}

std::vector<TurnRow> Ledger::of_user(const std::optional<std::string>& user) const {
  if (!user) return select("NOT done ORDER BY at_s, rowid");
  return select("NOT done AND owner = ? ORDER BY at_s, rowid", {owner_hash(*user)});
}

std::optional<TurnRow> Ledger::in_session(const std::string& session) const {
  return first_of(select("NOT done AND session = ?", {session}));
}

std::vector<TurnRow> Ledger::cancelled() const {
  return select("NOT done AND NOT waits AND cancelled");
}

std::vector<TurnRow> Ledger::unattended() const {
  if (sql_ == nullptr || !sql_->is_shared()) return select("NOT done AND NOT waits");
  // At random, so that replicas do not all try for the same ones.
  return select(R"(NOT done AND NOT waits AND coalesce((
      SELECT lease_until < now() FROM journals WHERE kind = 'session' AND name = turn.session), true)
      ORDER BY random() LIMIT 128)");
}

void Ledger::open(const TurnRow& turn) const {
  send("UPDATE turn SET done = true WHERE session = ? AND NOT done AND id != ?",
       {turn.session, turn.id});
  send(
      "INSERT INTO turn (id, owner, session, fingerprint, run, at_s, done) VALUES (?, ?, ?, ?, ?, "
      "?, false)"
      " ON CONFLICT (id) DO UPDATE SET done = false, waits = false, run = excluded.run,"
      " cancelled = turn.cancelled AND NOT turn.done",
      {turn.id, turn.owner, turn.session, turn.fingerprint, turn.run, now_s_});
}

void Ledger::close(const std::string& id) const {
  send("UPDATE turn SET done = true, cancelled = false, at_s = ? WHERE id = ? AND NOT done",
       {now_s_, id});
}

void Ledger::give_up(const std::string& id) const {
  send("UPDATE turn SET done = true, cancelled = true, at_s = ? WHERE id = ?", {now_s_, id});
}

void Ledger::suspend(const std::string& id, std::int64_t run) const {
  send("UPDATE turn SET waits = true, cancelled = false WHERE id = ? AND run = ?", {id, run});
}

void Ledger::cancel(const std::string& id) const {
  send("UPDATE turn SET cancelled = true WHERE id = ? AND NOT done", {id});
}

void Ledger::close_waiting(const std::string& session) const {
  send("UPDATE turn SET done = true, at_s = ? WHERE session = ? AND NOT done AND waits",
       {now_s_, session});
}

void Ledger::erase(const TurnRow& turn) const {
  send("DELETE FROM turn WHERE id = ? AND session = ?", {turn.id, turn.session});
}

void Ledger::erase_user(const std::string& user) const {
  send("DELETE FROM turn WHERE owner = ?", {owner_hash(user)});
}

bool Ledger::has_old_rows() const {
  return !select(std::string(is_old) + " LIMIT 1", {now_s_ - kept_s}).empty();
}

void Ledger::erase_old_rows() const {
  send("DELETE FROM turn WHERE " + std::string(is_old), {now_s_ - kept_s});
}

std::vector<TurnRow> Ledger::select(std::string_view condition, const Cells& arguments) const {
  if (sql_ == nullptr) return {};
  const std::string start =
      "SELECT id, owner, session, fingerprint, run, at_s, done, waits, cancelled FROM turn WHERE ";
  std::vector<TurnRow> turns;
  for (const Cells& row : sql_->run(start + std::string(condition), arguments)) {
    const auto number = [&](int column) { return number_in(row[column]).value_or(0); };
    turns.push_back({bytes_in(row[0]), bytes_in(row[1]), bytes_in(row[2]), bytes_in(row[3]),
                     number(4), number(5), number(6) != 0, number(7) != 0, number(8) != 0});
  }
  return turns;
}

void Ledger::send(std::string_view statement, const Cells& arguments) const {
  if (sql_ != nullptr) sql_->send(statement, arguments);
}

}  // namespace tine::memory
