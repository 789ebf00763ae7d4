#include "shop/import/item_reader.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "shop/import/item_maker.hpp"
#include "shop/import/price_cell.hpp"
#include "shop/import/variants.hpp"
#include "tine/error.hpp"
#include "tine/readers.hpp"
#include "tine/text.hpp"

namespace tine::shop {
namespace {

constexpr std::size_t items_per_progress = 100'000;

/// Keeps those with the best header, or else the first.
void choose_sheets(std::vector<Sheet>& sheets, const ReadOptions& options, FileReport& report) {
  int best = 0;
  for (const Sheet& sheet : sheets) best = std::max(best, table_promise(sheet.rows, options));
  std::vector<Sheet> kept;
  for (const Sheet& sheet : sheets) {
    const bool is_read = best > 0 ? table_promise(sheet.rows, options) == best : kept.empty();
    if (sheets.size() > 1)
      report.assume(fmt::format("{} the sheet {}", is_read ? "read" : "left out", sheet.name));
    if (is_read) kept.push_back(sheet);
  }
  sheets = std::move(kept);
}

void walk_content(const FileContent& content, const Pass& pass) {
  if (is_json(content.text)) return read_json(content.text, pass);
  if (trim(content.text).starts_with('<')) return read_feed(content.text, pass);
  pass.report.format = content.sheets.empty() ? "CSV" : "xlsx";
  if (content.sheets.empty()) return read_table(csv_readings(content.text), content.text, pass);
  for (std::size_t earlier_rows = 0; const Sheet& sheet : content.sheets) {
    const auto number_on = [&, offset = earlier_rows](Record& record) {
      earlier_rows = record.number += offset;
      pass.use(record);
    };
    read_table({sheet.rows}, fmt::format("{}", fmt::join(RowReader(sheet.rows)()->cells, ", ")),
               {pass.options, pass.report, number_on});
  }
}

}  // namespace

std::string require_currency(const std::string& text) {
  if (const auto code = currency_code(text)) return *code;
  throw Exception(ErrorCode::bad_setting,
                  "the currency must be an ISO code such as USD, not " + one_line(text));
}

ItemReader::ItemReader(ReadOptions options) : options_(std::move(options)) {
  options_.currency = require_currency(options_.currency);
  if (one_line(options_.platform) != options_.platform)
    throw Exception(ErrorCode::bad_input, "a platform's name must be one short line");
}

FileReport ItemReader::read(const std::filesystem::path& file, const Use& use) {
  FileReport report(file, options_.notice);
  FileContent content(file, options_.encoding, spell_cell, report);
  choose_sheets(content.sheets, options_, report);
  read_rows([&](const Pass& pass) { walk_content(content, pass); }, file, report, use);
  return report;
}

FileReport ItemReader::read_json_rows(const std::string& name, std::string_view rows,
                                      const Use& use) {
  FileReport report(name, options_.notice);
  read_rows(std::bind_front(read_json, rows), name, report, use);
  return report;
}

void ItemReader::read_rows(const Rows& walk, const std::filesystem::path& file, FileReport& report,
                           const Use& use) {
  const Walk walk_again = [&](const auto& look) {
    FileReport unheard(file);
    walk({options_, unheard, look});
  };
  Survey survey(walk_again, options_, report);
  Variants variants(walk_again, *options_.lexicon, report);
  ItemMaker maker(options_.platform.empty() ? one_line(file.stem().string()) : options_.platform,
                  options_, survey, report);
  const auto add = [&](Record& record) {
    if (!variants.complete(record)) return;
    if (record[Field::title].empty()) return report.skip(record.line, "no title");
    if (!record.skip.empty()) return report.skip(record.line, record.skip);
    Item item = maker.make(record);
    if (!claim_id(item, record.line, report)) return;
    use(std::move(item), record[Field::id].empty());
    if (++report.items % items_per_progress == 0 && options_.progress)
      options_.progress(fmt::format("{}: read {} items", report.file, report.items));
  };
  walk({options_, report, add});

  if (report.items == 0 && report.skipped.count == 0) report.fail("has no items");
  if (report.items == 0 && !report.skipped.first.front().reason.starts_with("repeats")) {
    const auto& [line, reason] = report.skipped.first.front();
    report.fail(fmt::format(
        "has no usable row; line {}: {}{}", line, reason,
        report.columns.contains("title") ? "" : "; name its field with --map title=NAME"));
  }
  for (const auto& [field, column] : options_.columns) {
    if (!column.empty() && !report.columns.contains(field))
      report.fail(fmt::format("has no field \"{}\" for --map", column));
  }
  if (!maker.saw_a_price())
    report.assume("found no prices; name their column with --map price=COLUMN");
  report.finish();
}

bool ItemReader::claim_id(Item& item, std::size_t line, FileReport& report) {
  std::uint64_t content = 0;
  for (const std::string& text : to_stored(item)) content = digest(text, content);
  const auto [first, is_new] = taken_.try_emplace(digest(item.id), Taken{content});
  if (is_new) return true;
  if (first->second.content == content) {
    report.skip(line, "repeats the item " + item.id);
    return false;
  }
  const std::string given = item.id;
  for (Taken& taken = first->second; !taken_.try_emplace(digest(item.id), Taken{content}).second;)
    item.id = fmt::format("{}#{}", given, ++taken.count);
  report.warn(line, fmt::format("the id {} is taken; kept as {}", given, item.id));
  return true;
}

Catalog load_catalog(const std::vector<std::filesystem::path>& files, const ReadOptions& options) {
  ItemReader reader(options);
  std::vector<Item> items;
  for (const auto& file : files)
    reader.read(file, [&](Item item, bool /*is_numbered*/) { items.push_back(std::move(item)); });
  return {std::move(items), options.lexicon};
}

}  // namespace tine::shop
