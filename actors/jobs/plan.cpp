#include "actors/jobs/plan.hpp"

#include <fstream>

#include <fmt/format.h>

#include "actors/jobs/intake.hpp"
#include "actors/jobs/recording.hpp"
#include "postgres/database.hpp"
#include "protocols/digest.hpp"
#include "protocols/json.hpp"

namespace tine::jobs {
namespace {

using Earlier = JobOptions::Earlier;

/// Large, to share a trace's start among many rows; but many, so that processes can share a job.
std::size_t rows_per_shard(std::size_t rows) {
  return std::clamp<std::size_t>(rows / 128, 8, 256);
}

std::string named(std::string_view text) {
  return fmt::format("{:016x}", digest(text));
}

/// All that decides what a row's result means. Limits, and the tool that they add, do not.
std::string agent_of(const Site& site) {
  Blueprint blueprint = site.rulebook().blueprint();
  std::erase_if(blueprint.prefix.tools,
                [](const ToolSchema& tool) { return tool.name == fetch_tool; });
  std::string text = trace::encode(blueprint.prefix) +
                     blueprint.policy.executor_model.value_or(blueprint.model).model;
  for (const Section& section : site.application.sections) text += section.text;
  return named(text);
}

class Planner {
 public:
  Planner(const Site& site, JobStore& store, const Rows& rows, const JobOptions& options)
      : site_(site), store_(store), rows_(rows), options_(options) {}

  /// False if another process has changed the job meanwhile.
  bool attempt() {
    const std::optional<JobRecord> stored = store_.load();
    before_ = options_.earlier == Earlier::restart ? std::nullopt : stored;
    require_free_output(stored.has_value());
    describe();
    if (before_) require_choice();
    const bool is_changed = !before_ || has_new_agent() || has_new_input();
    if (!is_changed && job_.rules == before_->rules && job_.source == before_->source &&
        !options_.retry_failed)
      return true;
    shards_ = stored ? store_.shards() : std::vector<Shard>();
    if (!lock_open_shards()) {
      if (!is_changed) return true;
      throw Exception(ErrorCode::session_busy,
                      "other processes are running this job; stop them before you change it");
    }
    std::vector<std::string> old_traces;
    for (const Shard& shard : shards_) {
      if (!before_ && shard.stage != Shard::Stage::waiting)
        old_traces.push_back(store_.session_of(shard.number));
    }
    bool is_current = false;
    store_.write([&] {
      const auto now = store_.load();
      is_current = now.has_value() == stored.has_value() &&
                   (!now || (now->id == stored->id && now->revision == stored->revision));
      if (is_current) rewrite();
    });
    open_.clear();
    for (const std::string& session : old_traces) {
      if (is_current) store_.traces().erase(session);
    }
    return is_current;
  }

 private:
  bool has_new_agent() const { return job_.agent != before_->agent; }
  bool has_new_input() const { return job_.input != before_->input; }

  void require_free_output(bool has_run) const {
    std::error_code error;
    if (options_.earlier == Earlier::restart || !std::filesystem::exists(options_.out, error) ||
        std::filesystem::is_empty(options_.out, error))
      return;
    std::string start(12, '\0');
    start.resize(std::ifstream(options_.out).read(start.data(), std::ssize(start)).gcount());
    // Another process may just have emptied it.
    if (has_run &&
        (start.empty() || start.starts_with(R"({"key":")") || start.starts_with("key,status,")))
      return;
    throw Exception(ErrorCode::bad_input,
                    fmt::format("{} exists, and is no output of this job; choose another file, or "
                                "restart to overwrite it",
                                options_.out.string()));
  }

  void describe() {
    job_ = before_.value_or(JobRecord{postgres::random_token()});
    job_.agent = agent_of(site_);
    job_.rules = named(site_.editions.of_today().preamble.settings);
    const std::string source =
        rows_.version.empty() || !options_.attach.empty()
            ? ""
            : named(dump_json(
                  {rows_.version, options_.key, options_.skip_bad_rows,
                   site_.application.demand_schema,
                   options_.skip_bad_rows ? site_.rulebook().limits().request_bytes : 0}));
    if (!source.empty() && std::exchange(job_.source, source) == source) return;
    job_.source = source;
    if (!intake_) intake_.emplace(site_, rows_, options_);
    job_.input = intake_->digest();
  }

  void require_choice() const {
    if (options_.earlier == Earlier::keep || (!has_new_agent() && !has_new_input())) return;
    const std::string_view of_agent = has_new_agent() ? "the agent's prompt, tools or model" : "";
    const std::string_view of_rows = has_new_input() ? "the rows or their keys" : "";
    throw Exception(
        ErrorCode::bad_input,
        fmt::format("{}{}{} have changed since this job began; choose whether to keep "
                    "what is done or to restart",
                    of_agent, has_new_agent() && has_new_input() ? ", and " : "", of_rows));
  }

  bool lock_open_shards() {
    for (const Shard& shard : shards_) {
      if (shard.stage != Shard::Stage::begun) continue;
      const std::string session = store_.session_of(shard.number);
      auto recording =
          before_ ? Recording::lock(site_, store_.traces(), session, site_.editions.of_today())
                  : std::nullopt;
      if (recording) {
        open_.emplace(shard.number, std::move(*recording));
      } else if (before_ || !is_free(session)) {
        return false;
      }
    }
    return true;
  }

  /// Without reading it, so that a restart gets past a damaged trace.
  bool is_free(const std::string& session) const try {
    store_.traces().open(session, true);
    return true;
  } catch (const Exception& refusal) {
    return refusal.error().code != ErrorCode::session_busy;
  }

  void rewrite() {
    next_ = {.number = job_.shards};
    std::size_t rows = intake_ ? intake_->size() : 0;
    for (const Shard& shard : shards_) rows += intake_ ? 0 : shard.marks.size();
    shard_rows_ = rows_per_shard(rows);
    if (!before_) store_.clear();
    store_.save(job_);
    const bool takes_input = !before_ || has_new_input();
    if (takes_input) intake_->forget_claims();
    for (const Shard& shard : shards_) {
      if (before_) sort_out(shard);
    }
    if (takes_input) intake_->each_unclaimed([this](std::string_view line) { queue(line); });
    end_shard();
    JobRecord job = job_;
    job.shards = next_.number;
    ++job.revision;
    store_.save(job);
  }

  void sort_out(const Shard& summary) {
    bool is_touched = has_new_input();
    for (int row = 0; row < std::ssize(summary.marks); ++row)
      is_touched = is_touched || runs_anew(summary, row);
    if (!is_touched) return;
    Shard shard = store_.shard(summary.number);
    for (int row = 0; const std::string_view line : lines_of(shard.demands)) {
      const bool stays =
          shard.marks[row] != mark::dropped && (!has_new_input() || intake_->claim(line));
      const bool moves = stays && runs_anew(shard, row);
      if (moves) queue(line);
      if (moves || !stays) shard.marks[row] = mark::dropped;
      ++row;
    }
    store_.set_marks(shard);
  }

  /// An open shard keeps the rules that it began with, so what it has not done moves out.
  bool runs_anew(const Shard& shard, int row) const {
    if (shard.marks[row] == mark::dropped) return false;
    const auto open = open_.find(shard.number);
    if (open == open_.end()) return options_.retry_failed && shard.marks[row] == mark::failed;
    const Recording& recording = open->second;
    if (const auto done = recording.findings.find(row); done != recording.findings.end())
      return options_.retry_failed && done->second.error;
    if (recording.written.contains(row)) return false;
    return has_new_agent() || (job_.rules != before_->rules && !recording.started.contains(row));
  }

  void queue(std::string_view line) {
    next_.demands.append(line) += '\n';
    next_.marks += mark::open;
    // A shard's trace and turn hold its demands several times.
    constexpr std::size_t most_bytes = std::size_t{256} * 1024;
    // Its files are all in memory when it starts.
    constexpr std::int64_t most_file_bytes = std::int64_t{8} << 20;
    for (const FileRef& file : files_in(line)) file_bytes_ += file.bytes;
    if (next_.marks.size() == shard_rows_ || next_.demands.size() > most_bytes ||
        file_bytes_ > most_file_bytes)
      end_shard();
  }

  void end_shard() {
    if (next_.marks.empty()) return;
    store_.add(next_);
    next_ = {.number = next_.number + 1};
    file_bytes_ = 0;
  }

  const Site& site_;
  JobStore& store_;
  const Rows& rows_;
  const JobOptions& options_;
  std::optional<Intake> intake_;
  std::optional<JobRecord> before_;  ///< Empty if it starts from nothing.
  JobRecord job_;
  std::vector<Shard> shards_;
  std::map<std::int64_t, Recording> open_;
  Shard next_;
  std::size_t shard_rows_ = 0;
  std::int64_t file_bytes_ = 0;
};

}  // namespace

void plan(const Site& site, JobStore& store, const Rows& rows, const JobOptions& options) {
  Planner planner(site, store, rows, options);
  for (bool is_planned = false; !is_planned;) is_planned = planner.attempt();
}

}  // namespace tine::jobs
