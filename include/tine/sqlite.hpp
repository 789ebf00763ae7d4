#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace tine {

/// A connection to an application's own SQLite file, for one thread at a time. Failures throw
/// `storage`, name the file and say what to do. Closing it undoes what was not committed.
class SqliteFile {
 public:
  /// Each is null, a whole number, or else text.
  using Cells = std::vector<std::variant<std::monostate, std::int64_t, std::string>>;

  /// Creates the file if it is missing. A statement waits that long for another connection's lock.
  SqliteFile(const std::filesystem::path& file, std::chrono::milliseconds lock_wait);
  SqliteFile(const SqliteFile&) = delete;
  SqliteFile& operator=(const SqliteFile&) = delete;
  ~SqliteFile();

  /// Lets readers go on beside a writer. Unlike the pragma, it is safe among several processes.
  void enable_wal();

  /// Runs any number of statements.
  void execute(const std::string& sql);

  /// Runs one, which is prepared once and kept. Each ? in it takes the next argument. `use` gets
  /// the rows one by one, and may run any other statement.
  void run(std::string_view sql, const Cells& arguments = {},
           const std::function<void(Cells row)>& use = {});

 private:
  struct Connection;
  std::unique_ptr<Connection> connection_;
};

}  // namespace tine
