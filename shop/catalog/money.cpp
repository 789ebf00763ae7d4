#include "shop/catalog/money.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include <fmt/format.h>

#include "tine/text.hpp"

namespace tine::shop {
namespace {

constexpr int decimals = 4;
constexpr int max_exponent = 400;
constexpr auto npos = std::string_view::npos;

bool all_digits(std::string_view text) {
  return text.find_first_not_of("0123456789") == npos;
}

/// Removes a trailing exponent such as "e+01" from `text`. Empty if it is malformed.
std::optional<int> take_exponent(std::string_view& text) {
  const auto at = text.find_first_of("eE");
  if (at == npos) return 0;
  auto digits = text.substr(at + 1);
  text = text.substr(0, at);
  if (digits.starts_with('+')) digits.remove_prefix(1);
  int exponent = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), exponent);
  if (error != std::errc{} || end != digits.end()) return std::nullopt;
  return std::clamp(exponent, -max_exponent, max_exponent);
}

/// Where the fraction's mark stands, or the end of `text`.
std::size_t find_decimal_mark(std::string_view text, DecimalMark mark) {
  const auto last = text.find_last_of(".,");
  if (last == npos || text.find(text[last]) != last) return text.size();
  const bool may_group = text.size() - last == 4 && last >= 1 && last <= 3 && text[0] != '0' &&
                         all_digits(text.substr(0, last));
  const char expected = mark == DecimalMark::point ? '.' : ',';
  return may_group && text[last] != expected ? text.size() : last;
}

/// The digits of "1,999" or of India's "1,24,999". Empty if the groups are irregular.
std::optional<std::string> ungroup(std::string_view text) {
  const auto first = text.find_first_of(".,' ");
  if (first == npos) return std::string(text);
  if (first == 0 || first > 3) return std::nullopt;
  for (auto at = first; at != npos;) {
    const auto next = text.find(text[first], at + 1);
    const auto size = std::min(next, text.size()) - at - 1;
    if (size != 3 && (size != 2 || next == npos || text[first] != ',')) return std::nullopt;
    at = next;
  }
  return replace_all(text, text.substr(first, 1), "");
}

/// The amount whose units are the first `count` of `digits`, padded with zeros or rounded.
std::optional<Money> from_digits(std::string_view digits, std::ptrdiff_t count) {
  const auto digit = [&](std::ptrdiff_t i) {
    return i >= 0 && i < std::ssize(digits) ? digits[i] - '0' : 0;
  };
  std::int64_t units = 0;
  for (std::ptrdiff_t i = 0; i < count && units < Money::limit; ++i) units = units * 10 + digit(i);
  if (digit(count) >= 5) ++units;
  if (units >= Money::limit) return std::nullopt;
  return Money{units};
}

std::string with_plain_spaces(std::string_view text) {
  return replace_all(replace_all(replace_all(text, "\u00a0", " "), "\u202f", " "), "’", "'");
}

std::string prefix_of(std::string_view currency) {
  if (currency == "USD") return "$";
  if (currency == "EUR") return "€";
  if (currency == "GBP") return "£";
  return currency.empty() ? "" : fmt::format("{} ", currency);
}

}  // namespace

std::optional<Money> parse_amount(std::string_view text, DecimalMark mark) {
  const std::string plain = with_plain_spaces(text);
  auto number = trim(plain);
  const auto exponent = take_exponent(number);
  const auto point = find_decimal_mark(number, mark);
  const auto whole = ungroup(number.substr(0, point));
  if (!exponent || !whole) return std::nullopt;
  const auto digits = *whole + std::string(number.substr(std::min(point + 1, number.size())));
  if (digits.empty() || !all_digits(digits)) return std::nullopt;
  return from_digits(digits, std::ssize(*whole) + *exponent + decimals);
}

std::string format_money(Money amount, std::string_view currency) {
  auto whole = std::to_string(std::abs(amount.units / Money::scale));
  for (auto at = std::ssize(whole) - 3; at > 0; at -= 3) whole.insert(at, ",");
  auto fraction = fmt::format("{:04}", std::abs(amount.units % Money::scale));
  while (fraction.size() > 2 && fraction.ends_with('0')) fraction.pop_back();
  return fmt::format("{}{}{}.{}", amount.units < 0 ? "-" : "", prefix_of(currency), whole,
                     fraction);
}

Money times(Money amount, double factor) {
  constexpr std::int64_t cent = Money::scale / 100;
  return {std::llround(static_cast<long double>(amount.units) * factor / cent) * cent};
}

Json to_json(Money amount) {
  if (amount.units % Money::scale == 0) return amount.units / Money::scale;
  // Both operands are exact, so this is the double nearest to the amount, and it reads back.
  return static_cast<double>(amount.units) / Money::scale;
}

std::optional<Money> money_from_json(const Json& json) {
  if (json.is_number()) return parse_amount(json.dump());
  if (json.is_string()) return parse_amount(json.get_ref<const std::string&>());
  return std::nullopt;
}

}  // namespace tine::shop
