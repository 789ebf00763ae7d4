#include "shop/catalog/words.hpp"
#include "shop/import/cell_text.hpp"

namespace tine::shop {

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
