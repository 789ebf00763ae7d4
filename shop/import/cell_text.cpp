#include "shop/import/cell_text.hpp"

#include <algorithm>
#include <array>

#include <fmt/chrono.h>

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

std::vector<std::string> read_days(std::string_view text) {
  const std::vector<std::string> parts = split_words(replace_all(text, ".", "-"));
  const auto is_part = [](const std::string& part) { return part.size() <= 4 && is_number(part); };
  if (parts.size() < 3 || !std::all_of(parts.begin(), parts.begin() + 3, is_part)) return {};
  const auto day = [&](int year, int month, int date) {
    return fmt::format("{}{}-{:0>2}-{:0>2}", parts[year].size() == 2 ? "20" : "", parts[year],
                       parts[month], parts[date]);
  };
  if (parts[0].size() == 4) return {day(0, 1, 2)};
  std::vector<std::string> days;
  if (std::stoi(parts[1]) <= 12) days.push_back(day(2, 1, 0));
  if (std::stoi(parts[0]) <= 12 && text.find('.') == npos) days.push_back(day(2, 0, 1));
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
