#include "tine/rows.hpp"

#include <algorithm>
#include <fstream>
#include <set>

#include <fmt/format.h>

#include "files/text_file.hpp"
#include "protocols/digest.hpp"
#include "protocols/json.hpp"
#include "protocols/text.hpp"
#include "tine/readers.hpp"

namespace tine {
namespace {

namespace fs = std::filesystem;
using AddRow = std::function<void(JobRow)>;

/// No row may be longer.
constexpr std::size_t piece_bytes = std::size_t{1} << 20U;

/// A megabyte or so that ends after a line; empty at the end.
std::string next_piece(std::istream& file) {
  std::string piece(piece_bytes, '\0');
  piece.resize(file.read(piece.data(), piece_bytes).gcount());
  if (std::string rest; std::getline(file, rest)) piece.append(rest) += '\n';
  return piece;
}

/// A file's text, with at least a piece in hand until its end. Only plain UTF-8 is read in pieces.
class TextWindow {
 public:
  explicit TextWindow(std::string whole) : text_(std::move(whole)) {}
  explicit TextWindow(const fs::path& file) : file_(file, std::ios::binary) {}

  std::string_view ahead() {
    while (file_.is_open() && file_.good() && text_.size() - taken_ < piece_bytes) {
      std::string piece = next_piece(file_);
      unify_line_ends(piece);
      text_.erase(0, std::exchange(taken_, 0)) += piece;
    }
    return std::string_view(text_).substr(taken_);
  }

  std::string_view first_line() { return ahead().substr(0, ahead().find('\n')); }

  void take(std::size_t bytes) {
    const std::string_view gone = std::string_view(text_).substr(taken_, bytes);
    line_ += std::ranges::count(gone, '\n');
    taken_ += gone.size();
  }
  void take_line() { take(first_line().size() + 1); }
  std::size_t line() const { return line_; }

 private:
  std::ifstream file_;
  std::string text_;
  std::size_t taken_ = 0;
  std::size_t line_ = 1;
};

void read_json_lines(TextWindow& text, const AddRow& add) {
  for (; !text.ahead().empty(); text.take_line()) {
    if (trim(text.first_line()).empty()) continue;
    std::optional<Json> row = parse_json(text.first_line());
    const bool is_json = row.has_value();
    add({is_json ? std::move(*row) : Json(), text.line(), is_json ? "" : "it is not valid JSON"});
  }
}

void read_json_array(TextWindow& text, FileReport& report, const AddRow& add) {
  std::string whole(text.line() - 1, '\n');
  for (; !text.ahead().empty(); text.take(text.ahead().size())) whole += text.ahead();
  if (Json list = parse_json(whole).value_or(nullptr);
      list.is_array() && !std::all_of(list.begin(), list.end(), std::mem_fn(&Json::is_object))) {
    for (Json& row : list) add({std::move(row)});
    return;
  }
  each_json_object(
      whole, [](const auto&, bool has_list) { return !has_list; }, report,
      [&](Json row, std::size_t line) {
        const bool is_json = !row.is_null();
        add({std::move(row), line, is_json ? "" : "it is not valid JSON"});
      });
}

char take_separator(TextWindow& text) {
  constexpr std::string_view hint = "sep=";
  const std::string_view header = text.first_line();
  if (header.starts_with(hint) && header.size() > hint.size()) {
    const char named = header[hint.size()];
    text.take_line();
    return named;
  }
  const auto columns = [&](char separator) {
    return CsvReader(text.ahead(), separator)()->cells.size();
  };
  return std::ranges::max(std::string_view(",;\t|"), {}, columns);
}

std::optional<Row> take_csv_row(TextWindow& text, char separator) {
  CsvReader reader(text.ahead(), separator);
  std::optional<Row> row = reader();
  if (row) row->line = text.line();
  text.take(text.ahead().size() - reader.rest().size());
  return row;
}

JobRow demand_of(Row row, const std::vector<std::string>& header) {
  JobRow demand{Json::object(), row.line};
  while (row.cells.size() > header.size() && row.cells.back().empty()) row.cells.pop_back();
  if (row.has_unclosed_quote) {
    demand.fault = "a quote is not closed";
  } else if (row.cells.size() > header.size()) {
    demand.fault =
        fmt::format("it has {} cells, and the header has {}", row.cells.size(), header.size());
  }
  // An empty cell is left out, so that a schema can call its column optional.
  for (std::size_t at = 0; at < std::min(row.cells.size(), header.size()); ++at) {
    if (const std::string_view cell = trim(row.cells[at]); !cell.empty())
      demand.demand[header[at]] = cell;
  }
  return demand;
}

void read_csv(TextWindow& text, FileReport& report, const AddRow& add) {
  const char separator = take_separator(text);
  std::vector<std::string> header = take_csv_row(text, separator).value_or(Row()).cells;
  std::vector<std::size_t> unnamed;
  for (std::set<std::string> names; std::string& name : header) {
    // A first column of row numbers often has no name.
    if (trim(name).empty() && !names.empty()) unnamed.push_back(names.size());
    name =
        trim(name).empty() ? fmt::format("column {}", names.size() + 1) : std::string(trim(name));
    if (!names.insert(name).second)
      report.fail(fmt::format("has two columns named {}", one_line(name)));
  }
  while (std::optional<Row> row = take_csv_row(text, separator)) {
    for (const std::size_t at : unnamed) {
      if (at >= row->cells.size() || trim(row->cells[at]).empty()) continue;
      report.fail(
          fmt::format("its first line must name each column, and column {} has no name; remove any "
                      "title above the header",
                      at + 1));
    }
    JobRow demand = demand_of(std::move(*row), header);
    if (!demand.demand.empty() || !demand.fault.empty()) add(std::move(demand));
  }
}

void read_rows(TextWindow text, FileReport& report, const AddRow& add) {
  while (!text.ahead().empty() && trim(text.first_line()).empty()) text.take_line();
  if (text.ahead().empty()) report.fail("is empty");
  const std::string_view first = trim(text.first_line());
  const bool is_lines = fs::path(report.file).extension() == ".jsonl" ||
                        (first.starts_with('{') && first.ends_with('}'));
  if (is_lines && !first.starts_with('[')) return read_json_lines(text, add);
  const bool lists_texts =
      first.starts_with('[') && trim(trim(text.ahead()).substr(1)).starts_with('"');
  is_json(text.ahead()) || lists_texts ? read_json_array(text, report, add)
                                       : read_csv(text, report, add);
}

}  // namespace

Rows rows_in_file(const fs::path& file, const std::string& encoding, const Log& log) {
  const auto notice = [log](const std::string& line) {
    if (log) log(LogLevel::warning, line);
  };
  std::error_code ignored;
  std::ifstream stream;
  // A pipe can be read only once.
  if (fs::is_regular_file(file, ignored)) stream.open(file, std::ios::binary);
  bool is_plain = stream.is_open() && encoding.empty();
  std::uint64_t sum = digest(encoding);
  for (std::string piece; stream.is_open() && !(piece = next_piece(stream)).empty();) {
    sum = digest(fmt::format("{} {}", sum, digest(piece)));
    is_plain = is_plain && is_utf8(piece) && piece.find('\0') == std::string::npos &&
               !piece.ends_with('\x1A');
  }
  if (stream.bad()) FileReport(file).fail("could not be read to its end");
  const auto read = [file, encoding, notice, is_plain](const AddRow& add) {
    FileReport report(file, notice);
    if (is_plain) return read_rows(TextWindow(file), report, add);
    std::string bytes = read_bytes(file, report);
    if (bytes.starts_with("PK\3\4"))
      report.fail("is a workbook or an archive; save the sheet as CSV");
    read_rows(TextWindow(to_text(std::move(bytes), encoding, report)), report, add);
  };
  return {read, stream.is_open() ? fmt::format("{:016x}", sum) : "", file.parent_path()};
}

}  // namespace tine
