#include "shop/import/cell_text.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <ctime>

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "shop/catalog/words.hpp"
#include "tine/json_text.hpp"
#include "tine/readers.hpp"
#include "tine/text.hpp"

namespace tine::shop {
namespace {

constexpr auto npos = std::string_view::npos;

void flatten(const Json& value, std::string_view separator, std::string& text) {
  if (const Json& name = member(value, "name"); name.is_string())
    return flatten(name, separator, text);
  if (value.is_structured()) {
    for (const Json& part : value) flatten(part, separator, text);
  } else if (!value.is_null()) {
    text.append(text.empty() ? "" : separator) += json_cell(value);
  }
}

}  // namespace

std::string clean_cell(std::string_view cell) {
  if (cell.empty()) return "";
  std::string plain;
  if (cell.find_first_of("<&\xC2\xE2") != npos) {
    plain = html_to_text(cell);
    // Feeds escape their HTML, and some escape it twice.
    if (plain != cell) plain = html_to_text(plain);
    cell = plain = replace_all(replace_all(plain, "\u00a0", " "), "\u200b", "");
  }
  std::string text;
  text.reserve(cell.size());
  for (const char c : cell) {
    if (static_cast<unsigned char>(c) > ' ') {
      text += c;
    } else if (!text.empty() && text.back() != ' ') {
      text += ' ';
    }
  }
  if (text.ends_with(' ')) text.pop_back();
  // A spreadsheet's way to keep leading zeros.
  if (text.size() > 3 && text.starts_with("=\"") && text.ends_with('"'))
    text = text.substr(2, text.size() - 3);
  constexpr std::array<std::string_view, 13> blanks = {"null", "NULL", "None",     "NaN",  "nan",
                                                       "N/A",  "n/a",  "NA",       "#N/A", "\\N",
                                                       "-",    "—",    "undefined"};
  return std::ranges::count(blanks, text) > 0 ? "" : text;
}

std::map<DayOrder, std::string> read_days(std::string_view text) {
  const std::string date =
      fmt::format("{}/", fmt::join(split_words(replace_all(text, ".", "-")), "/"));
  const auto read = [&](std::string_view form) -> std::string {
    for (const char* year : {"%y", "%Y"}) {
      std::tm time{};
      const char* rest = strptime(date.c_str(), replace_all(form, "year", year).c_str(), &time);
      const auto day = std::chrono::year(time.tm_year + 1900) / (time.tm_mon + 1) / time.tm_mday;
      if (rest != nullptr && *rest == '/' && time.tm_year >= 0 && day.ok())
        return fmt::format("{:%Y-%m-%d}", time);
    }
    return "";
  };
  std::map<DayOrder, std::string> days;
  for (const DayOrder order : {DayOrder::day_first, DayOrder::month_first}) {
    const bool is_day_first = order == DayOrder::day_first || text.find('.') != npos;
    for (const char* form :
         {"%Y/%m/%d", "%d/%b/year", "%b/%d/year", is_day_first ? "%d/%m/year" : "%m/%d/year"}) {
      if (const std::string day = read(form); !day.empty()) days.try_emplace(order, day);
    }
  }
  return days;
}

std::string today(int days_ahead) {
  return fmt::format("{:%Y-%m-%d}",
                     fmt::gmtime(std::time(nullptr) + (std::time_t{86'400} * days_ahead)));
}

std::string exact_number(std::string number) {
  if (number.size() > 4 && number[number.size() - 4] == '.') number += '0';
  return number;
}

std::string json_cell(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_null()) return "";
  return value.is_number() ? exact_number(value.dump()) : dump_json(value);
}

std::string flatten_cell(std::string cell, std::string_view separator) {
  if (!cell.starts_with('[') && !cell.starts_with('{')) return cell;
  auto value = parse_json(cell);
  // Python prints its lists with single quotes.
  if (!value) value = parse_json(replace_all(cell, "'", "\""));
  if (!value) return cell;
  std::string text;
  flatten(*value, separator, text);
  return clean_cell(text);
}

}  // namespace tine::shop
