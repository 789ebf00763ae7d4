// The traces in PostgreSQL, and the tables that a job has there as in its folder.

#include <fmt/format.h>

#include "actors/jobs/job_store.hpp"
#include "actors/jobs/row_line.hpp"
#include "memory/sql_rows.hpp"
#include "postgres/journals.hpp"
#include "protocols/findings.hpp"
#include "protocols/json.hpp"
#include "server/trace_source.hpp"

namespace tine::server {
namespace {

constexpr std::string_view curator_folder = "curator/";

std::int64_t number_of(const memory::Cell& cell) {
  return memory::number_in(cell).value_or(0);
}

class StoredTraces final : public TraceSource {
 public:
  StoredTraces(Storage storage, Traces which) : storage_(std::move(storage)), which_(which) {}

  TraceListing list() const override {
    TraceListing listing;
    storage_.database->read([&](Transaction& rows) {
      memory::Sql& sql = *memory::sql_of(rows);
      listing = {which_ == Traces::all ? select(sql, "true", {})
                                       : select(sql, "position('job-'::bytea IN name) = 1", {})};
      if (which_ == Traces::all) listing.groups["curator"] = {"curator"};
      for (const memory::Cells& job : sql.run("SELECT id, name FROM job", {})) {
        listing.groups[group_of(number_of(job[0]))] = {
            .kind = "job",
            .name = memory::bytes_in(job[1]),
            .tally = JobTally::read(sql, number_of(job[0]))};
      }
    });
    return listing;
  }

  std::optional<ListedTrace> find(const std::string& id) const override {
    std::vector<ListedTrace> found;
    storage_.database->read([&](Transaction& rows) {
      found = select(*memory::sql_of(rows), "name = ? OR name = ?",
                     {id, id.starts_with(curator_folder) ? id.substr(curator_folder.size()) : id});
    });
    const auto trace = std::ranges::find(found, id, &ListedTrace::id);
    return trace == found.end() ? std::nullopt : std::optional(*trace);
  }

 private:
  static std::string group_of(std::int64_t job) { return fmt::format("job-{:x}", job); }

  std::vector<ListedTrace> select(memory::Sql& sql, std::string_view condition,
                                  const memory::Cells& arguments) const {
    std::set<std::string> jobs;
    for (const memory::Cells& job : sql.run("SELECT id FROM job", {}))
      jobs.insert(group_of(number_of(job[0])));
    std::vector<ListedTrace> traces;
    for (const memory::Cells& row : sql.run(
             fmt::format(
                 "SELECT name, kind = '{}', size, (extract(epoch FROM written) * 1000)::bigint, "
                 "held AND "
                 "lease_until >= now(), EXISTS (SELECT FROM sessions WHERE name = journals.name) "
                 "FROM journals WHERE size > 0 AND ({})",
                 postgres::curator_traces, condition),
             arguments)) {
      const std::string name = memory::bytes_in(row[0]);
      const bool is_curators = number_of(row[1]) != 0;
      const std::string job = name.substr(0, name.find('-', 4));
      // A user may give a session any name, but a job's have no row.
      const bool is_jobs = !is_curators && number_of(row[5]) == 0 && jobs.contains(job);
      if (which_ == Traces::of_jobs && !is_jobs) continue;
      traces.push_back({.id = is_curators ? std::string(curator_folder) + name : name,
                        .group = is_curators ? "curator"
                                 : is_jobs   ? job
                                             : "",
                        .stamp = fmt::format("{}-{}", number_of(row[2]), number_of(row[4])),
                        .written_ms = number_of(row[3]),
                        .is_held = number_of(row[4]) != 0,
                        .open = [journals = is_curators ? storage_.curator_traces : storage_.traces,
                                 name] { return journals->peek(name); }});
    }
    return traces;
  }

  Storage storage_;
  Traces which_;
};

}  // namespace

JobTally JobTally::read(memory::Sql& sql, std::int64_t job) {
  JobTally tally;
  for (const memory::Cells& shard :
       sql.run("SELECT number, stage, marks, usage FROM job_shard WHERE job = ?", {job})) {
    const std::string marks = memory::bytes_in(shard[2]);
    const std::int64_t rows = std::ssize(marks) - std::ranges::count(marks, jobs::mark::dropped);
    tally.rows += rows;
    if (static_cast<jobs::Shard::Stage>(number_of(shard[1])) != jobs::Shard::Stage::finished)
      continue;
    tally.finished += rows - std::ranges::count(marks, jobs::mark::open);
    tally.failed += std::ranges::count(marks, jobs::mark::failed);
    tally.usage += jobs::usage_from(parse_json(memory::bytes_in(shard[3])).value_or(nullptr));
    tally.sessions.insert(fmt::format("job-{:x}-{}", job, number_of(shard[0])));
  }
  return tally;
}

std::unique_ptr<TraceSource> traces_stored_in(Storage storage, Traces which) {
  return std::make_unique<StoredTraces>(std::move(storage), which);
}

}  // namespace tine::server
