#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "shop/catalog/money.hpp"

namespace tine::shop {

/// An empty platform or country stands for any.
struct ShippingRule {
  std::string platform;
  std::string to;
  std::string currency;  ///< Of its amounts.
  std::optional<Money> shipping;
  std::optional<Money> per_kg;
  std::optional<Money> free_from;  ///< The price from which shipping is free.
  std::optional<double> duty_percent;
  std::optional<Money> duty_from;  ///< The price from which duty is due.
};

/// The user's estimates of shipping and duty, the most specific first.
using ShippingTable = std::vector<ShippingRule>;

/// Empty if there is no such file. Throws `bad_setting`, naming the rule, if it is not valid.
ShippingTable load_shipping_table(const std::filesystem::path& file);

/// The ISO code for a country's code, or for its name in English, Chinese or Japanese; or "".
std::string country_code(std::string_view text);

/// Throws `bad_input` for what `country_code` does not know.
std::string require_country(std::string_view text);

}  // namespace tine::shop
