#include "apps/cli/catalog.hpp"
#include "apps/cli/commands.hpp"

namespace tine::cli {
namespace {

void add_catalog_import(CLI::App& group) {
  auto& command = add_command(
      group, "import", "Add or update items from CSV, JSON, xlsx or XML files", catalog_import);
  CatalogImportFlags& flags = command.flags;
  command.add_option("FILE", flags.files)->required();
  command.add_option("--platform", flags.platform, "Of items that name none (the file's name)")
      ->type_name("NAME");
  command.add_setting("--currency", "CODE", "Of prices that name none (USD)");
  command.add_option("--map", flags.columns, "A field's column, by name or number; repeatable")
      ->type_name("FIELD=COLUMN")
      ->allow_extra_args(false);
  command.add_option("--encoding", flags.encoding, "Such as windows-1251")->type_name("NAME");
  command.add_option("--decimal-mark", flags.decimal_mark, "Settles prices such as 1.299")
      ->check(CLI::IsMember({"point", "comma"}));
  command.add_flag("--replace", flags.replace, "Remove these platforms' items that the files lack");
}

void add_catalog_export(CLI::App& group) {
  auto& command = add_command(group, "export", "Print each item as a line of JSON", catalog_export);
  CatalogExportFlags& flags = command.flags;
  command.add_option("--platform", flags.platform, "Only this one")->type_name("NAME");
}

void add_catalog_remove(CLI::App& group) {
  auto& command = add_command(group, "remove", "Remove platforms or items", catalog_remove);
  CatalogRemoveFlags& flags = command.flags;
  command.add_option("NAME", flags.names, "A platform, or an item's id");
  command.add_option("--platform", flags.platform, "The same as NAME")->type_name("NAME");
  command.add_flag("--all", flags.all, "Remove every item");
}

void add_catalog_rates(CLI::App& group) {
  auto& command = add_command(group, "rates", "Read exchange rates, or list them", catalog_rates);
  CatalogRatesFlags& flags = command.flags;
  command.add_option("FILE", flags.files,
                     "The ECB's file, or a table of currency, rate, base and date");
  command.add_setting("--currency", "CODE", "The base of a table that names none (USD)");
  command.add_option("--date", flags.date, "Of a table that names none (today)");
}

}  // namespace

void add_catalog_commands(CLI::App& parent) {
  CLI::App& group =
      add_group(parent, "catalog", "Import and manage the catalogue and the exchange rates");
  add_catalog_import(group);
  add_catalog_export(group);
  add_command(group, "stats", "Count the items of each platform", catalog_stats);
  add_catalog_remove(group);
  add_catalog_rates(group);
}

}  // namespace tine::cli
