#include "shop/import/item_reader.hpp"

#include "shop/import/record.hpp"

namespace tine::shop {

DecimalMark Survey::decimal_mark(const std::string& price, const std::string& currency,
                                 std::size_t line) {
  if (options.decimal_mark) return *options.decimal_mark;
  if (!marks_) {
    marks_.emplace();
    walk_again_([this](const Record& record) {
      const std::string stated =
          currency_code(record[Field::currency], options.currency).value_or(options.currency);
      for (const Field field : {Field::price, Field::sale_price}) {
        const PriceCell cell(record[field]);
        if (const auto mark = cell.evident_mark())
          (*marks_)[currency_code(cell.unit, stated).value_or(stated)].insert(*mark);
      }
    });
  }
  const std::set<DecimalMark>& marks = (*marks_)[currency];
  const bool has_comma = contains(PriceCell(price).number, ',');
  const DecimalMark as_thousands = has_comma ? DecimalMark::point : DecimalMark::comma;
  const bool has_no_cents = contains(Texts{"IDR", "VND", "JPY", "KRW", "CLP"}, currency);
  if (marks.size() > 1 || (marks.empty() && !has_comma && !has_no_cents))
    report.fail(
        fmt::format("line {}: the price \"{}\" could have decimals or thousands; import it with "
                    "--decimal-mark point or --decimal-mark comma",
                    line, price));
  const DecimalMark mark = marks.empty() ? as_thousands : *marks.begin();
  if ((marks.empty() || mark != as_thousands) && noted_currencies_.insert(currency).second)
    report.assume(fmt::format("assumed that \"{}\" has {} (--decimal-mark)", price,
                              mark == as_thousands ? "thousands" : "three decimals"));
  return mark;
}

Texts Survey::days(std::string_view date) {
  const std::map<DayOrder, std::string> days = read_days(date);
  if (days.empty()) return {};
  const auto [early, late] = std::minmax(days.begin()->second, days.rbegin()->second);
  if (early == late) return {early};
  if (!shown_orders_) {
    shown_orders_.emplace();
    walk_again_([this](const Record& record) {
      for (const Field field : {Field::sale_start, Field::sale_end, Field::created}) {
        if (const auto other = read_days(record[field]); other.size() == 1)
          shown_orders_->insert(other.begin()->first);
      }
    });
  }
  if (shown_orders_->size() == 1) return {days.at(*shown_orders_->begin())};
  return {early, late};
}

double Survey::rating_scale() {
  if (rating_scale_) return *rating_scale_;
  std::map<int, std::size_t> counts;
  std::size_t all = 0;
  walk_again_([&](const Record& record) {
    const std::string_view text = record[Field::rating];
    double rating = 0;
    std::from_chars(text.begin(), text.end(), rating);
    if (rating <= 0 || text.ends_with("/10") || text.ends_with("of 10")) return;
    ++all;
    ++counts[rating <= 5 ? 5 : rating <= 10 ? 10 : 100];
  });
  // A stray value does not change the scale.
  const int scale = counts[100] * 4 > all ? 100 : counts[10] * 4 > all ? 10 : 5;
  if (scale != 5) report.assume(fmt::format("assumed that ratings are out of {}", scale));
  return *(rating_scale_ = scale);
}

ItemReader::ItemReader(ReadOptions options) : options_(std::move(options)) {
  options_.currency = require_currency(options_.currency);
  if (one_line(options_.platform) != options_.platform)
    fail(bad_input, "a platform's name must be one short line");
}

FileReport ItemReader::read(const fs::path& file, const Use& use) {
  FileReport report(file, options_.notice);
  const FileContent content(file, options_.encoding, spell_cell, report);
  const auto walk = [&, text = std::string_view(content.text)](const Pass& pass) {
    if (is_json(text)) return read_json(text, pass);
    trim(text).starts_with('<') ? read_feed(text, pass) : read_tables(content, pass);
  };
  read_all(walk, file, report, use);
  return report;
}

FileReport ItemReader::read_json_rows(const fs::path& name, std::string_view rows, const Use& use) {
  FileReport report(name, options_.notice);
  read_all(std::bind_front(read_json, rows), name, report, use);
  return report;
}

void ItemReader::read_all(const Rows& walk, const fs::path& file, FileReport& report,
                          const Use& use) {
  constexpr std::size_t items_per_progress = 100'000;
  const Walk walk_again = [&](const auto& look) {
    FileReport unheard(file);
    walk({options_, unheard, look});
  };
  Survey survey(walk_again, options_, report);
  Variants variants(walk_again, *options_.lexicon, report);
  const auto shop = options_.platform.empty() ? one_line(file.stem().string()) : options_.platform;
  bool saw_a_price = false;
  const auto add = [&](Record& record) {
    if (!variants.complete(record)) return;
    if (record[Field::title].empty()) return report.skip(record.line, "no title");
    if (!record.skip.empty()) return report.skip(record.line, record.skip);
    saw_a_price |= !record[Field::price].empty() || !record[Field::sale_price].empty();
    Item item = make_item(record, shop, survey);
    if (!claim_id(item, record.line, report)) return;
    use(std::move(item), record[Field::id].empty());
    if (++report.items % items_per_progress == 0 && options_.progress)
      options_.progress(fmt::format("{}: read {} items", report.file, report.items));
  };
  walk({options_, report, add});

  if (report.items == 0 && report.skipped.count == 0) report.fail("has no items");
  if (report.items == 0 && !report.skipped.first.front().reason.starts_with("repeats")) {
    const auto& [line, reason] = report.skipped.first.front();
    report.fail(fmt::format("has no usable row; line {}: {}", line, reason) +
                (report.columns.contains("title") ? "" : "; name its field with --map title=NAME"));
  }
  for (const auto& [field, column] : options_.columns) {
    if (!column.empty() && !report.columns.contains(field))
      report.fail(fmt::format("has no field \"{}\" for --map", column));
  }
  if (!saw_a_price) report.assume("found no prices; name their column with --map price=COLUMN");
  report.finish();
}

bool ItemReader::claim_id(Item& item, std::size_t line, FileReport& report) {
  const std::uint64_t content = digest_of(item);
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

Catalog load_catalog(const std::vector<fs::path>& files, const ReadOptions& options) {
  ItemReader reader(options);
  Items items;
  for (const auto& file : files)
    reader.read(file, [&](Item item, bool /*is_numbered*/) { items.push_back(std::move(item)); });
  return {items, options.lexicon};
}

}  // namespace tine::shop
