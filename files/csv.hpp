#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tine {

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
  CsvReader(std::string_view text, char separator) : rest_(text), separator_(separator) {}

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

}  // namespace tine
