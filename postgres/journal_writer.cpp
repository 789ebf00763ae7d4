#include "postgres/journal_writer.hpp"

#include <fmt/format.h>

#include "protocols/errors.hpp"

namespace tine::postgres {
namespace {

constexpr std::size_t batch_bytes = std::size_t{16} << 20;
constexpr int renewals_per_lease = 4;

// It may arrive twice, or late from a connection that was given up, and then changes nothing.
constexpr std::string_view store_batch = R"(
    WITH owned AS (
      UPDATE journals SET
        size = greatest(size, CASE WHEN length > 0 THEN at + length END),
        written = CASE WHEN length > 0 THEN now() ELSE written END,
        held = held AND releases = 0,
        lease_until = now() + $8 * interval '1 millisecond'
      FROM unnest($1::text::bigint[], $2::text::bigint[], $3::text::bigint[], $4::text::int[],
                  $5::text::int[], $6::text::int[])
        AS batch (journal, token, at, start, length, releases)
      WHERE id = ANY ($1::text::bigint[]) AND id = journal AND fence = token
      RETURNING id, at, start, length),
    added AS (
      INSERT INTO chunks SELECT id, at, substring($7::bytea FROM start FOR length) FROM owned
      WHERE length > 0 ON CONFLICT DO NOTHING)
    SELECT id FROM owned)";

}  // namespace

Error lost_lease() {
  return {ErrorCode::storage, "the session has another owner by now, or was erased"};
}

void JournalWriter::keep(std::shared_ptr<Lease> lease) {
  const std::scoped_lock lock(mutex_);
  if (leases_.empty()) changed_.notify_one();
  leases_.insert(std::move(lease));
  if (!thread_.joinable())
    thread_ = std::jthread([this](const std::stop_token& stop) { work(stop); });
}

void JournalWriter::add(Write write) {
  std::unique_lock lock(mutex_);
  if (write.lease->is_over) {
    lock.unlock();
    return write.on_stored(write.lease->error);
  }
  queue_.push_back(std::move(write));
  changed_.notify_one();
}

void JournalWriter::work(const std::stop_token& stop) {
  using Clock = std::chrono::steady_clock;
  const auto period = database_->lease() / renewals_per_lease;
  Clock::time_point next_renewal = Clock::now() + period;
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return !leases_.empty() || !queue_.empty(); })) {
    changed_.wait_until(lock, stop, next_renewal, [this] { return !queue_.empty(); });
    if (stop.stop_requested()) return;
    const bool renews = Clock::now() >= next_renewal;
    if (renews) next_renewal = Clock::now() + period;
    std::vector<Write> batch = next_batch(renews);
    lock.unlock();
    std::set<std::int64_t> owned;
    Error failure = lost_lease();
    try {
      owned = store(batch);
    } catch (...) {
      failure = to_error(std::current_exception(), ErrorCode::storage);
    }
    lock.lock();
    for (const Write& write : batch) {
      Lease& lease = *write.lease;
      if (!lease.is_over && !owned.contains(lease.journal)) lease.error = failure;
      lease.is_over = lease.is_over || lease.error || write.releases;
      if (lease.is_over) leases_.erase(write.lease);
    }
    lock.unlock();
    for (const Write& write : std::exchange(batch, {})) {
      if (write.on_stored) write.on_stored(write.lease->error);
    }
    lock.lock();
  }
}

/// A statement can change a row only once, so it has one write for each journal.
std::vector<JournalWriter::Write> JournalWriter::next_batch(bool renews) {
  std::vector<Write> batch;
  std::set<std::int64_t> journals;
  std::size_t bytes = 0;
  for (Write& write : std::exchange(queue_, {})) {
    if (bytes >= batch_bytes || !journals.insert(write.lease->journal).second) {
      queue_.push_back(std::move(write));
      continue;
    }
    bytes += write.bytes.size();
    batch.push_back(std::move(write));
  }
  if (!renews) return batch;
  for (const std::shared_ptr<Lease>& lease : leases_) {
    if (journals.insert(lease->journal).second) batch.push_back({lease});
  }
  return batch;
}

std::set<std::int64_t> JournalWriter::store(const std::vector<Write>& batch) const {
  std::array<std::vector<std::uint64_t>, 6> columns;
  std::string bytes;
  for (const auto& [lease, position, added, releases, on_stored] : batch) {
    if (lease->is_over) continue;
    columns[0].push_back(lease->journal);
    columns[1].push_back(lease->fence);
    columns[2].push_back(position);
    columns[3].push_back(bytes.size() + 1);
    columns[4].push_back(added.size());
    columns[5].push_back(releases ? 1 : 0);
    bytes += added;
  }
  if (columns[0].empty()) return {};
  Cells arguments;
  for (const auto& column : columns)
    arguments.emplace_back(fmt::format("{{{}}}", fmt::join(column, ",")));
  arguments.emplace_back(std::move(bytes));
  arguments.emplace_back(database_->lease().count());
  std::set<std::int64_t> owned;
  for (const Cells& row : database_->run(store_batch, arguments))
    owned.insert(std::get<std::int64_t>(row[0]));
  return owned;
}

}  // namespace tine::postgres
