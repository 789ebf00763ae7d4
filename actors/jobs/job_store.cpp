#include "actors/jobs/job_store.hpp"

#include <cmath>
#include <fstream>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include "actors/jobs/row_line.hpp"
#include "memory/sqlite.hpp"
#include "postgres/database.hpp"
#include "protocols/digest.hpp"
#include "protocols/json.hpp"
#include "protocols/limits.hpp"
#include "protocols/result_json.hpp"
#include "trace/journals.hpp"

namespace tine::jobs {
namespace {

namespace fs = std::filesystem;
using memory::bytes_in;

constexpr std::int64_t folder_version = 1;
constexpr double units_per_cost = 1e9;

constexpr const char* job_tables = R"(
  CREATE TABLE job (
    name TEXT PRIMARY KEY, id INTEGER, revision INTEGER, agent TEXT, rules TEXT, input TEXT,
    source TEXT, shards INTEGER, held INTEGER, pulse INTEGER);
  CREATE TABLE job_shard (
    job INTEGER, number INTEGER, stage INTEGER, marks TEXT, usage TEXT, demands TEXT,
    outcomes TEXT, PRIMARY KEY (job, number));
  PRAGMA user_version = 1;)";

std::int64_t whole(const memory::Cell& cell) {
  return memory::number_in(cell).value_or(0);
}

Shard shard_from(memory::Cells row) {
  Shard shard{whole(row[0]), static_cast<Shard::Stage>(whole(row[1])), bytes_in(std::move(row[2])),
              usage_from(parse_json(bytes_in(row[3])).value_or(nullptr))};
  if (row.size() == 4) return shard;
  shard.demands = bytes_in(std::move(row[4]));
  shard.outcomes = bytes_in(std::move(row[5]));
  return shard;
}

/// Leads the viewer from the data folder to a job that is kept beside its output.
void note_place(const Site& site, const fs::path& folder) {
  std::error_code ignored;
  const std::string place = fs::canonical(folder, ignored);
  const fs::path note =
      site.options.data_dir / "jobs" / fmt::format("{:x}.place", digest(std::string_view(place)));
  fs::create_directories(note.parent_path(), ignored);
  if (!(std::ofstream(note) << place << std::flush))
    site.warn(fmt::format("cannot write {}, so the viewer will not list this job", note.string()));
}

}  // namespace

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos;
       text.remove_prefix(end + 1))
    lines.push_back(text.substr(0, end));
  return lines;
}

JobStore::JobStore(const Site& site, const JobOptions& options) {
  if (!options.name.empty() && site.database) {
    name_ = options.name;
    shared_ = site.database;
    sql_ = shared_.get();
    traces_ = &site.shared_traces;
    return;
  }
  if (!options.name.empty()) {
    if (site.options.data_dir.empty())
      throw Exception(ErrorCode::bad_setting, "a job with a name needs a data folder or a store");
    folder_ = site.options.data_dir / "jobs" / fs::path(trace::file_name(options.name)).stem();
  } else if (!options.out.empty()) {
    folder_ = fs::path(options.out) += ".job";
  } else {
    folder_ = fs::temp_directory_path() / fmt::format("tine-job-{:x}", postgres::random_token());
    is_temporary_ = true;
  }
  open_folder();
  if (options.name.empty() && !is_temporary_ && !site.database && !site.options.data_dir.empty())
    note_place(site, folder_);
}

void JobStore::open_folder() {
  own_traces_ = trace::file_journals(folder_);
  traces_ = own_traces_.get();
  lock_ = std::shared_ptr<int>(new int(::open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)),
                               [](const int* file) {
                                 ::close(*file);
                                 delete file;
                               });
  if (::flock(*lock_, LOCK_EX | LOCK_NB) != 0) {
    throw Exception(ErrorCode::session_busy,
                    fmt::format("the job in {} is being run already; to share one, give it a store",
                                folder_.string()));
  }
  own_ = std::make_unique<memory::Database>(folder_ / "job.db", std::chrono::seconds(5));
  sql_ = own_.get();
  const std::int64_t version = own_->number("PRAGMA user_version");
  if (version > folder_version)
    own_->refuse(fmt::format("has version {}, and this build reads {}; use a newer Tine", version,
                             folder_version));
  own_->enable_wal();
  own_->execute("PRAGMA synchronous = NORMAL");
  if (version == 0) write([this] { own_->execute(job_tables); });
}

JobStore::~JobStore() {
  own_.reset();
  if (std::error_code ignored; is_temporary_) fs::remove_all(folder_, ignored);
}

std::string JobStore::session_of(std::int64_t shard) const {
  return session_of(std::to_string(shard));
}

std::string JobStore::session_of(std::string_view part) const {
  return fmt::format("job-{:x}-{}", id_, part);
}

void JobStore::write(const std::function<void()>& work) {
  if (own_) return own_->transact("BEGIN IMMEDIATE", work);
  shared_->write_for("job\n" + name_, [&](postgres::Connection& connection) {
    sql_ = &connection;
    const std::shared_ptr<void> restore(nullptr, [this](void*) { sql_ = shared_.get(); });
    work();
  });
}

std::optional<JobRecord> JobStore::load() {
  const auto rows = sql_->run(
      "SELECT id, revision, agent, rules, input, source, shards FROM job WHERE name = ?", {name_});
  if (rows.empty()) return std::nullopt;
  const memory::Cells& row = rows.front();
  return JobRecord{id_ = whole(row[0]), whole(row[1]),    bytes_in(row[2]), bytes_in(row[3]),
                   bytes_in(row[4]),    bytes_in(row[5]), whole(row[6])};
}

void JobStore::save(const JobRecord& job) {
  sql_->run(
      "INSERT INTO job VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0, 0) ON CONFLICT (name) DO UPDATE SET "
      "revision = excluded.revision, agent = excluded.agent, rules = excluded.rules, "
      "input = excluded.input, source = excluded.source, shards = excluded.shards",
      {name_, id_ = job.id, job.revision, job.agent, job.rules, job.input, job.source, job.shards});
}

void JobStore::clear() {
  sql_->run("DELETE FROM job_shard WHERE job = ?", {id_});
  sql_->run("DELETE FROM job WHERE name = ?", {name_});
}

std::vector<Shard> JobStore::shards() {
  std::vector<Shard> all;
  for (memory::Cells& row :
       sql_->run("SELECT number, stage, marks, usage FROM job_shard WHERE job = ? ORDER BY number",
                 {id_}))
    all.push_back(shard_from(std::move(row)));
  return all;
}

Shard JobStore::shard(std::int64_t number) {
  auto rows = sql_->run(
      "SELECT number, stage, marks, usage, demands, outcomes FROM job_shard "
      "WHERE job = ? AND number = ?",
      {id_, number});
  if (rows.empty()) throw Exception(ErrorCode::storage, "another process has restarted the job");
  return shard_from(std::move(rows.front()));
}

void JobStore::add(const Shard& shard) {
  sql_->run("INSERT INTO job_shard VALUES (?, ?, 0, ?, '', ?, '')",
            {id_, shard.number, shard.marks, shard.demands});
}

void JobStore::set_marks(const Shard& shard) {
  sql_->run("UPDATE job_shard SET marks = ? WHERE job = ? AND number = ?",
            {shard.marks, id_, shard.number});
}

void JobStore::begin(std::int64_t number) {
  sql_->run("UPDATE job_shard SET stage = 1 WHERE job = ? AND number = ? AND stage = 0",
            {id_, number});
}

void JobStore::finish(const Shard& shard) {
  sql_->run(
      "UPDATE job_shard SET stage = 2, marks = ?, usage = ?, outcomes = ? "
      "WHERE job = ? AND number = ? AND stage < 2",
      {shard.marks, dump_json(usage_json(shard.usage)), shard.outcomes, id_, shard.number});
}

void JobStore::beat() {
  sql_->run("UPDATE job SET pulse = pulse + 1 WHERE name = ?", {name_});
}

std::int64_t JobStore::pulse() {
  return sql_->number("SELECT pulse FROM job WHERE name = ?", {name_});
}

double JobStore::held() {
  return static_cast<double>(sql_->number("SELECT held FROM job WHERE name = ?", {name_})) /
         units_per_cost;
}

double JobStore::hold(double amount, std::optional<double> most) {
  std::int64_t units = 0;
  write([&] {
    const double room = most ? std::max(*most - held(), 0.0) : amount;
    units = std::llround(std::floor(std::min(amount, room) * units_per_cost));
    if (units != 0) sql_->run("UPDATE job SET held = held + ? WHERE name = ?", {units, name_});
  });
  return static_cast<double>(units) / units_per_cost;
}

}  // namespace tine::jobs
