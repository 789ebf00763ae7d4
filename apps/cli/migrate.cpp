#include <fmt/format.h>

#include "apps/cli/commands.hpp"
#include "apps/cli/console.hpp"
#include "apps/cli/setup.hpp"
#include "postgres/migration.hpp"

namespace tine::cli {
namespace {

int migrate(const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  if (settings.store.empty())
    throw Exception(ErrorCode::bad_input, "name the database to move into: --store URL");
  postgres::Database database(settings.store, settings.cluster);
  auto [counts, left_out] = postgres::migrate(data_folder(settings), database);
  for (const std::filesystem::path& file : left_out)
    print_notice(fmt::format("left out {}, which is no session's own trace", file.string()));
  if (invocation.json) return print_json(counts);
  print_line(fmt::format(
      "Copied {} sessions, {} traces and {} entries of memory. Pass --store from now on.\n"
      "The folder keeps its copy, and the catalogue.",
      counts["sessions"], counts["traces"] + counts["curator_traces"], counts["entries"]));
  return exit_status::done;
}

}  // namespace

void add_migrate_command(CLI::App& parent) {
  add_command(parent, "migrate", "Copy the data folder into the PostgreSQL of --store", migrate);
}

}  // namespace tine::cli
