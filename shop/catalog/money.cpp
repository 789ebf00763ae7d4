#include "shop/catalog/money.hpp"

#include <unicode/ucurr.h>

#include "shop/catalog/item.hpp"
#include "shop/catalog/words.hpp"

namespace tine::shop {
namespace {

const Json& currencies() {
  static const Json file = yaml_to_json(embedded::catalog_currencies);
  return file;
}

/// Removes a trailing exponent such as "e+01" from `text`. Empty if it is malformed.
std::optional<int> take_exponent(std::string_view& text) {
  const auto at = text.find_first_of("eE");
  if (at == npos) return 0;
  auto figure = std::exchange(text, text.substr(0, at)).substr(at + 1);
  if (figure.starts_with('+')) figure.remove_prefix(1);
  constexpr int largest = 400;
  int exponent = 0;
  const auto [end, error] = std::from_chars(figure.begin(), figure.end(), exponent);
  if (error != std::errc{} || end != figure.end()) return std::nullopt;
  return std::clamp(exponent, -largest, largest);
}

/// Where the fraction's mark stands, or the end of `text`.
std::size_t find_decimal_mark(std::string_view text, DecimalMark mark) {
  const auto last = text.find_last_of(".,");
  if (last == npos || text.find(text[last]) != last) return text.size();
  const bool may_group = text.size() - last == 4 && last >= 1 && last <= 3 && text[0] != '0' &&
                         is_number(text.substr(0, last));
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

__extension__ using Wide = __int128;

constexpr std::size_t max_rate_digits = 14;

/// Carried between rates, so that only the last step rounds.
constexpr Wide guard = 100'000'000;

/// What stands above the line, and what below.
std::pair<Wide, Wide> to_fraction(std::string_view rate) {
  Wide above = 0;
  Wide below = 1;
  for (std::size_t at = 0; at < rate.size(); ++at) {
    if (rate[at] != '.') above = (above * 10) + (rate[at] - '0');
    if (at > rate.find('.')) below *= 10;
  }
  return {above, below};
}

struct Stop {
  std::string_view currency;
  Wide amount = 0;
  std::string_view date;
};

}  // namespace

std::optional<Money> parse_amount(std::string_view text, DecimalMark mark) {
  const std::string plain =
      replace_all(replace_all(replace_all(text, "\u00a0", " "), "\u202f", " "), "’", "'");
  auto number = trim(plain);
  const auto exponent = take_exponent(number);
  const auto point = find_decimal_mark(number, mark);
  const auto whole = ungroup(number.substr(0, point));
  if (!exponent || !whole) return std::nullopt;
  const auto all = *whole + std::string(number.substr(std::min(point + 1, number.size())));
  if (!is_number(all)) return std::nullopt;
  // The units are the digits up to the fourth decimal, padded with zeros or rounded.
  const std::ptrdiff_t count = std::ssize(*whole) + *exponent + 4;
  const auto digit = [&](auto at) { return at >= 0 && at < std::ssize(all) ? all[at] - '0' : 0; };
  std::int64_t units = 0;
  for (long at = 0; at < count && units < Money::limit; ++at) units = units * 10 + digit(at);
  if (digit(count) >= 5) ++units;
  return units < Money::limit ? std::optional(Money{units}) : std::nullopt;
}

std::string format_money(Money amount, std::string_view currency) {
  auto whole = std::to_string(std::abs(amount.units / Money::scale));
  for (auto at = std::ssize(whole) - 3; at > 0; at -= 3) whole.insert(at, ",");
  auto fraction = fmt::format("{:04}", std::abs(amount.units % Money::scale));
  while (fraction.size() > 2 && fraction.ends_with('0')) fraction.pop_back();
  static const std::map<std::string_view, std::string> signs{
      {"", ""}, {"USD", "$"}, {"EUR", "€"}, {"GBP", "£"}};
  const auto sign = signs.contains(currency) ? signs.at(currency) : std::string(currency) + ' ';
  return fmt::format("{}{}{}.{}", amount.units < 0 ? "-" : "", sign, whole, fraction);
}

Money times(Money amount, double factor) {
  constexpr std::int64_t cent = Money::scale / 100;
  return {std::llround(static_cast<long double>(amount.units) * factor / cent) * cent};
}

Json to_json(Money amount) {
  if (amount.units % Money::scale == 0) return amount.units / Money::scale;
  // Both operands are exact, so this is the double nearest to the amount, and it reads back.
  return to_double(amount);
}

std::optional<Money> money_from_json(const Json& json) {
  if (json.is_number()) return parse_amount(json.dump());
  return json.is_string() ? parse_amount(json.get_ref<const std::string&>()) : std::nullopt;
}

std::optional<std::string> currency_code(std::string_view text, const std::string& expected) {
  static const auto codes = [] {
    std::map<std::string, std::string, std::less<>> all;
    UErrorCode status = U_ZERO_ERROR;
    const icu::LocalUEnumerationPointer list(
        ucurr_openISOCurrencies(UCURR_COMMON | UCURR_NON_DEPRECATED, &status));
    while (const char* code = uenum_next(list.getAlias(), nullptr, &status)) all[fold(code)] = code;
    for (const auto& [code, spellings] : currencies().at("spellings").items()) {
      for (const std::string spelling : spellings) all[fold(spelling)] = code;
    }
    return all;
  }();
  const std::string sign = fold(text);
  if (contains(member(currencies().at("shared"), sign), expected)) return expected;
  const std::string* code = value_at(codes, trim(sign));
  return code == nullptr ? std::nullopt : std::optional(*code);
}

std::string require_currency(const std::string& text) {
  if (const auto code = currency_code(text)) return *code;
  fail(bad_setting, "the currency must be an ISO code such as USD, not {}", one_line(text));
}

std::string currency_in_format(std::string_view sign) {
  return currencies().at("in_formats").value(sign, std::string(sign.substr(0, sign.find('-'))));
}

bool is_rate(std::string_view text) {
  return text.size() <= max_rate_digits && text.find_first_not_of("0123456789.") == npos &&
         std::ranges::count(text, '.') <= 1 && to_fraction(text).first > 0;
}

auto Pricing::convert(const Price& price, std::string_view to) const -> std::optional<Conversion> {
  if (price.currency == to) return Conversion{price.amount};
  std::vector<Stop> reached{{price.currency, price.amount.units * guard}};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const Stop from = reached[next];
    for (const Rate& rate : rates_) {
      const bool buys = rate.base == from.currency;
      if (!buys && rate.currency != from.currency) continue;
      const std::string_view other = buys ? rate.currency : rate.base;
      if (contains(reached, other, &Stop::currency)) continue;
      const auto [above, below] = to_fraction(rate.rate);
      const Wide amount = buys ? from.amount * above / below : from.amount * below / above;
      if (amount >= Money::limit * guard) continue;
      const auto date = from.date.empty() || rate.date < from.date ? rate.date : from.date;
      constexpr Wide cent = Money::scale / 100;
      const auto rounded = static_cast<std::int64_t>(((amount / guard) + (cent / 2)) / cent * cent);
      if (other == to) return Conversion{{rounded}, std::string(date)};
      reached.push_back({other, amount, date});
    }
  }
  return std::nullopt;
}

Price Pricing::for_comparison(const Price& price) const {
  const auto conversion = convert(price, currency_);
  return conversion ? Price{conversion->amount, currency_} : price;
}

void Pricing::apply(Item& item) const {
  if (!item.price) item.note = "the price is unknown";
  if (!item.price || item.currency == currency_) return;
  const auto conversion = convert({*item.price, item.currency}, currency_);
  if (!conversion) {
    item.note = "not converted: there is no rate from " + item.currency + " to " + currency_;
    return;
  }
  item.converted = {conversion->amount, currency_};
  item.rate_date = conversion->date;
}

}  // namespace tine::shop
