#include "shop/import/cell_text.hpp"

#include <fmt/chrono.h>

#include "shop/catalog/words.hpp"
#include "tine/readers.hpp"

namespace tine::shop {
namespace {

void flatten(const Json& value, Texts& texts) {
  if (member(value, "name").is_string()) return flatten(value["name"], texts);
  if (value.is_primitive() && !value.is_null()) return texts.push_back(json_cell(value));
  for (const Json& part : value) flatten(part, texts);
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
    const bool is_space = static_cast<unsigned char>(c) <= ' ';
    if (!is_space || (!text.empty() && text.back() != ' ')) text += is_space ? ' ' : c;
  }
  if (text.ends_with(' ')) text.pop_back();
  // A spreadsheet's way to keep leading zeros.
  if (text.size() > 3 && text.starts_with("=\"") && text.ends_with('"'))
    text = text.substr(2, text.size() - 3);
  static const Texts blanks{"null", "NULL", "None", "NaN", "nan", "N/A",      "n/a",
                            "NA",   "#N/A", "\\N",  "-",   "—",   "undefined"};
  return contains(blanks, text) ? "" : text;
}

std::map<DayOrder, std::string> read_days(std::string_view text) {
  const std::string date =
      fmt::format("{}/", joined(split_words(replace_all(text, ".", "-")), "/"));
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
    const bool is_day_first = order == DayOrder::day_first || contains(text, '.');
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
  Texts texts;
  flatten(*value, texts);
  std::erase(texts, "");
  return clean_cell(joined(texts, separator));
}

}  // namespace tine::shop
