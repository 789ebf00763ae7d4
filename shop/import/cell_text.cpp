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
  const std::string date = joined(split_words(replace_all(text, ".", "-")), "/") + '/';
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
  return fmt::format("{:%Y-%m-%d}", fmt::gmtime(std::time(nullptr) + (86'400L * days_ahead)));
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

PriceCell::PriceCell(std::string_view text) {
  std::string plain = fold(text);
  if (plain.starts_with('\'')) plain.erase(0, 1);  // A spreadsheet's mark for text.
  plain = replace_all(plain, "–", "-");
  if (plain.ends_with(",-") || plain.ends_with(".-")) plain.replace(plain.size() - 1, 1, "00");
  // Remarks that leave the amount as it is.
  for (const std::string_view remark : {"(税込)", "税込", "/-", ":-", " each", " ttc", "*"}) {
    if (plain.ends_with(remark)) plain.erase(plain.size() - remark.size());
  }
  if (plain.size() > 1 && plain.back() == '.' && is_digit(plain.end()[-2])) plain.pop_back();
  auto begin = plain.find_first_of(digits);
  if (begin == npos) return;
  const auto end = plain.find_last_of(digits) + 1;
  // The point belongs to the number in "$.99", but not in "Rs.99".
  if (begin > 0 && (plain[begin - 1] == '.' || plain[begin - 1] == ',') &&
      !currency_code(plain.substr(0, begin)))
    --begin;
  number = plain.substr(begin, end - begin);

  const std::string before(trim(plain.substr(0, begin)));
  const std::string after(trim(plain.substr(end)));
  const auto code = currency_code(after);
  const bool says_it_twice = code && currency_code(before, *code) == code;  // "$5 CAD"
  unit = says_it_twice ? after : before + after;
}

std::optional<DecimalMark> PriceCell::evident_mark() const {
  const auto last = number.find_last_of(".,");
  if (last == npos || is_ambiguous() || !parse_amount(number)) return std::nullopt;
  const bool groups = number.find(number[last]) != last;
  return (number[last] == '.') != groups ? DecimalMark::point : DecimalMark::comma;
}

bool PriceCell::is_ambiguous() const {
  return parse_amount(number, DecimalMark::point) != parse_amount(number, DecimalMark::comma);
}

std::string spell_cell(std::string value, bool is_number, std::string_view format) {
  format = format.substr(0, format.find(';'));
  std::string symbol(format);
  if (const auto at = format.find("[$"); at != npos)
    symbol = currency_in_format(format.substr(at + 2, format.find(']', at) - at - 2));
  std::erase_if(symbol, [](char c) { return contains("#0,.\\\" _()*-?", c); });
  if (is_number && symbol == "%") value = fmt::format("{:.13g}", std::stod(value) * 100);
  if (is_number) value = exact_number(std::move(value));
  return currency_code(symbol) && parse_amount(fold(value)) ? value + ' ' + symbol : value;
}

}  // namespace tine::shop
