#pragma once

#include <filesystem>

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
std::vector<Rate> read_rates(const std::filesystem::path& file, const RateDefaults& defaults,
                             FileReport& report);

std::filesystem::path rates_file(const std::filesystem::path& data_folder);

/// None if the folder has no such file.
std::vector<Rate> stored_rates(const std::filesystem::path& data_folder);

/// Adds the rates, each in place of any between the same two currencies that is not newer.
void store_rates(const std::filesystem::path& data_folder, const std::vector<Rate>& rates);

Json to_json(const std::vector<Rate>& rates);

}  // namespace tine::shop
