#pragma once

#include "shop/common.hpp"

namespace tine::shop {

/// An exact amount. Its currency is kept beside it.
struct Money {
  static constexpr std::int64_t scale = 10'000;
  /// Amounts stay below this, so that one has at most the 15 digits that a JSON number keeps.
  static constexpr std::int64_t limit = 100'000'000'000 * scale;

  std::int64_t units = 0;  ///< Ten-thousandths.

  friend auto operator<=>(Money, Money) = default;
  friend Money operator+(Money a, Money b) { return {a.units + b.units}; }
  friend Money operator-(Money a, Money b) { return {a.units - b.units}; }
};

/// For comparing with figures that may be rounded.
inline double to_double(Money amount) {
  return static_cast<double>(amount.units) / Money::scale;
}

struct Price {
  Money amount;
  std::string currency;
};

/// Which mark starts the fraction. It matters only for amounts such as 1.299 and 1,299.
enum class DecimalMark { point, comma };

/// Reads a bare, unsigned number: 399.99, 1,999.00, 1.299,00, 1 299, 5.7e+01.
/// Digits after the fourth decimal are rounded.
std::optional<Money> parse_amount(std::string_view text, DecimalMark mark = DecimalMark::point);

/// "$1,999.00", "€12.50", "£3.00", otherwise "CNY 300.00".
std::string format_money(Money amount, std::string_view currency);

inline std::string format_money(const Price& price) {
  return format_money(price.amount, price.currency);
}

/// `amount` times `factor`, to the nearest cent.
Money times(Money amount, double factor);

/// The ISO code for a symbol, a word or a code in any case. "$" is USD and "¥" is CNY, unless the
/// `expected` currency is written so. Some codes are English words too: "all", "try", "cup".
std::optional<std::string> currency_code(std::string_view text, const std::string& expected = "");

/// Throws `bad_setting` unless `text` names a currency.
std::string require_currency(const std::string& text);

/// For what a spreadsheet's number format has in place of a currency, such as "$-1009".
std::string currency_in_format(std::string_view sign);

/// A JSON number that prints as exactly this amount.
Json to_json(Money amount);

inline Json to_json(const Price& price) {
  return {{"price", to_json(price.amount)}, {"currency", price.currency}};
}

/// Reads a JSON number, or a string that `parse_amount` accepts. Empty if it is negative.
std::optional<Money> money_from_json(const Json& json);

/// On that day, one of `base` bought `rate` of `currency`.
struct Rate {
  std::string currency;
  std::string base;
  std::string rate;  ///< A decimal number, as its source wrote it.
  std::string date;  ///< YYYY-MM-DD
};
using Rates = std::vector<Rate>;

/// Whether `text` is a positive decimal number that a rate can hold.
bool is_rate(std::string_view text);

struct Item;

/// Converts prices into the currency in which they are compared.
class Pricing {
 public:
  struct Conversion {
    Money amount;
    std::string date;  ///< Of the oldest rate that was used.
  };

  explicit Pricing(std::string currency, Rates rates = {})
      : currency_(std::move(currency)), rates_(std::move(rates)) {}

  const std::string& currency() const { return currency_; }

  /// To the nearest cent, through as few rates as lead there. Empty if none do.
  std::optional<Conversion> convert(const Price& price, std::string_view to) const;

  /// `price` in the currency of comparison, or as it is if no rate leads there.
  Price for_comparison(const Price& price) const;

  /// Gives the item its converted price, or a note that says why it has none.
  void apply(Item& item) const;

 private:
  std::string currency_;
  Rates rates_;
};

}  // namespace tine::shop
