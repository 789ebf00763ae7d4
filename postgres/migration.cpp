#include "postgres/migration.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include "memory/sqlite.hpp"
#include "memory/sqlite_store.hpp"
#include "postgres/journals.hpp"
#include "tine/file.hpp"
#include "tine/store.hpp"
#include "trace/journals.hpp"

namespace tine::postgres {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::seconds folder_wait{1};
constexpr std::size_t chunk_bytes = std::size_t{256} * 1024;
constexpr std::array stored_tables{"sessions", "messages", "entries", "notes", "users"};

/// With "*", both databases must have the table's columns in the same order.
std::int64_t copy_table(memory::Database& from, Connection& to, std::string_view table,
                        std::string_view columns = "*", std::string_view order = "1") {
  std::int64_t count = 0;
  for (auto rows = from.query(fmt::format("SELECT {} FROM {} ORDER BY {}", columns, table, order));
       rows.step(); ++count) {
    const Cells row = rows.row();
    to.run(fmt::format("INSERT INTO {} {} VALUES ({})", table,
                       columns == "*" ? "" : fmt::format("({})", columns),
                       fmt::join(std::vector(row.size(), '?'), ", ")),
           row);
  }
  return count;
}

void copy_rows(memory::Database& from, Connection& to, Migration& done) {
  for (const char* table : stored_tables) done.counts[table] = copy_table(from, to, table);
  done.counts["served_turns"] =
      copy_table(from, to, "turn",
                 "id, owner, session, fingerprint, at_s, done, chat, cancelled, waits", "rowid");
  // Tombstones count on no id being used twice, not even an erased one.
  for (const Cells& sequence : from.run("SELECT name, seq FROM sqlite_sequence WHERE seq > 0", {}))
    to.run("SELECT setval(pg_get_serial_sequence(?, 'id'), ?)", sequence);
}

std::int64_t copy_traces(const fs::path& folder, Connection& to, std::string_view kind,
                         std::set<fs::path>& left_out) {
  if (!fs::is_directory(folder)) return 0;
  for (const fs::directory_entry& file : fs::directory_iterator(fs::absolute(folder))) {
    if (file.is_regular_file() && file.file_size() > 0) left_out.insert(file);
  }
  const std::unique_ptr<JournalStore> files = trace::file_journals(folder);
  const std::vector<std::string> sessions = files->idle_since(std::numeric_limits<UnixMs>::max());
  for (const std::string& session : sessions) {
    const std::unique_ptr<Journal> file = files->open(session, true);
    left_out.erase(file->location());
    struct stat status{};
    ::stat(file->location().c_str(), &status);
    const auto size = static_cast<std::int64_t>(file->size());
    const std::int64_t id = to.number(
        "INSERT INTO journals (kind, name, size, written) VALUES (?, ?, ?, to_timestamp(?))"
        " RETURNING id",
        {std::string(kind), session, size, status.st_mtime});
    for (std::int64_t at = 0; at < size; at += chunk_bytes)
      to.run("INSERT INTO chunks VALUES (?, ?, ?)", {id, at, file->read(at, chunk_bytes)});
    std::error_code none;
    for (const fs::path& kept : fs::directory_iterator(trace::files_folder(file->location()), none))
      to.run("INSERT INTO files VALUES (?, ?, ?)",
             {id, kept.filename().string(), File::read(kept).bytes});
  }
  return std::ssize(sessions);
}

/// Fails if another process has it open, and keeps others out for as long as the result lives.
std::unique_ptr<memory::Database> open_alone(const fs::path& file) {
  if (!fs::is_regular_file(file)) return nullptr;
  memory::sqlite_store(file, folder_wait);  // Brings it to this version.
  auto database = std::make_unique<memory::Database>(file, folder_wait);
  database->execute("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT");

  return database;
}

void require_empty(Connection& to) {
  if (to.number("SELECT EXISTS (TABLE sessions) OR EXISTS (TABLE users) OR EXISTS (TABLE entries)"
                " OR EXISTS (TABLE journals) OR EXISTS (TABLE turn)") != 0) {
    throw Exception(ErrorCode::bad_input,
                    "the PostgreSQL database already holds Tine's data; name an empty one");
  }
}

}  // namespace

Migration migrate(const fs::path& folder, Database& database) {
  const auto rows = open_alone(folder / "tine.db");

  if (!rows && !fs::is_directory(folder / "traces"))
    throw Exception(ErrorCode::bad_input, "there is nothing to move in " + folder.string());
  Migration done{.counts = {{"served_turns", 0}}};
  database.write_alone([&](Connection& to) {
    to.execute("SET LOCAL idle_in_transaction_session_timeout = 0");
    require_empty(to);
    if (rows) copy_rows(*rows, to, done);
    done.counts["traces"] = copy_traces(folder / "traces", to, session_traces, done.left_out);
    done.counts["curator_traces"] =
        copy_traces(folder / "traces/curator", to, curator_traces, done.left_out);
  });
  return done;
}

}  // namespace tine::postgres
