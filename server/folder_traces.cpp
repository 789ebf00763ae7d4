// The traces in a data folder, a job's folder or any other.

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

class FolderTraces final : public TraceSource {
 public:
  FolderTraces(const fs::path& place, Traces which)
      : root_(fs::absolute(place).lexically_normal()), which_(which) {
    if (!root_.has_filename()) root_ = root_.parent_path();
    if (!fs::is_regular_file(root_)) return;
    only_ = root_.filename();
    root_ = root_.parent_path();
  }

  Shelf list() const override {
    Shelf shelf;
    const WriteLocks locks;
    if (only_.empty()) {
      add_folder(which_ == Traces::of_jobs ? "jobs" : ".", 0, locks, shelf);
    } else if (auto trace = file_at(only_, locks)) {
      shelf.traces.push_back(std::move(*trace));
    }
    return shelf;
  }

  std::optional<ShelvedTrace> find(const std::string& id) const override {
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
  /// Like the list, it follows no link to a folder.
  bool is_within(const fs::path& id) const {
    if (id.is_absolute() || id.extension() != ".jsonl" ||
        id.native().find('\0') != std::string::npos ||
        (which_ == Traces::of_jobs && *id.begin() != "jobs"))
      return false;
    fs::path folder = root_;
    std::error_code ignored;
    return std::ranges::none_of(id.parent_path(), [&](const fs::path& part) {
      return part == ".." || fs::is_symlink(folder /= part, ignored);
    });
  }

  std::optional<ShelvedTrace> file_at(const fs::path& id, const WriteLocks& locks) const {
    const fs::path path = root_ / id;
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
      return std::nullopt;
    const bool is_held = locks.holds(status);
    return ShelvedTrace{
        .id = id,
        .stamp = fmt::format("{}-{}-{}-{}", status.st_size, status.st_mtim.tv_sec,
                             status.st_mtim.tv_nsec, is_held),
        .written_ms = (status.st_mtim.tv_sec * 1000) + (status.st_mtim.tv_nsec / 1'000'000),
        .is_held = is_held,
        .open = [path] { return fs::exists(path) ? trace::peek_at_file(path) : nullptr; }};
  }

  /// Its id and the group; the id is empty if its traces stand alone.
  std::pair<std::string, TraceGroup> group_of(const fs::path& folder) const {
    const fs::path path = folder.empty() || folder == "." ? root_ : root_ / folder;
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

  void add_folder(const fs::path& folder, int depth, const WriteLocks& locks, Shelf& shelf) const {
    auto [group_id, group] = group_of(folder);
    std::error_code ignored;
    for (fs::directory_iterator entry(root_ / folder, ignored); entry != fs::directory_iterator();
         entry.increment(ignored)) {
      const fs::path id = (folder / entry->path().filename()).lexically_normal();
      if (entry->is_directory(ignored)) {
        if (depth < deepest_folder && !entry->is_symlink(ignored) && id.extension() != ".files" &&
            id.filename() != ".git" && id.filename() != "node_modules")
          add_folder(id, depth + 1, locks, shelf);
      } else if (auto trace = id.extension() == ".jsonl" ? file_at(id, locks) : std::nullopt) {
        trace->group = group_id;
        shelf.traces.push_back(std::move(*trace));
      }
    }
    if (group.kind == "job") {
      group.is_held = locks.holds(root_ / folder);
      group.tally = tally_in(root_ / folder);
    }
    if (!group_id.empty()) shelf.groups[group_id] = std::move(group);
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
