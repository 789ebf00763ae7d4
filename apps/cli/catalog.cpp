#include "apps/cli/catalog.hpp"

#include <ranges>

#include <fmt/format.h>

#include "apps/cli/console.hpp"
#include "apps/cli/setup.hpp"
#include "protocols/json.hpp"
#include "protocols/text.hpp"
#include "shop/import/catalog_store.hpp"
#include "shop/import/item_reader.hpp"
#include "shop/import/record.hpp"

namespace tine::cli {
namespace {

constexpr std::size_t max_printed_rows = 20;

shop::CatalogStore open_store(const Invocation& invocation) {
  return shop::CatalogStore(data_folder(invocation.settings));
}

shop::ReadOptions read_options(const Invocation& invocation, const CatalogImportFlags& flags) {
  shop::ReadOptions options{.currency = shop::require_currency(invocation.settings.currency),
                            .platform = flags.platform,
                            .encoding = flags.encoding,
                            .progress = print_notice};
  if (!flags.decimal_mark.empty())
    options.decimal_mark =
        flags.decimal_mark == "comma" ? shop::DecimalMark::comma : shop::DecimalMark::point;
  for (const std::string& pair : flags.columns) {
    const std::size_t equals = pair.find('=');
    if (equals == std::string::npos)
      throw Exception(ErrorCode::bad_input, "--map takes FIELD=COLUMN, not " + one_line(pair));
    options.columns[pair.substr(0, equals)] = pair.substr(equals + 1);
  }
  return options;
}

Json rows_json(const FileReport::Rows& rows) {
  Json list = Json::array();
  for (const auto& [line, reason] : rows.first)
    list.push_back({{"line", line}, {"reason", reason}});
  return list;
}

Json report_json(const FileReport& report) {
  return {{"file", report.file},
          {"format", report.format},
          {"items", report.items},
          {"columns", report.columns},
          {"assumptions", report.assumptions},
          {"skipped_count", report.skipped.count},
          {"skipped", rows_json(report.skipped)},
          {"warning_count", report.warnings.count},
          {"warnings", rows_json(report.warnings)}};
}

void print_rows(std::string_view heading, const FileReport::Rows& rows) {
  if (rows.count > 0) print_line(fmt::format("  {}: {}", heading, rows.count));
  for (const auto& [line, reason] : rows.first | std::views::take(max_printed_rows))
    print_line(fmt::format("    line {}: {}", line, reason));
  if (rows.count > max_printed_rows) print_line("    … (--json lists up to 1,000)");
}

void print_report(const FileReport& report, std::string_view noun) {
  print_line(fmt::format("{}: {} {}{}", report.file, report.items, noun,
                         report.format.empty() ? "" : " (" + report.format + ')'));
  std::vector<std::string> columns;
  columns.reserve(report.columns.size());
  for (const auto& [field, name] : report.columns)
    columns.push_back(field == name ? field : fmt::format("{}={}", field, name));
  if (!columns.empty()) print_line(fmt::format("  Columns: {}", fmt::join(columns, ", ")));
  for (const std::string& assumption : report.assumptions) print_line("  Note: " + assumption);
  print_rows("Skipped rows", report.skipped);
  print_rows("Rows kept with a warning", report.warnings);
}

}  // namespace

int catalog_import(const Invocation& invocation, const CatalogImportFlags& flags) {
  const shop::CatalogStore store = open_store(invocation);
  const shop::ReadOptions options = read_options(invocation, flags);
  auto import = store.import({flags.files.begin(), flags.files.end()}, options, flags.replace);
  Json files = Json::array();
  for (FileReport& report : import.files) {
    if (report.defaults > 0)
      report.assume(fmt::format("assumed {} for {} prices that name no currency (--currency)",
                                options.currency, report.defaults));
    if (!report.columns.contains("id") && !report.format.starts_with("Shopify") &&
        !report.format.starts_with("Wix"))
      report.assume("found no ids, and numbered the rows (--map id=COLUMN)");
    files.push_back(report_json(report));
    if (!invocation.json) print_report(report, "items");
  }
  if (invocation.json) {
    return print_json({{"files", files},
                       {"added", import.added},
                       {"updated", import.updated},
                       {"removed", import.removed},
                       {"not_in_files", import.kept},
                       {"items", import.total}});
  }
  print_line(fmt::format("Added {}, updated {}, removed {}. The catalogue holds {} items.",
                         import.added, import.updated, import.removed, import.total));
  if (import.kept > 0)
    print_line(fmt::format(
        "Kept {} earlier items of these platforms that the files lack; --replace removes them.",
        import.kept));
  return exit_status::done;
}

int catalog_export(const Invocation& invocation, const CatalogExportFlags& flags) {
  constexpr std::size_t block_bytes = 1 << 16;
  std::string block;
  open_store(invocation).each_item(flags.platform, [&](const shop::Item& item) {
    if (block.size() > block_bytes) print_line(std::exchange(block, {}));
    block.append(block.empty() ? "" : "\n") += dump_json(shop::to_json(item, true));
  });
  if (!block.empty()) print_line(block);
  return exit_status::done;
}

int catalog_stats(const Invocation& invocation) {
  const Json stats = open_store(invocation).stats();
  if (invocation.json) return print_json(stats);
  for (const Json& shop : stats["platforms"]) {
    print_line(fmt::format("{:<20} {:>9} items, {} priced, in {}", text_member(shop, "platform"),
                           shop["items"].dump(), shop["priced"].dump(),
                           fmt::join(shop["currencies"].get<std::vector<std::string>>(), ", ")));
  }
  print_line(fmt::format("The catalogue holds {} items.", stats["items"].dump()));
  return exit_status::done;
}

int catalog_remove(const Invocation& invocation, const CatalogRemoveFlags& flags) {
  std::vector<std::string> names = flags.names;
  if (!flags.platform.empty()) names.push_back(flags.platform);
  if (names.empty() != flags.all)
    throw Exception(ErrorCode::bad_input, "name platforms or items' ids, or pass --all");
  const std::size_t removed = open_store(invocation).remove(names);
  if (invocation.json) return print_json({{"removed", removed}});
  print_line(fmt::format("Removed {} items.", removed));
  return exit_status::done;
}

int catalog_rates(const Invocation& invocation, const CatalogRatesFlags& flags) {
  const std::filesystem::path folder = data_folder(invocation.settings);
  const shop::RateDefaults defaults{shop::require_currency(invocation.settings.currency),
                                    flags.date.empty() ? shop::today() : flags.date};
  std::vector<shop::Rate> rates;
  Json files = Json::array();
  for (const std::string& file : flags.files) {
    FileReport report(file);
    const std::vector<shop::Rate> read = shop::read_rates(file, defaults, report);
    report.items = read.size();
    rates.insert(rates.end(), read.begin(), read.end());
    files.push_back(report_json(report));
    if (!invocation.json) print_report(report, "rates");
  }
  if (!rates.empty()) shop::store_rates(folder, rates);
  rates = shop::stored_rates(folder);
  if (invocation.json) return print_json({{"files", files}, {"rates", shop::to_json(rates)}});
  for (const auto& [currency, base, rate, date] : rates)
    print_line(fmt::format("{}  1 {} = {} {}", date, base, rate, currency));
  if (rates.empty())
    print_line(
        "No rates. Pass the ECB's eurofxref file, or a table of currency, rate, base and date.");
  return exit_status::done;
}

}  // namespace tine::cli
