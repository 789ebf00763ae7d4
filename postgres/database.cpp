#include "postgres/database.hpp"

#include <random>
#include <thread>

#include <fmt/format.h>

#include "protocols/limits.hpp"

namespace tine::embedded {
extern const std::string_view postgres_schema;
}

namespace tine::postgres {
namespace {

constexpr std::int64_t schema_version = 1;
constexpr const char* begin_alone = "BEGIN; SELECT pg_advisory_xact_lock(1416195685)";  // "Tine"
constexpr std::int64_t commits_per_sweep = 1024;
constexpr std::chrono::milliseconds retry_pause{100};

std::chrono::milliseconds seconds_between(std::string_view setting, double seconds, double least) {
  require_between(setting, seconds, least, 86'400);
  return to_duration(seconds);
}

bool has_schema(Connection& connection) {
  if (connection.number("SELECT count(*) FROM pg_tables WHERE schemaname = 'tine'") == 0)
    return false;
  if (connection.number("SELECT to_regclass('tine.version') IS NULL") != 0)
    connection.refuse("has a schema named tine that is not Tine's");
  if (const auto version = connection.number("SELECT version FROM version");
      version != schema_version) {
    connection.refuse(fmt::format("has version {}, and this build reads {}; use a newer Tine",
                                  version, schema_version));
  }
  return true;
}

}  // namespace

Database::Database(std::string url, const ClusterOptions& options)
    : url_(std::move(url)),
      lease_(seconds_between("cluster.lease_s", options.lease_s, 0.2)),
      wait_(seconds_between("cluster.store_wait_s", options.store_wait_s, 0.2)) {
  std::unique_ptr<Connection> connection = take_connection();
  if (!has_schema(*connection)) {
    connection->execute(begin_alone);
    if (!has_schema(*connection)) connection->execute(std::string(embedded::postgres_schema));
    connection->execute("COMMIT");
  }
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
  const std::int64_t token = random_token();
  bool may_have_committed = false;
  with_connection([&](Connection& connection) {
    // A process that freezes then holds up the others once, and not once for each of its threads.
    const std::scoped_lock lock(writing_);
    connection.execute(begin_alone);
    if (may_have_committed &&
        connection.number("SELECT 1 FROM commits WHERE token = ?", {token}) > 0)
      return connection.execute("ROLLBACK");
    work(connection);
    if (token % commits_per_sweep == 0)
      connection.execute("DELETE FROM commits WHERE at < now() - interval '2 days'");
    may_have_committed = true;
    connection.execute(fmt::format("INSERT INTO commits VALUES ({}); COMMIT", token));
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

/// One that is still in a transaction is closed, which undoes that.
void Database::give_back(std::unique_ptr<Connection> connection) {
  const std::scoped_lock lock(mutex_);
  if (connection && connection->is_idle()) idle_.push_back(std::move(connection));
}

std::int64_t random_token() {
  thread_local std::random_device random;
  return std::uniform_int_distribution<std::int64_t>(1)(random);
}

}  // namespace tine::postgres
