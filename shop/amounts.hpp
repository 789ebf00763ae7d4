#pragma once

#include "shop/catalog/money.hpp"
#include "shop/wordings.hpp"

namespace tine::shop {

/// An amount of money in running text.
struct Amount {
  Money value;        ///< `Money::limit` if the figure cannot be read.
  std::string mark;   ///< The currency's symbol, word or code as written; "" for a bare figure.
  std::size_t begin;  ///< In bytes, mark included.
  std::size_t end;
  std::optional<Money> as_thousands;  ///< The other reading of "1.299".
  bool is_in_cents = false;           ///< As written. `value` is in whole units.

  /// "$" also stands for other dollars and pesos, and "¥" for the yen.
  bool could_be_in(std::string_view currency) const;
};

/// Finds figures, in digits or in English or Chinese words, that have a currency beside them, have
/// two decimals, or stand next to a word such as "costs", "under" or 以内. Expects text that went
/// through `to_plain_width`.
std::vector<Amount> find_amounts(std::string_view text);

/// The same for a user's words, where "1.000" is a thousand: nobody budgets in tenths of a cent.
std::vector<Amount> find_users_amounts(std::string_view text);

/// Every number in digits, in order, whatever it counts.
std::vector<double> numbers_in(std::string_view text);

/// Whether `text` has the number in words, in `language` or, if that is empty, in any common one.
bool spells(std::string_view text, std::int64_t number, std::string_view language = "");

}  // namespace tine::shop
