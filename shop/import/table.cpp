#include "shop/import/record.hpp"

namespace tine::shop {
namespace {

constexpr std::size_t max_rows_above_header = 30;
constexpr std::size_t max_columns = 2000;
constexpr std::string_view separators = ",;\t|:~^\x1F";
constexpr std::size_t usual_separators = 4;

/// The number of cells up to the last one that holds something.
std::size_t used_width(const Texts& cells) {
  auto width = cells.size();
  while (width > 0 && trim(cells[width - 1]).empty()) --width;
  return width;
}

struct Header {
  std::size_t line = 0;
  Columns columns;
  RowReader rows_below;
};

/// The first rows that are not empty, each as if it were the header.
// NOLINTNEXTLINE(performance-unnecessary-value-param): reading moves it on.
std::vector<Header> top_rows(RowReader next, const ReadOptions& options) {
  std::vector<Header> rows;
  while (const auto row = next()) {
    if (row->cells.size() > max_columns || rows.size() == max_rows_above_header) break;
    if (used_width(row->cells) > 0) rows.push_back({row->line, Columns(row->cells, options), next});
  }
  return rows;
}

/// The reading and the row near the top that give the most known column names.
std::optional<Header> find_header(const Readings& readings, const ReadOptions& options) {
  std::optional<Header> best;
  const auto merit = [](const Header& header) {
    return std::pair(header.columns.known, header.columns.missing_column.empty());
  };
  for (std::size_t at = 0; at < readings.size(); ++at) {
    for (const std::vector<Header> rows = top_rows(readings[at], options);
         const Header& header : rows) {
      // Further down, or split at an unusual mark, one known name is more likely a product's word.
      const std::size_t least = &header == rows.data() && at < usual_separators ? 1 : 2;
      if (!header.columns.has(Field::title) && header.columns.platform->refusal.empty()) continue;
      if (header.columns.known >= least && (!best || merit(header) > merit(*best))) best = header;
    }
  }
  return best;
}

/// For columns that the user gave by number: the reading that gives the most rows of one width.
std::optional<Header> number_columns(const Readings& readings, const ReadOptions& options) {
  std::optional<Header> best;
  std::ptrdiff_t most = 0;
  for (const RowReader& reading : readings) {
    for (const std::vector<Header> rows = top_rows(reading, options); const Header& first : rows) {
      const Texts& cells = first.columns.header;
      const auto alike = std::ranges::count(
          rows, cells.size(), [](const Header& other) { return other.columns.header.size(); });
      if (alike <= most || !first.columns.has(Field::title) ||
          !first.columns.missing_column.empty())
        continue;
      most = alike;
      Texts names(cells.size());
      for (int at = 0; std::string& name : names) name = fmt::format("column {}", ++at);
      // A word in place of the price shows a header.
      const std::string price =
          first.columns.has(Field::price) ? cells[first.columns.positions[Field::price][0]] : "";
      best = !trim(price).empty() && PriceCell(price).number.empty()
                 ? first
                 : Header{0, Columns(names, options), reading};
    }
  }
  return best;
}

Header require_header(const Readings& readings, std::string_view start, const Pass& pass) {
  std::optional<Header> header = find_header(readings, pass.options);
  if (!header) header = number_columns(readings, pass.options);
  start = clip(trim(start).substr(0, trim(start).find('\n')), 120);
  if (const std::string* title = value_at(pass.options.columns, "title"); !header && title)
    pass.report.fail(fmt::format(
        R"(lacks a column that --map names, such as "{}"; it starts with "{}")", *title, start));
  if (!header)
    pass.report.fail(
        fmt::format("has no header row with a title or name column; import it with the columns' "
                    "names or numbers, as in --map title=2 --map price=3. It starts with \"{}\"",
                    start));
  const Columns& columns = header->columns;
  if (!columns.has(Field::title)) pass.report.fail(columns.platform->refusal);
  if (!columns.missing_column.empty())
    pass.report.fail(fmt::format("has no column \"{}\" for --map; it has {}",
                                 columns.missing_column, joined(columns.header, ", ")));
  for (const Field field :
       {Field::id, Field::title, Field::price, Field::sale_price, Field::currency}) {
    const auto& found = columns.positions[field];
    if (found.size() < 2 || columns.names[found[0]] != columns.names[found[1]]) continue;
    pass.report.fail(
        fmt::format("has two columns named like \"{}\"; choose one by its number with --map {}=N",
                    columns.header[found[0]], name_of(field)));
  }
  if (header->line > 1) pass.report.assume(fmt::format("took line {} as the header", header->line));
  return std::move(*header);
}

/// `start` is for the message if no reading has a header.
void read_table(const Readings& readings, std::string_view start, const Pass& pass) {
  Header header = require_header(readings, start, pass);
  const Texts& names = header.columns.header;
  const auto is_filled = [&](std::size_t at) {
    for (RowReader next = header.rows_below; const auto row = next();) {
      if (at < row->cells.size() && !clean_cell(row->cells[at]).empty()) return true;
    }
    return false;
  };
  RecordMaker maker(header.columns, is_filled, pass);
  maker.find_amendments(header.rows_below);
  const std::size_t title_at = header.columns.positions[Field::title][0];
  const std::size_t width = std::max(used_width(names), title_at + 1);
  for (std::size_t number = 0; auto row = header.rows_below();) {
    if (used_width(row->cells) == 0 || row->cells == names) continue;
    ++number;
    // Nothing tells which cells moved, so any of them could be read as the price.
    const std::size_t count = row->cells.size();
    if (row->has_unclosed_quote || used_width(row->cells) > names.size() || count < width) {
      const auto why = fmt::format("{} cells, but the header has {}", count, names.size());
      pass.report.skip(row->line, row->has_unclosed_quote ? "a quote is not closed" : why);
      continue;
    }
    const std::string& title = row->cells[title_at];
    const auto is_separator = [](char c) { return separators.find(c) < usual_separators; };
    if (contains(title, '\n') && width > 1 && trim(title) == title && readings.size() > 1 &&
        std::cmp_greater_equal(count_if(title, is_separator), width - 1))
      pass.report.warn(row->line,
                       "its title runs over several lines; a stray quote may have joined rows");
    maker.amend(*row);
    maker.add(*row, number);
  }
}

}  // namespace

Readings csv_readings(std::string_view text) {
  return mapped(separators, [&](char separator) { return RowReader(CsvReader(text, separator)); });
}

void read_tables(const FileContent& content, const Pass& pass) {
  const std::vector<Sheet>& sheets = content.sheets;
  pass.report.format = sheets.empty() ? "CSV" : "xlsx";
  if (sheets.empty()) return read_table(csv_readings(content.text), content.text, pass);
  const auto promise = [&](const Sheet& sheet) {
    const std::optional<Header> header = find_header({sheet.rows}, pass.options);
    return header ? 1 + static_cast<int>(header->columns.has(Field::price)) : 0;
  };
  const int best = promise(*max_element(sheets, {}, promise));
  for (std::size_t earlier_rows = 0; const Sheet& sheet : sheets) {
    const bool is_read = best > 0 ? promise(sheet) == best : &sheet == sheets.data();
    if (sheets.size() > 1)
      pass.report.assume(fmt::format("{} the sheet {}", is_read ? "read" : "left out", sheet.name));
    if (!is_read) continue;
    const auto number_on = [&, offset = earlier_rows](Record& record) {
      earlier_rows = record.number += offset;
      pass.use(record);
    };
    read_table({sheet.rows}, joined(RowReader(sheet.rows)()->cells, ", "),
               {pass.options, pass.report, number_on});
  }
}

}  // namespace tine::shop
