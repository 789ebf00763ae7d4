#pragma once

#include "shop/catalog/pricing.hpp"
#include "tine/readers.hpp"

namespace tine::shop {

/// What a user's table may leave out.
struct RateDefaults {
  std::string base;
  std::string date;
};

/// Reads the ECB's XML, CSV or zip, daily or historical, or a table of currency, rate, base and
/// date. Each currency gets its latest rate.
std::vector<Rate> read_rates(const fs::path& file, const RateDefaults& defaults,
                             FileReport& report);

inline constexpr std::string_view rates_file = "rates.json";

/// None if the folder has no such file.
std::vector<Rate> stored_rates(const fs::path& data_folder);

/// Adds the rates, each in place of any between the same two currencies that is not newer.
void store_rates(const fs::path& data_folder, const std::vector<Rate>& rates);

Json to_json(const std::vector<Rate>& rates);

}  // namespace tine::shop
