#include "postgres/migration.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include "memory/sqlite.hpp"
#include "memory/sqlite_store.hpp"
#include "postgres/journals.hpp"
#include "trace/journals.hpp"

namespace tine::postgres {
namespace {

namespace fs = std::filesystem;
using Counts = std::map<std::string, std::int64_t>;

constexpr std::chrono::seconds folder_wait{5};
constexpr std::size_t chunk_bytes = std::size_t{256} * 1024;
constexpr std::array stored_tables{"sessions", "messages", "entries", "notes", "users"};

/// Both databases have a table's columns in the same order.
std::int64_t copy_table(memory::Database& from, Connection& to, std::string_view table,
                        std::string_view order = "1") {
  std::int64_t count = 0;
  for (auto rows = from.query(fmt::format("SELECT * FROM {} ORDER BY {}", table, order));
       rows.step(); ++count) {
    const Cells row = rows.row();
    to.run(fmt::format("INSERT INTO {} VALUES ({})", table,
                       fmt::join(std::vector(row.size(), '?'), ", ")),
           row);
  }
  return count;
}

void copy_rows(memory::Database& from, Connection& to, Counts& counts) {
  for (const char* table : stored_tables) counts[table] = copy_table(from, to, table);
  // Tombstones count on no id being used twice, not even an erased one.
  for (const Cells& sequence : from.run("SELECT name, seq FROM sqlite_sequence WHERE seq > 0", {}))
    to.run("SELECT setval(pg_get_serial_sequence(?, 'id'), ?)", sequence);
}

std::int64_t copy_traces(const fs::path& folder, Connection& to, std::string_view kind) {
  if (!fs::is_directory(folder)) return 0;
  const std::unique_ptr<JournalStore> files = trace::file_journals(folder);
  const std::vector<std::string> sessions = files->idle_since(std::numeric_limits<UnixMs>::max());
  for (const std::string& session : sessions) {
    const std::unique_ptr<Journal> file = files->open(session, true);
    struct stat status{};
    ::stat(file->location().c_str(), &status);
    const auto size = static_cast<std::int64_t>(file->size());
    const std::int64_t id = to.number(
        "INSERT INTO journals (kind, name, size, written) VALUES (?, ?, ?, to_timestamp(?))"
        " RETURNING id",
        {std::string(kind), session, size, status.st_mtime});
    for (std::int64_t at = 0; at < size; at += chunk_bytes)
      to.run("INSERT INTO chunks VALUES (?, ?, ?)", {id, at, file->read(at, chunk_bytes)});
  }
  return std::ssize(sessions);
}

/// Empty ones hold nothing, and a copy under another name belongs to no session.
std::int64_t files_in(const fs::path& folder) {
  std::error_code no_folder;
  return std::ranges::count_if(fs::directory_iterator(folder, no_folder), [](const auto& file) {
    return file.is_regular_file() && file.file_size() > 0;
  });
}

void require_empty(Connection& to) {
  if (to.number("SELECT EXISTS (TABLE sessions) OR EXISTS (TABLE users) OR EXISTS (TABLE entries)"
                " OR EXISTS (TABLE journals) OR EXISTS (TABLE turn)") != 0) {
    throw Exception(ErrorCode::bad_input,
                    "the PostgreSQL database already holds Tine's data; name an empty one");
  }
}

}  // namespace

Counts migrate(const fs::path& folder, Database& database) {
  const fs::path file = folder / "tine.db";
  if (!fs::is_regular_file(file))
    throw Exception(ErrorCode::bad_input, "there is no database to move: " + file.string());
  Counts counts;
  // This checks the version, and keeps new turns from starting in the folder meanwhile.
  memory::sqlite_store(file, folder_wait)->write([&](Transaction&) {
    database.write_alone([&](Connection& to) {
      to.execute("SET LOCAL idle_in_transaction_session_timeout = 0");
      require_empty(to);
      memory::Database rows(file, folder_wait);
      copy_rows(rows, to, counts);
      counts["traces"] = copy_traces(folder / "traces", to, session_traces);
      counts["curator_traces"] = copy_traces(folder / "traces/curator", to, curator_traces);
      counts["other_files"] = files_in(folder / "traces") + files_in(folder / "traces/curator") -
                              counts["traces"] - counts["curator_traces"];
      counts["served_turns"] = 0;
      if (!fs::is_regular_file(folder / "serve.db")) return;
      memory::Database ledger(folder / "serve.db", folder_wait);
      if (ledger.number("PRAGMA user_version") != 1) ledger.refuse("has another version than 1");
      counts["served_turns"] = copy_table(ledger, to, "turn", "rowid");
    });
  });
  return counts;
}

}  // namespace tine::postgres
