// The traces in a data folder, a job's folder or any other.

#include <climits>
#include <fstream>
#include <sstream>

#include <fmt/format.h>
#include <sys/stat.h>

#include "memory/sqlite.hpp"
#include "net/url.hpp"
#include "server/trace_source.hpp"
#include "trace/journals.hpp"

namespace tine::server {
namespace {

namespace fs = std::filesystem;

/// Enough for a folder that holds a data folder that holds load runs.
constexpr int deepest_folder = 4;

/// Asks the kernel's list, since trying a lock would refuse a turn that starts just then.
class WriteLocks {
 public:
  WriteLocks() {
    std::ifstream list("/proc/locks");
    for (std::string line; std::getline(list, line);) {
      std::string number, kind, mode, access, process, file;
      std::istringstream(line) >> number >> kind >> mode >> access >> process >> file;
      // An overlay file system lists another device than its files show, so only the inode counts.
      if (kind == "FLOCK" && access == "WRITE") inodes_.insert(file.substr(file.rfind(':') + 1));
    }
  }

  bool holds(const fs::path& path) const {
    struct stat status{};
    return ::stat(path.c_str(), &status) == 0 && holds(status);
  }
  bool holds(const struct stat& file) const {
    return inodes_.contains(std::to_string(file.st_ino));
  }

 private:
  std::set<std::string> inodes_;
};

std::optional<JobTally> tally_in(const fs::path& folder) try {
  memory::Database database(memory::Database::ReadOnly{}, fs::absolute(folder / "job.db"));
  return JobTally::read(database, database.number("SELECT id FROM job"));
} catch (const Exception&) {
  return std::nullopt;  // Its traces still say what they hold.
}

/// Where a job is that is kept beside its output. Empty if this is no note, or the job has gone.
fs::path job_noted_in(const fs::path& note) {
  std::error_code ignored;
  if (note.extension() != ".place" || !fs::is_regular_file(note, ignored)) return {};
  std::string text(PATH_MAX, '\0');
  std::ifstream(note).read(text.data(), PATH_MAX);
  const fs::path job = text.substr(0, text.find('\0'));
  return job.is_absolute() && fs::exists(job / "job.db", ignored) ? job : fs::path();
}

class FolderTraces final : public TraceSource {
 public:
  FolderTraces(const fs::path& place, Traces which)
      : root_(fs::absolute(place).lexically_normal()), which_(which) {
    if (!root_.has_filename()) root_ = root_.parent_path();
    if (!fs::is_regular_file(root_)) return;
    only_ = root_.filename();
    root_ = root_.parent_path();
  }

  TraceListing list() const override {
    TraceListing listing;
    const WriteLocks locks;
    if (only_.empty()) {
      std::vector<fs::path> notes;
      add_folder(which_ == Traces::of_jobs ? "jobs" : ".", 0, locks, listing, notes);
      add_noted_jobs(notes, locks, listing);
    } else if (auto trace = file_at(only_, locks)) {
      listing.traces.push_back(std::move(*trace));
    }
    return listing;
  }

  std::optional<ListedTrace> find(const std::string& id) const override {
    const WriteLocks locks;
    if (!only_.empty()) return id == only_ ? file_at(only_, locks) : std::nullopt;
    if (auto trace = is_within(id) ? file_at(id, locks) : std::nullopt) {
      trace->group = group_of(fs::path(id).parent_path()).first;
      return trace;
    }
    if (which_ == Traces::of_jobs) return std::nullopt;
    return file_at("traces" / fs::path(trace::file_name(id)), locks);
  }

 private:
  /// In an id, a job's note stands for that job's folder.
  fs::path path_of(const fs::path& id) const {
    fs::path path = root_;
    for (const fs::path& part : id) {
      if (part == ".") continue;
      if (fs::path job = job_noted_in(path /= part); !job.empty()) path = std::move(job);
    }
    return path;
  }

  /// Like the list, it follows no link to a folder.
  bool is_within(const fs::path& id) const {
    if (id.is_absolute() || id.extension() != ".jsonl" ||
        id.native().find('\0') != std::string::npos ||
        (which_ == Traces::of_jobs && *id.begin() != "jobs"))
      return false;
    fs::path folder;
    std::error_code ignored;
    return std::ranges::none_of(id.parent_path(), [&](const fs::path& part) {
      return part == ".." || fs::is_symlink(path_of(folder /= part), ignored);
    });
  }

  std::optional<ListedTrace> file_at(const fs::path& id, const WriteLocks& locks) const {
    const fs::path path = path_of(id);
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
      return std::nullopt;
    const bool is_held = locks.holds(status);
    return ListedTrace{
        .id = id,
        .stamp = fmt::format("{}-{}-{}-{}", status.st_size, status.st_mtim.tv_sec,
                             status.st_mtim.tv_nsec, is_held),
        .written_ms = (status.st_mtim.tv_sec * 1000) + (status.st_mtim.tv_nsec / 1'000'000),
        .is_held = is_held,
        .open = [path] { return fs::exists(path) ? trace::peek_at_file(path) : nullptr; }};
  }

  /// Its id and the group; the id is empty if its traces stand alone.
  std::pair<std::string, TraceGroup> group_of(const fs::path& folder) const {
    const fs::path path = path_of(folder);
    if (std::error_code ignored; fs::exists(path / "job.db", ignored)) {
      const std::string name =
          path.extension() == ".job" ? path.stem().string() : net::percent_decoded(path.filename());
      return {folder.empty() ? "." : folder, {"job", name}};
    }
    const std::string above = folder.parent_path().filename();
    if (folder.filename() == "traces" && above.starts_with("load-"))
      return {folder, {"load", above}};
    if (folder.filename() == "curator") return {folder, {"curator"}};
    return {};
  }

  /// Those that are not listed already.
  void add_noted_jobs(const std::vector<fs::path>& notes, const WriteLocks& locks,
                      TraceListing& listing) const {
    std::error_code ignored;
    std::set<fs::path> listed;
    for (const auto& [id, group] : listing.groups)
      listed.insert(fs::canonical(path_of(id), ignored));
    std::vector<fs::path> further_notes;
    for (const fs::path& note : notes) {
      if (listed.insert(fs::canonical(path_of(note), ignored)).second)
        add_folder(note, deepest_folder, locks, listing, further_notes);
    }
  }

  void add_folder(const fs::path& folder, int depth, const WriteLocks& locks, TraceListing& listing,
                  std::vector<fs::path>& notes) const {
    const fs::path path = path_of(folder);
    auto [group_id, group] = group_of(folder);
    std::error_code ignored;
    for (fs::directory_iterator entry(path, ignored); entry != fs::directory_iterator();
         entry.increment(ignored)) {
      const fs::path id = (folder / entry->path().filename()).lexically_normal();
      if (entry->is_directory(ignored)) {
        if (depth < deepest_folder && !entry->is_symlink(ignored) && id.extension() != ".files" &&
            id.filename() != ".git" && id.filename() != "node_modules")
          add_folder(id, depth + 1, locks, listing, notes);
      } else if (!job_noted_in(entry->path()).empty()) {
        notes.push_back(id);
      } else if (auto trace = id.extension() == ".jsonl" ? file_at(id, locks) : std::nullopt) {
        trace->group = group_id;
        listing.traces.push_back(std::move(*trace));
      }
    }
    if (group.kind == "job") {
      group.is_held = locks.holds(path);
      group.tally = tally_in(path);
    }
    if (!group_id.empty()) listing.groups[group_id] = std::move(group);
  }

  fs::path root_;
  fs::path only_;  ///< The one file that it shows.
  Traces which_;
};

}  // namespace

std::unique_ptr<TraceSource> traces_in(const fs::path& place, Traces which) {
  return std::make_unique<FolderTraces>(place, which);
}

}  // namespace tine::server
