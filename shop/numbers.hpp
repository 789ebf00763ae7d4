#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace tine::shop {

/// Every number in digits, in order, whatever it counts.
std::vector<double> numbers_in(std::string_view text);

/// Whether `text` has the number in words, in `language` or, if that is empty, in any common one.
bool spells(std::string_view text, std::int64_t number, std::string_view language = "");

}  // namespace tine::shop
