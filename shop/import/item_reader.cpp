#include "shop/import/item_reader.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "protocols/digest.hpp"
#include "protocols/text.hpp"
#include "shop/catalog/words.hpp"
#include "shop/import/feed.hpp"
#include "shop/import/item_maker.hpp"
#include "shop/import/json_rows.hpp"
#include "shop/import/table.hpp"
#include "shop/import/text_file.hpp"
#include "shop/import/variants.hpp"
#include "shop/import/workbook.hpp"
#include "tine/error.hpp"

namespace tine::shop {
namespace {

constexpr std::size_t items_per_progress = 100'000;

/// A file's tables as text, which can be walked more than once.
class Source {
 public:
  Source(const std::filesystem::path& file, const ReadOptions& options, FileReport& report)
      : options_(options) {
    std::string bytes = read_bytes(file, report);
    std::vector<Sheet> sheets = is_zip(bytes) ? read_workbook(bytes, report) : std::vector<Sheet>();
    const bool is_packed_text = sheets.size() == 1 && sheets[0].name.empty();
    report.format = is_zip(bytes) && !is_packed_text ? "xlsx" : "CSV";
    if (report.format == "CSV") {
      texts_.push_back(
          to_text(std::move(is_packed_text ? sheets[0].csv : bytes), options.encoding, report));
      return;
    }
    std::erase_if(sheets, [](const Sheet& sheet) { return trim(sheet.csv).empty(); });
    if (sheets.empty()) report.fail("is empty");
    const auto promise = [&](const Sheet& sheet) { return table_promise(sheet.csv, options); };
    const int best = promise(*std::ranges::max_element(sheets, {}, promise));
    for (Sheet& sheet : sheets) {
      const bool is_read = best > 0 ? promise(sheet) == best : texts_.empty();
      if (sheets.size() > 1)
        report.assume(fmt::format("{} the sheet {}", is_read ? "read" : "left out", sheet.name));
      if (is_read) texts_.push_back(to_text(std::move(sheet.csv), "", report));
    }
  }

  void walk(FileReport& report, const std::function<void(Record&)>& use) const {
    std::size_t earlier_rows = 0;
    for (const std::string& text : texts_) {
      const std::size_t offset = earlier_rows;
      const Pass pass{options_, report, [&](Record& record) {
                        earlier_rows = record.number += offset;
                        use(record);
                      }};
      if (is_json(text)) {
        read_json(text, pass);
      } else if (trim(text).starts_with('<')) {
        read_feed(text, pass);
      } else {
        read_table(text, pass);
      }
    }
  }

 private:
  const ReadOptions& options_;
  std::vector<std::string> texts_;
};

/// Why a row with a title is still no offer, or "".
std::string_view why_no_offer(const Record& record) {
  const std::string status = fold(record[Link::status]);
  if (status == "draft" || status == "archived" || status == "disabled" || status == "-1")
    return "a draft, or archived";
  static const std::set<std::string> totals{"total", "total:", "subtotal", "grand total", "sum",
                                            "summe", "gesamt", "合计",     "总计",        "合計"};
  return record[Field::id].empty() && totals.contains(fold(record[Field::title])) ? "a total" : "";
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
  const Source source(file, options_, report);
  read_rows(std::bind_front(&Source::walk, &source), file, report, use);
  return report;
}

FileReport ItemReader::read_json_rows(const std::string& name, std::string_view rows,
                                      const Use& use) {
  FileReport report(name, options_.notice);
  const auto walk = [&](FileReport& heard, const std::function<void(Record&)>& look) {
    read_json(rows, {options_, heard, look});
  };
  read_rows(walk, name, report, use);
  return report;
}

void ItemReader::read_rows(const Rows& walk, const std::filesystem::path& file, FileReport& report,
                           const Use& use) {
  const Walk walk_again = [&](const auto& look) {
    FileReport unheard(file);
    walk(unheard, look);
  };
  Survey survey(walk_again, options_, report);
  Variants variants(walk_again, report);
  ItemMaker maker(options_.platform.empty() ? one_line(file.stem().string()) : options_.platform,
                  options_.currency, survey, report);
  walk(report, [&](Record& record) {
    if (!variants.complete(record)) return;
    if (record[Field::title].empty()) return report.skip(record.line, "no title");
    if (const auto why = why_no_offer(record); !why.empty()) return report.skip(record.line, why);
    Item item = maker.make(record);
    if (!claim_id(item, record.line, report)) return;
    use(std::move(item), record[Field::id].empty());
    if (++report.items % items_per_progress == 0 && options_.progress)
      options_.progress(fmt::format("{}: read {} items", report.file, report.items));
  });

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
  return Catalog(std::move(items));
}

}  // namespace tine::shop
