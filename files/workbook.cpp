#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <memory>

#include <fmt/format.h>
#include <zip.h>

#include "files/text_file.hpp"
#include "protocols/text.hpp"
#include "tine/readers.hpp"

namespace tine {
namespace {

constexpr std::size_t max_columns = 2000;

class Archive {
 public:
  Archive(std::string_view bytes, const FileReport& report) : report_(report) {
    zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
    zip_.reset(zip_open_from_source(source, ZIP_RDONLY, nullptr));
    if (zip_) return;
    zip_source_free(source);
    damaged();
  }

  bool has(const std::string& name) const {
    return zip_name_locate(zip_.get(), name.c_str(), ZIP_FL_NOCASE) >= 0;
  }

  /// "" if there are several.
  std::string only_name() const {
    const char* name =
        zip_get_num_entries(zip_.get(), 0) == 1 ? zip_get_name(zip_.get(), 0, 0) : nullptr;
    return name == nullptr ? "" : name;
  }

  std::string read(const std::string& name) const {
    zip_stat_t status;
    if (zip_stat(zip_.get(), name.c_str(), ZIP_FL_NOCASE, &status) != 0) damaged();
    if (status.size > max_file_bytes) refuse_size(report_);
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(
        zip_fopen_index(zip_.get(), status.index, 0), zip_fclose);
    // Reading past the end checks the sum.
    std::string bytes(status.size + 1, '\0');
    if (!file ||
        std::cmp_not_equal(zip_fread(file.get(), bytes.data(), bytes.size()), status.size) ||
        zip_fread(file.get(), &bytes.back(), 1) != 0)
      damaged();
    bytes.pop_back();
    return bytes;
  }

  [[noreturn]] void damaged() const { report_.fail("is a damaged xlsx or zip file"); }

 private:
  const FileReport& report_;
  std::unique_ptr<zip_t, void (*)(zip_t*)> zip_{nullptr, zip_discard};
};

std::size_t to_number(std::string_view digits) {
  std::size_t number = 0;
  std::from_chars(digits.begin(), digits.end(), number);
  return number;
}

/// Without the readings that Japanese Excel keeps beside the text.
std::string string_in(const XmlElement& element) {
  std::string text;
  for (const XmlElement& child : element.children) {
    if (child.name != "rPh") text += child.text;
  }
  return replace_all(text, "_x000D_", " ");
}

std::string date_text(double serial) {
  constexpr int serial_of_1970 = 25'569;
  const std::chrono::year_month_day day{
      std::chrono::sys_days(std::chrono::days(static_cast<int>(serial) - serial_of_1970))};
  return fmt::format("{}-{:02}-{:02}", static_cast<int>(day.year()),
                     static_cast<unsigned>(day.month()), static_cast<unsigned>(day.day()));
}

class Workbook {
 public:
  Workbook(const Archive& archive, const FileContent::Speller& spell, const FileReport& report)
      : archive_(archive), spell_(spell), report_(report) {
    each("xl/sharedStrings.xml", {"si"},
         [&](const XmlElement& entry) { strings_.push_back(string_in(entry)); });
    std::map<std::string, std::string> codes;
    for (const char* built_in_date : {"14", "15", "16", "17", "22"}) codes[built_in_date] = "yy";
    each("xl/styles.xml", {"numFmts", "cellXfs"}, [&](const XmlElement& list) {
      for (const XmlElement& entry : list.children) {
        std::string& code = codes[entry.attribute("numFmtId")];
        if (entry.name == "numFmt") code = entry.attribute("formatCode");
        if (entry.name == "xf") formats_.push_back(code);
      }
    });
  }

  std::vector<Sheet> sheets() const {
    std::map<std::string, std::string> parts;
    each("xl/_rels/workbook.xml.rels", {"Relationship"}, [&](const XmlElement& link) {
      const std::string target = link.attribute("Target");
      parts[link.attribute("Id")] = target.starts_with('/') ? target.substr(1) : "xl/" + target;
    });
    std::vector<Sheet> sheets;
    std::size_t bytes = 0;
    each("xl/workbook.xml", {"sheet"}, [&](const XmlElement& sheet) {
      if (sheet.attribute("state").ends_with("idden")) return;
      const std::string& part = parts[sheet.attribute("id")];
      if (!archive_.has(part)) archive_.damaged();
      const auto rows = std::make_shared<const std::vector<Row>>(rows_of(part, bytes));
      if (rows->empty()) return;
      const std::size_t width = std::ranges::max_element(*rows, {}, [](const Row& row) {
                                  return row.cells.size();
                                })->cells.size();
      sheets.push_back({sheet.attribute("name"), [rows, width, next = rows->begin()]() mutable {
                          std::optional<Row> row =
                              next == rows->end() ? std::nullopt : std::optional(*next++);
                          if (row) row->cells.resize(width);
                          return row;
                        }});
    });
    return sheets;
  }

 private:
  void each(const std::string& part, const std::vector<std::string_view>& names,
            const std::function<void(const XmlElement&)>& use) const {
    if (archive_.has(part)) each_element(archive_.read(part), names, report_, use);
  }

  std::string cell_text(const XmlElement& cell) const {
    const std::string type = cell.attribute("t");
    const auto value =
        std::ranges::find(cell.children, type == "inlineStr" ? "is" : "v", &XmlElement::name);
    if (value == cell.children.end() || value->text.empty()) {
      return type != "str" && std::ranges::count(cell.children, "f", &XmlElement::name) > 0
                 ? "(a formula with no saved value)"
                 : "";
    }
    if (type == "b") return value->text == "1" ? "true" : "false";
    if (type == "s" && to_number(value->text) >= strings_.size()) archive_.damaged();
    std::string text = type == "s"           ? strings_[to_number(value->text)]
                       : type == "inlineStr" ? string_in(*value)
                                             : value->text;
    double number = -1;
    const std::string_view digits = value->text;
    const bool is_number = (type.empty() || type == "n") &&
                           std::from_chars(digits.begin(), digits.end(), number).ec == std::errc();
    const std::size_t style = to_number(cell.attribute("s"));
    const std::string format = style < formats_.size() ? formats_[style] : "";
    const bool is_date =
        format.find("yy") != std::string::npos || format.find("YY") != std::string::npos;
    if (is_date && number >= 0 && number < 1e6) return date_text(number);
    // Excel shows 15 digits, and stores 19.99 as 19.989999999999998.
    return spell_(is_number ? fmt::format("{:.15g}", number) : text, is_number, format);
  }

  /// Those that are not empty. `bytes` counts the memory that they take.
  std::vector<Row> rows_of(const std::string& part, std::size_t& bytes) const {
    std::vector<Row> rows;
    std::size_t line = 0;
    each(part, {"row"}, [&](const XmlElement& element) {
      Row row{line = std::max(to_number(element.attribute("r")), line + 1)};
      std::size_t last = 0;
      for (const XmlElement& cell : element.children) {
        std::size_t column = 0;
        for (const char c : cell.attribute("r"))
          column = c >= 'A' && c <= 'Z' ? (column * 26) + (c - 'A' + 1) : column;
        last = std::max(column, last + 1);
        std::string text = cell_text(cell);
        if (last > max_columns || text.empty()) continue;
        bytes += text.size() + sizeof(std::string) * (last - row.cells.size());
        if (bytes > 2 * max_file_bytes) refuse_size(report_);
        row.cells.resize(last - 1);
        row.cells.push_back(std::move(text));
      }
      if (!row.cells.empty()) rows.push_back(std::move(row));
    });
    return rows;
  }

  const Archive& archive_;
  const FileContent::Speller& spell_;
  const FileReport& report_;
  std::vector<std::string> strings_;
  std::vector<std::string> formats_;
};

}  // namespace

FileContent::FileContent(const std::filesystem::path& file, const std::string& encoding,
                         const Speller& spell, FileReport& report) {
  std::string bytes = read_bytes(file, report);
  if (bytes.starts_with("PK\3\4")) {
    const Archive archive(bytes, report);
    if (archive.has("xl/workbook.xml")) {
      sheets = Workbook(archive, spell, report).sheets();
      if (sheets.empty()) report.fail("is empty");
      return;
    }
    const std::string name = archive.only_name();
    if (name.empty())
      report.fail("is a zip file, but no xlsx; unpack it, or save it as xlsx or CSV");
    bytes = archive.read(name);
  }
  text = to_text(std::move(bytes), encoding, report);
}

}  // namespace tine
