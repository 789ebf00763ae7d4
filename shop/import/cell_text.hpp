#pragma once

#include "shop/catalog/money.hpp"

namespace tine::shop {

/// One line with single spaces and no HTML. The ways in which exports spell "nothing" become "".
std::string clean_cell(std::string_view cell);

/// A JSON value as a cell would hold it. Lists and objects stay JSON.
std::string json_cell(const Json& value);

/// Turns a cell that holds JSON into text: a list is joined, and an object gives its name.
std::string flatten_cell(std::string cell, std::string_view separator);

enum class DayOrder { day_first, month_first };

/// The days that a date may mean, as YYYY-MM-DD: 2/1/20 is in January or in February. A date that
/// shows its order, such as 2.1.20 or "Jan 2, 2020", is the same day in both.
std::map<DayOrder, std::string> read_days(std::string_view text);

/// YYYY-MM-DD, in UTC.
std::string today(int days_ahead = 0);

/// A number with a decimal point, written so that 1.299 cannot pass for a thousand.
std::string exact_number(std::string number);

/// A price as a shop wrote it, such as "$1,999.00" or "1.299,00 €", taken apart.
struct PriceCell {
  explicit PriceCell(std::string_view text);

  /// The decimal mark, if this price alone shows it: 12,50 does and 1,250 does not.
  std::optional<DecimalMark> evident_mark() const;

  /// Whether the amount depends on the decimal mark.
  bool is_ambiguous() const;

  std::string number;
  std::string unit;  ///< Whatever stands around the number.
};

/// A spreadsheet's cell with the currency that its format shows, as in `#,##0.00\ [$€-407]`.
std::string spell_cell(std::string value, bool is_number, std::string_view format);

}  // namespace tine::shop
