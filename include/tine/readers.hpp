#pragma once

// Readers of the files that people export: CSV, xlsx, JSON, XML and HTML. Link with tine::files.

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tine/json.hpp"

namespace tine {

/// What was made of one file. Its errors and notices name the file.
class FileReport {
 public:
  struct Fault {
    std::size_t line = 0;
    std::string reason;
  };

  /// All are counted, and the first thousand kept.
  struct Rows {
    std::size_t count = 0;
    std::vector<Fault> first;
  };

  explicit FileReport(const std::filesystem::path& path,
                      std::function<void(std::string)> notice = {});

  /// Throws `bad_input`. The readers fail through it.
  [[noreturn]] void fail(std::string_view cause) const;

  /// Says each thing once.
  void assume(std::string_view text);
  void skip(std::size_t line, std::string_view reason);
  /// For a row that was kept.
  void warn(std::size_t line, std::string_view reason);
  /// Counts the rows that got no notice of their own.
  void finish() const;

  std::string file;
  std::string format;  ///< Such as "JSON Lines".
  std::vector<std::string> assumptions;
  Rows skipped;
  Rows warnings;

  // For the caller to fill in.
  std::map<std::string, std::string> columns;  ///< The header used for each field.
  std::size_t items = 0;                       ///< How many rows were kept.
  std::size_t defaults = 0;  ///< How often a value that the file left out was assumed.

 private:
  void add(Rows& rows, std::size_t line, std::string_view verb, std::string_view reason);
  void tell(std::string_view text) const;

  std::function<void(std::string)> notice_;
};

/// A file's text in UTF-8, with no byte order mark and with "\n" between lines. An empty `encoding`
/// is found out. It refuses a file that is empty, no text, or larger than 512 MiB.
std::string text_in_file(const std::filesystem::path& file, const std::string& encoding,
                         FileReport& report);

struct Row {
  std::size_t line = 0;  ///< Where it starts, from 1.
  std::vector<std::string> cells;
  bool has_unclosed_quote = false;
};

/// Gives a table's rows in turn. A copy goes on from the same place by itself.
using RowReader = std::function<std::optional<Row>()>;

/// Reads rows from text whose lines end in "\n". A stray quote is kept as text, so that it
/// cannot swallow the rows after it.
class CsvReader {
 public:
  /// `text` must outlive it.
  CsvReader(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  /// Empty after the last row.
  std::optional<Row> operator()();

  /// What it has yet to read.
  std::string_view rest() const { return rest_; }

 private:
  std::optional<std::string> take_quoted_cell();
  std::string take_plain_cell();

  std::string_view rest_;
  char separator_;
  std::size_t line_ = 1;
};

struct Sheet {
  std::string name;
  RowReader rows;  ///< All have one width.
};

/// A file's text or, of an xlsx file, its visible sheets that are not empty.
struct FileContent {
  /// Gives the text of a cell that is no date, from its value and its format, such as "0.00 €".
  using Speller =
      std::function<std::string(std::string value, bool is_number, std::string_view format)>;

  /// A zip of one file is read as that file. An empty `encoding` is found out.
  FileContent(const std::filesystem::path& file, const std::string& encoding, const Speller& spell,
              FileReport& report);

  std::string text;
  std::vector<Sheet> sheets;
};

/// Whether it starts as the text for `each_json_object` does.
bool is_json(std::string_view text);

/// Whether a file's only object, with these keys at any depth, is a row and no wrapper around the
/// rows. `has_list` says that it has a list with a name such as "items".
using IsRow = std::function<bool(const std::vector<std::string>& keys, bool has_list)>;

/// Calls `use` with each value, and its line, of JSON Lines, of an array, or of the arrays in an
/// object. One that cannot be read is null. Only one at a time is kept in memory.
void each_json_object(std::string_view text, const IsRow& is_row, FileReport& report,
                      const std::function<void(Json, std::size_t)>& use);

struct XmlElement {
  std::string name;  ///< Without its namespace.
  std::vector<std::pair<std::string, std::string>> attributes;
  std::string text;  ///< With that of its children, in order.
  std::vector<XmlElement> children;
  std::size_t line = 0;

  /// "" if it is absent.
  std::string attribute(std::string_view key) const;
};

/// Calls `use` with each outermost element that has one of `names`, and keeps no more than that in
/// memory. It loads no DTD and expands no entity of the file's own.
void each_element(std::string_view xml, const std::vector<std::string_view>& names,
                  const FileReport& report, const std::function<void(const XmlElement&)>& use);

/// The text that a piece of HTML shows. Plain text stays as it is, with any "<New>" or "<5 kg".
std::string html_to_text(std::string_view html);

}  // namespace tine
