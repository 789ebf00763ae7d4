#include "memory/sqlite.hpp"
#include "tine/sqlite.hpp"

namespace tine {

struct SqliteFile::Connection {
  Connection(const std::filesystem::path& file, std::chrono::milliseconds lock_wait)
      : database(file, lock_wait) {}

  memory::Database database;
};

SqliteFile::SqliteFile(const std::filesystem::path& file, std::chrono::milliseconds lock_wait)
    : connection_(std::make_unique<Connection>(file, lock_wait)) {}

SqliteFile::~SqliteFile() = default;

void SqliteFile::enable_wal() {
  connection_->database.enable_wal();
}

void SqliteFile::execute(const std::string& sql) {
  connection_->database.execute(sql);
}

void SqliteFile::run(std::string_view sql, const Cells& arguments,
                     const std::function<void(Cells)>& use) {
  memory::Database::Query query = connection_->database.query(sql);
  query.bind_all(arguments);
  while (query.step()) {
    if (use) use(query.row());
  }
}

}  // namespace tine
