#include "trace/journals.hpp"

#include <atomic>
#include <cctype>
#include <chrono>
#include <fstream>
#include <map>
#include <mutex>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "protocols/digest.hpp"
#include "protocols/json.hpp"
#include "tine/error.hpp"
#include "tine/file.hpp"

namespace tine::trace {
namespace {

namespace fs = std::filesystem;

Exception busy(const std::string& session) {
  return {ErrorCode::session_busy, fmt::format("session {} is running another turn", session)};
}

[[noreturn]] void fail(std::string_view action, const fs::path& path) {
  const std::string cause = std::generic_category().message(errno);
  throw Exception(ErrorCode::storage,
                  fmt::format("cannot {} {}: {}", action, path.string(), cause));
}

class Descriptor {
 public:
  Descriptor(const fs::path& path, int flags)
      : number_(::open(path.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR)) {
    if (number_ < 0) fail("open", path);
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { ::close(number_); }

  int get() const { return number_; }

 private:
  int number_;
};

void write_all(const Descriptor& file, std::string_view bytes, const fs::path& path,
               std::uint64_t& size) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(file.get(), bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail("write", path);
    bytes.remove_prefix(count);
    size += count;
  }
}

void erase_files(const fs::path& trace) {
  std::error_code problem;
  fs::remove_all(files_folder(trace), problem);
  errno = problem.value();
  if (problem) fail("erase", files_folder(trace));
}

class FileJournal final : public Journal {
 public:
  FileJournal(fs::path path, const std::string& session, bool writes)
      : path_(std::move(path)), file_(path_, writes ? O_RDWR | O_CREAT | O_APPEND : O_RDONLY) {
    if (writes && ::flock(file_.get(), LOCK_EX | LOCK_NB) != 0) {
      if (errno == EWOULDBLOCK) throw busy(session);
      fail("lock", path_);
    }
    struct stat status{};
    if (::fstat(file_.get(), &status) != 0) fail("read", path_);
    // It was erased while this process waited to lock it.
    if (writes && status.st_nlink == 0) throw busy(session);
    size_ = status.st_size;
    is_new_ = size_ == 0;
    is_locked_ = writes;
    mode_ = status.st_mode;
  }
  FileJournal(const FileJournal&) = delete;
  FileJournal& operator=(const FileJournal&) = delete;

  /// A refused request leaves no file. With no link left, the path is already another file's.
  ~FileJournal() override {
    struct stat status{};
    if (!is_locked_ || size_ > 0 || ::fstat(file_.get(), &status) != 0 || status.st_nlink == 0)
      return;
    std::error_code ignored;
    fs::remove_all(files_folder(path_), ignored);
    ::unlink(path_.c_str());
  }

  std::string location() const override { return path_; }
  std::uint64_t size() const override { return size_; }

  std::string read(std::uint64_t position, std::size_t bytes) const override {
    std::string text(bytes, '\0');
    const ssize_t count = ::pread(file_.get(), text.data(), bytes, static_cast<off_t>(position));
    if (count < 0) fail("read", path_);
    text.resize(count);
    return text;
  }

  void append(std::string_view bytes) override { write_all(file_, bytes, path_, size_); }

  void truncate(std::uint64_t size) override {
    if (::ftruncate(file_.get(), static_cast<off_t>(size)) != 0) fail("shorten", path_);
    size_ = size;
  }

  void sync() override {
    struct stat status{};
    if (::fdatasync(file_.get()) != 0 || ::fstat(file_.get(), &status) != 0) fail("sync", path_);
    if (status.st_nlink == 0) throw Exception(ErrorCode::storage, "the session has been erased");
    // A new file's name lasts only once its folder is synced too.
    if (is_new_ && ::fsync(Descriptor(path_.parent_path(), O_RDONLY).get()) != 0) {
      fail("sync", path_.parent_path());
    }
    is_new_ = false;
  }

  /// The sticky bit, which means nothing else on a file.
  void set_failed(bool has_failed) noexcept override {
    struct stat status{};
    if (::fchmod(file_.get(), has_failed ? mode_ | S_ISVTX : mode_ & ~S_ISVTX) == 0 &&
        ::fstat(file_.get(), &status) == 0)
      mode_ = status.st_mode;
  }
  bool has_failed() const override { return (mode_ & S_ISVTX) != 0; }

  bool keep_file(const std::string& id, std::string_view bytes) override {
    const fs::path folder = files_folder(path_);
    const std::scoped_lock lock(keeping_);
    if (::access((folder / id).c_str(), F_OK) == 0) return true;
    if (::mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) fail("create", folder);
    const fs::path part = folder / "part";
    const Descriptor written(part, O_WRONLY | O_CREAT | O_TRUNC);
    std::uint64_t size = 0;
    write_all(written, bytes, part, size);
    struct stat status{};
    if (::fdatasync(written.get()) != 0 || ::rename(part.c_str(), (folder / id).c_str()) != 0 ||
        ::fsync(Descriptor(folder, O_RDONLY).get()) != 0 || ::fstat(file_.get(), &status) != 0)
      fail("write", folder / id);
    // The session was erased meanwhile.
    if (status.st_nlink == 0) erase_files(path_);
    return true;
  }

  std::optional<std::string> file(const std::string& id) const override {
    const fs::path path = files_folder(path_) / id;
    if (::access(path.c_str(), F_OK) != 0) return std::nullopt;
    return File::read(path).bytes;
  }

 private:
  fs::path path_;
  Descriptor file_;
  std::uint64_t size_ = 0;
  mode_t mode_ = 0;
  bool is_locked_ = false;
  std::atomic<bool> is_new_ = false;
  std::mutex keeping_;
};

class FileJournals final : public JournalStore, public StrayFinder {
 public:
  explicit FileJournals(const fs::path& folder) : folder_(fs::absolute(folder)) {
    std::error_code problem;
    if (fs::create_directories(folder_, problem)) {
      fs::permissions(folder_, fs::perms::owner_all, problem);
    }
    if (problem) {
      throw Exception(ErrorCode::storage,
                      fmt::format("cannot create {}: {}", folder_.string(), problem.message()));
    }
  }

  std::unique_ptr<Journal> open(const std::string& session, bool /*named*/) override {
    return std::make_unique<FileJournal>(folder_ / file_name(session), session, true);
  }

  std::unique_ptr<const Journal> peek(const std::string& session) override {
    const fs::path path = folder_ / file_name(session);
    try {
      return fs::exists(path) ? std::make_unique<FileJournal>(path, session, false) : nullptr;
    } catch (const Exception&) {
      if (fs::exists(path)) throw;
      return nullptr;  // It was erased in between.
    }
  }

  void erase(const std::string& session) override {
    const fs::path path = folder_ / file_name(session);
    // Before, since only the trace leads to them; and after, since a turn may be adding one.
    erase_files(path);
    if (::unlink(path.c_str()) != 0 && errno != ENOENT) fail("erase", path);
    erase_files(path);
  }

  std::vector<std::string> idle_since(std::int64_t unix_ms) override {
    return sessions_of(std::nullopt, unix_ms);
  }

  std::vector<std::string> strays_of(const std::string& user) override {
    return sessions_of(user, std::numeric_limits<std::int64_t>::max());
  }

 private:
  std::vector<std::string> sessions_of(const std::optional<std::string>& user,
                                       std::int64_t before_ms) const {
    std::vector<std::string> sessions;
    for (const fs::path& path : fs::directory_iterator(folder_)) {
      struct stat status{};
      if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) ||
          status.st_mtime * 1000 >= before_ms) {
        continue;
      }
      std::string start;
      std::getline(std::ifstream(path), start);
      const Json record = parse_json(start).value_or(nullptr);
      if (user && text_member(record, "user") != *user) continue;
      // A copy or a stranger's file is not ours to erase.
      std::string session = text_member(record, "session");
      if (!session.empty() && file_name(session) == path.filename()) {
        sessions.push_back(std::move(session));
      }
    }
    return sessions;
  }

  fs::path folder_;
};

struct MemoryFile {
  std::mutex mutex;  ///< A reader copies the bytes while the writer adds to them.
  std::string bytes;
  std::atomic<bool> locked = false;
  std::map<std::string, std::string> files;
  std::atomic<bool> has_failed = false;
  std::chrono::system_clock::time_point written = std::chrono::system_clock::now();
};

class MemoryJournal final : public Journal {
 public:
  MemoryJournal(std::shared_ptr<MemoryFile> file, const std::string& session)
      : file_(std::move(file)) {
    if (file_->locked.exchange(true)) throw busy(session);
  }
  MemoryJournal(const MemoryJournal&) = delete;
  MemoryJournal& operator=(const MemoryJournal&) = delete;
  ~MemoryJournal() override { file_->locked = false; }

  std::string location() const override { return ""; }
  std::uint64_t size() const override { return file_->bytes.size(); }
  std::string read(std::uint64_t position, std::size_t bytes) const override {
    return file_->bytes.substr(position, bytes);
  }
  void append(std::string_view bytes) override {
    const std::scoped_lock lock(file_->mutex);
    file_->bytes += bytes;
    file_->written = std::chrono::system_clock::now();
  }
  void truncate(std::uint64_t size) override {
    const std::scoped_lock lock(file_->mutex);
    file_->bytes.resize(size);
  }
  void sync() override {}
  void set_failed(bool has_failed) noexcept override { file_->has_failed = has_failed; }
  bool has_failed() const override { return file_->has_failed; }
  bool keep_file(const std::string& id, std::string_view bytes) override {
    const std::scoped_lock lock(file_->mutex);
    file_->files.try_emplace(id, bytes);
    return true;
  }
  std::optional<std::string> file(const std::string& id) const override {
    const std::scoped_lock lock(file_->mutex);
    const auto found = file_->files.find(id);
    return found == file_->files.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  std::shared_ptr<MemoryFile> file_;
};

class MemoryJournals final : public JournalStore {
 public:
  std::unique_ptr<Journal> open(const std::string& session, bool named) override {
    auto file = std::make_shared<MemoryFile>();
    const std::scoped_lock lock(mutex_);
    if (named) {
      file = files_.try_emplace(session, file).first->second;
    } else {
      if (unnamed_.size() >= sweep_at_) {
        std::erase_if(unnamed_, [](const auto& entry) { return entry.second.expired(); });
        sweep_at_ = 2 * (unnamed_.size() + 8);
      }
      unnamed_[session] = file;
    }
    return std::make_unique<MemoryJournal>(std::move(file), session);
  }

  std::unique_ptr<const Journal> peek(const std::string& session) override {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<MemoryFile> file;
    if (const auto found = unnamed_.find(session); found != unnamed_.end())
      file = found->second.lock();
    if (const auto found = files_.find(session); found != files_.end()) file = found->second;
    if (!file) return nullptr;
    const std::scoped_lock file_lock(file->mutex);
    auto copy = std::make_shared<MemoryFile>();
    copy->bytes = file->bytes;
    copy->has_failed = file->has_failed.load();
    return std::make_unique<MemoryJournal>(std::move(copy), session);
  }

  void erase(const std::string& session) override {
    const std::scoped_lock lock(mutex_);
    files_.erase(session);
  }

  std::vector<std::string> idle_since(std::int64_t unix_ms) override {
    std::vector<std::string> sessions;
    const std::scoped_lock lock(mutex_);
    for (const auto& [session, file] : files_) {
      const std::scoped_lock file_lock(file->mutex);
      if (file->written.time_since_epoch() < std::chrono::milliseconds(unix_ms))
        sessions.push_back(session);
    }
    return sessions;
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<MemoryFile>> files_;
  std::map<std::string, std::weak_ptr<MemoryFile>> unnamed_;  ///< Each lasts for its one turn.
  std::size_t sweep_at_ = 0;
};

}  // namespace

std::string file_name(std::string_view session) {
  constexpr std::size_t longest = 200;
  std::string name;
  for (const unsigned char c : session) {
    const bool plain = c < 0x80 && (std::isalnum(c) != 0 || c == '-' || c == '_');
    name += plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  if (name.size() > longest) name = fmt::format("{:.{}}~{:x}", name, longest, digest(session));
  return name + ".jsonl";
}

fs::path files_folder(fs::path trace) {
  return trace.replace_extension(".files");
}

std::unique_ptr<JournalStore> file_journals(const fs::path& folder) {
  return std::make_unique<FileJournals>(folder);
}

std::unique_ptr<const Journal> peek_at_file(const fs::path& file) {
  return std::make_unique<FileJournal>(file, "", false);
}

std::unique_ptr<JournalStore> memory_journals() {
  return std::make_unique<MemoryJournals>();
}

}  // namespace tine::trace
