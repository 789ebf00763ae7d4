#include "postgres/database.hpp"

#include <thread>

#include <fmt/format.h>

#include "protocols/digest.hpp"
#include "protocols/limits.hpp"

namespace tine::embedded {
extern const std::string_view postgres_version_1, postgres_version_2;
}

namespace tine::postgres {
namespace {

constexpr std::int64_t schema_version = 2;
constexpr std::int64_t lock_of_all = 0x54696e65;  // "Tine"
constexpr std::int64_t commits_per_sweep = 1024;
constexpr std::chrono::milliseconds retry_pause{100};

std::chrono::milliseconds seconds_between(std::string_view setting, double seconds, double least) {
  require_between(setting, seconds, least, 86'400);
  return to_duration(seconds);
}

void lock_all(Connection& connection) {
  connection.run("SELECT pg_advisory_xact_lock(?::bigint)", {lock_of_all});
}

/// 0 if there are no tables.
std::int64_t stored_version(Connection& connection) {
  if (connection.number("SELECT count(*) FROM pg_tables WHERE schemaname = 'tine'") == 0) return 0;
  if (connection.number("SELECT to_regclass('tine.version') IS NULL") != 0)
    connection.refuse("has a schema named tine that is not Tine's");
  const std::int64_t version = connection.number("SELECT version FROM version");
  if (version < 1 || version > schema_version) {
    connection.refuse(fmt::format("has version {}, and this build reads 1 to {}; use a newer Tine",
                                  version, schema_version));
  }
  return version;
}

void upgrade(Connection& connection) {
  connection.begin("BEGIN");
  lock_all(connection);
  // Another process may have been quicker.
  const std::int64_t version = stored_version(connection);
  // IF NOT EXISTS would ask for the right to create one all the same.
  if (connection.number("SELECT to_regnamespace('tine') IS NULL") != 0)
    connection.execute("CREATE SCHEMA tine");
  if (version < 1) connection.execute(std::string(embedded::postgres_version_1));
  if (version < 2) connection.execute(std::string(embedded::postgres_version_2));
  connection.commit();
}

}  // namespace

Database::Database(std::string url, const ClusterOptions& options)
    : url_(std::move(url)),
      lease_(seconds_between("cluster.lease_s", options.lease_s, 0.2)),
      wait_(seconds_between("cluster.store_wait_s", options.store_wait_s, 0.2)) {
  std::unique_ptr<Connection> connection = take_connection();
  if (stored_version(*connection) < schema_version) upgrade(*connection);
  give_back(std::move(connection));
}

void Database::with_connection(const Work& work) {
  const auto deadline = std::chrono::steady_clock::now() + wait_;
  for (bool is_first = true;; is_first = false) {
    std::unique_ptr<Connection> connection;
    try {
      connection = take_connection();
      work(*connection);
      return give_back(std::move(connection));
    } catch (const Interrupted&) {
      // The others have most likely broken too.
      const std::scoped_lock lock(mutex_);
      idle_.clear();
      if (std::chrono::steady_clock::now() >= deadline) throw;
    } catch (...) {
      give_back(std::move(connection));
      throw;
    }
    connection.reset();
    if (!is_first) std::this_thread::sleep_for(retry_pause);
  }
}

void Database::write_alone(const Work& work) {
  write(lock_all, work);
}

void Database::write_for(const std::string& owner, const Work& work) {
  const auto lock = [&](Connection& connection) {
    connection.send(
        "SELECT pg_advisory_xact_lock_shared(?::bigint), pg_advisory_xact_lock(?::bigint)",
        {lock_of_all, static_cast<std::int64_t>(digest(owner))});
  };
  write(lock, work);
}

void Database::write(const Work& lock, const Work& work) {
  const std::int64_t token = random_token();
  bool may_have_committed = false;
  with_connection([&](Connection& connection) {
    connection.begin("BEGIN");
    lock(connection);
    if (may_have_committed &&
        connection.number("SELECT 1 FROM commits WHERE token = ?", {token}) > 0)
      return;
    work(connection);
    if (token % commits_per_sweep == 0)
      connection.send("DELETE FROM commits WHERE at < now() - interval '2 days'", {});
    may_have_committed = true;
    connection.send("INSERT INTO commits VALUES (?)", {token});
    connection.commit();
  });
}

std::vector<Cells> Database::run(std::string_view sql, const Cells& arguments) {
  std::vector<Cells> rows;
  with_connection([&](Connection& connection) { rows = connection.run(sql, arguments); });
  return rows;
}

void Database::refuse(std::string_view why) const {
  throw Exception(ErrorCode::storage, fmt::format("the PostgreSQL database {}", why));
}

std::unique_ptr<Connection> Database::take_connection() {
  if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
    std::unique_ptr<Connection> connection = std::move(idle_.back());
    idle_.pop_back();
    return connection;
  }
  // Within a lease, so that waiting for a frozen writer costs nobody else theirs.
  const auto patience = std::max(lease_ / 2, std::chrono::milliseconds(1000));
  return std::make_unique<Connection>(url_, patience, std::max(wait_, 2 * patience));
}

void Database::give_back(std::unique_ptr<Connection> connection) {
  if (!connection || !connection->let_go()) return;
  const std::scoped_lock lock(mutex_);
  idle_.push_back(std::move(connection));
}

}  // namespace tine::postgres
