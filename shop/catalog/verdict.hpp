#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace tine::shop {

/// The reasons for which a search rejects an item.
namespace reason {
inline constexpr std::string_view accessory = "accessory";
inline constexpr std::string_view beyond_limit = "beyond_limit";
inline constexpr std::string_view not_relevant = "not_relevant";
inline constexpr std::string_view other_brand = "other_brand";
inline constexpr std::string_view other_category = "other_category";
inline constexpr std::string_view other_currency = "other_currency";
inline constexpr std::string_view other_model = "other_model";
inline constexpr std::string_view other_platform = "other_platform";
inline constexpr std::string_view other_variant = "other_variant";
inline constexpr std::string_view out_of_stock = "out_of_stock";
inline constexpr std::string_view over_max_price = "over_max_price";
inline constexpr std::string_view under_min_price = "under_min_price";
inline constexpr std::string_view under_min_rating = "under_min_rating";
inline constexpr std::string_view unknown_price = "unknown_price";
inline constexpr std::string_view unknown_rating = "unknown_rating";

/// Whether it says that the item is not the one sought, where the others say that it failed a
/// filter.
inline bool is_mismatch(std::string_view why) {
  return why == accessory || why == not_relevant ||
         (why.starts_with("other_") && why != other_currency);
}
}  // namespace reason

struct Entry;

/// How well an item answers a search.
struct Verdict {
  std::shared_ptr<const Entry> entry;
  float score = 0;
  std::string_view reason;  ///< Why it is removed. Empty for a candidate.
  std::string doubt;        ///< Of a candidate that is not sure: why.
  bool is_near = false;     ///< It is removed, but worth a mention if there is no candidate.
};

}  // namespace tine::shop
