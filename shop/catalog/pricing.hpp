#pragma once

#include "shop/catalog/item.hpp"

namespace tine::shop {

/// On that day, one of `base` bought `rate` of `currency`.
struct Rate {
  std::string currency;
  std::string base;
  std::string rate;  ///< A decimal number, as its source wrote it.
  std::string date;  ///< YYYY-MM-DD
};

/// Whether `text` is a positive decimal number that a rate can hold.
bool is_rate(std::string_view text);

/// Converts prices into the currency in which they are compared.
class Pricing {
 public:
  struct Conversion {
    Money amount;
    std::string date;  ///< Of the oldest rate that was used.
  };

  explicit Pricing(std::string currency, std::vector<Rate> rates = {})
      : currency_(std::move(currency)), rates_(std::move(rates)) {}

  const std::string& currency() const { return currency_; }

  /// To the nearest cent, through as few rates as lead there. Empty if none do.
  std::optional<Conversion> convert(const Price& price, const std::string& to) const;

  /// `price` in the currency of comparison, or as it is if no rate leads there.
  Price for_comparison(const Price& price) const;

  /// Gives the item its converted price, or a note that says why it has none.
  void apply(Item& item) const;

 private:
  std::string currency_;
  std::vector<Rate> rates_;
};

}  // namespace tine::shop
