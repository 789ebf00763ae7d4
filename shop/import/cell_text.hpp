#pragma once

#include <map>
#include <string>
#include <string_view>

#include "tine/json.hpp"

namespace tine::shop {

/// One line with single spaces and no HTML. The ways in which exports spell "nothing" become "".
std::string clean_cell(std::string_view cell);

/// A JSON value as a cell would hold it. Lists and objects stay JSON.
std::string json_cell(const Json& value);

/// A cell that holds JSON as plain text: a list is joined by `separator`, and an object gives its
/// name. Any other cell stays as it is.
std::string flatten_cell(std::string cell, std::string_view separator);

enum class DayOrder { day_first, month_first };

/// The days that a date may mean, as YYYY-MM-DD: 2/1/20 is in January or in February. A date that
/// shows its order, such as 2.1.20 or "Jan 2, 2020", is the same day in both.
std::map<DayOrder, std::string> read_days(std::string_view text);

/// YYYY-MM-DD, in UTC.
std::string today(int days_ahead = 0);

/// A number that is known to have a decimal point, written so that 1.299 cannot pass for a
/// thousand.
std::string exact_number(std::string number);

}  // namespace tine::shop
