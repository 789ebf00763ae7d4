#include "shop/import/price_cell.hpp"

#include <map>

#include "shop/catalog/words.hpp"
#include "shop/import/cell_text.hpp"
#include "tine/text.hpp"

namespace tine::shop {

PriceCell::PriceCell(std::string_view text) {
  constexpr std::string_view digits = "0123456789";
  std::string plain = fold(text);
  if (plain.starts_with('\'')) plain.erase(0, 1);  // A spreadsheet's mark for text.
  plain = replace_all(plain, "–", "-");
  if (plain.ends_with(",-") || plain.ends_with(".-")) plain.replace(plain.size() - 1, 1, "00");
  // Remarks that leave the amount as it is.
  for (const std::string_view remark : {"(税込)", "税込", "/-", ":-", " each", " ttc", "*"}) {
    if (plain.ends_with(remark)) plain.erase(plain.size() - remark.size());
  }
  if (plain.size() > 1 && plain.back() == '.' &&
      digits.find(plain[plain.size() - 2]) != std::string_view::npos)
    plain.pop_back();
  auto begin = plain.find_first_of(digits);
  if (begin == std::string::npos) return;
  const auto end = plain.find_last_of(digits) + 1;
  // The point belongs to the number in "$.99", but not in "Rs.99".
  if (begin > 0 && (plain[begin - 1] == '.' || plain[begin - 1] == ',') &&
      !currency_code(plain.substr(0, begin))) {
    --begin;
  }
  number = plain.substr(begin, end - begin);

  const std::string before(trim(plain.substr(0, begin)));
  const std::string after(trim(plain.substr(end)));
  const auto code = currency_code(after);
  const bool says_it_twice = code && resolve_currency(before, *code) == code;  // "$5 CAD"
  unit = says_it_twice ? after : before + after;
}

std::optional<DecimalMark> PriceCell::evident_mark() const {
  const auto last = number.find_last_of(".,");
  if (last == std::string::npos || is_ambiguous() || !parse_amount(number)) return std::nullopt;
  const bool groups = number.find(number[last]) != last;
  return (number[last] == '.') != groups ? DecimalMark::point : DecimalMark::comma;
}

bool PriceCell::is_ambiguous() const {
  return parse_amount(number, DecimalMark::point) != parse_amount(number, DecimalMark::comma);
}

std::string spell_cell(std::string value, bool is_number, std::string_view format) {
  // The locale after the symbol says whose dollar or yen it is.
  static const std::map<std::string_view, const char*> local{
      {"¥-411", "JPY"},  {"￥-411", "JPY"}, {"$-1009", "CAD"}, {"$-C09", "AUD"},
      {"$-1409", "NZD"}, {"$-1004", "SGD"}, {"$-C04", "HKD"},  {"$-404", "TWD"},
      {"$-80A", "MXN"},  {"kr-41D", "SEK"}, {"kr-414", "NOK"}, {"kr.-406", "DKK"}};
  format = format.substr(0, format.find(';'));
  if (const auto at = format.find("[$"); at != std::string_view::npos) {
    format = format.substr(at + 2, format.find(']', at) - at - 2);
    format = local.contains(format) ? local.at(format) : format.substr(0, format.find('-'));
  }
  std::string symbol(format);
  std::erase_if(symbol, [](char c) {
    return std::string_view("#0,.\\\" _()*-?").find(c) != std::string_view::npos;
  });
  if (is_number && symbol == "%") value = fmt::format("{:.13g}", std::stod(value) * 100);
  if (is_number) value = exact_number(std::move(value));
  return !symbol.empty() && currency_code(symbol) && parse_amount(fold(value))
             ? value + ' ' + symbol
             : value;
}

std::optional<std::string> resolve_currency(std::string_view unit, const std::string& context) {
  static const std::map<std::string, std::string_view> shared{
      {"$", "ARS AUD BRL CAD CLP COP HKD MXN NZD SGD TWD"},
      {"¥", "JPY"},
      {"元", "HKD MOP TWD"},
      {"£", "EGP"},
      {"rs", "LKR NPR PKR"},
      {"rs.", "LKR NPR PKR"},
      {"kr", "DKK ISK NOK SEK"},
      {"kr.", "DKK ISK NOK SEK"},
      {"r", "ZAR"}};
  const auto symbol = fold(unit);
  if (const auto users = shared.find(symbol); users != shared.end() && context.size() == 3 &&
                                              users->second.find(context) != std::string_view::npos)
    return context;
  return currency_code(symbol);
}

}  // namespace tine::shop
