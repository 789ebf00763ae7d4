#pragma once

#include <unordered_set>

#include "shop/import/platform.hpp"
#include "tine/readers.hpp"

namespace tine::shop {

/// One row's text, field by field, whatever format it came from.
struct Record : ByField<std::string> {
  std::size_t line = 0;
  std::size_t number = 0;              ///< Among the rows of data, from 1.
  const Platform* platform = nullptr;  ///< If the row is that of one with a name.
  bool is_variant = false;
  bool is_parent = false;  ///< It is no offer even with no variants in the file.
  bool is_part = false;    ///< It is an offer only as a variant of another row.
  std::string skip;        ///< Why it is no offer.
};

using Walk = std::function<void(const std::function<void(Record&)>& use)>;

/// One walk through a file. A file is walked again rather than kept, since its records take many
/// times its size.
struct Pass {
  const ReadOptions& options;
  FileReport& report;
  std::function<void(Record&)> use;
};

/// Makes records of rows under one header, by its platform's rules.
class RecordMaker {
 public:
  /// Of a field's columns it takes the best that `is_filled`, and tells the report which.
  RecordMaker(Columns columns, const std::function<bool(std::size_t)>& is_filled, const Pass& pass);

  void add(const Row& row, std::size_t number);

 private:
  bool holds(const Platform::Condition& condition, const Row& row, bool is_repeated) const;
  void read_cells(const Row& row, Record& record) const;

  Columns columns_;
  const Pass& pass_;
  std::map<std::string, std::vector<std::size_t>> tested_;  ///< The columns of the rules' names.
  std::vector<std::size_t> hints_;  ///< Unused columns that look as if they changed prices.
  std::string currency_;            ///< From the header.
  std::unordered_set<std::string> ids_;
};

/// For formats in which each row names its own cells.
class NamedRows {
 public:
  explicit NamedRows(const Pass& pass) : pass_(pass) {}

  void add(std::map<std::string, std::string> cells, std::size_t line);
  void skip(std::size_t line, std::string_view reason);
  std::size_t count() const { return count_; }

 private:
  const Pass& pass_;
  std::size_t count_ = 0;
  std::map<std::pair<std::vector<std::string>, std::vector<bool>>, RecordMaker> makers_;
};

/// Reads a Google Merchant feed in RSS or Atom, or other XML with one element for each product.
void read_feed(std::string_view xml, const Pass& pass);

/// Reads JSON Lines, an array of objects, or an object that holds such an array.
void read_json(std::string_view text, const Pass& pass);

/// Reads whichever of the `readings` has the best header: a sheet, or a text under each separator.
/// Broken rows are reported and left out. `start` is for the message if none has a header.
void read_table(const std::vector<RowReader>& readings, std::string_view start, const Pass& pass);

/// The text under each usual separator.
std::vector<RowReader> csv_readings(std::string_view text);

/// 2 for a table with titles and prices, 1 for one with titles, otherwise 0.
int table_promise(const RowReader& rows, const ReadOptions& options);

}  // namespace tine::shop
