#pragma once

#include "shop/catalog/money.hpp"

namespace tine::shop {

/// The `source` of an offer that a product source gave.
inline constexpr std::string_view live_source = "live";

inline constexpr std::string_view details_key = "details";

/// One shop's offer of one product. Text that the shop did not give is empty.
struct Item {
  std::string id;  ///< `platform:id-in-the-file`.
  std::string platform;
  std::string title;
  std::optional<Money> price;
  std::string currency;
  std::string source = "catalog";
  std::string brand;
  std::string model;
  std::string category;
  std::string material;
  std::string color;
  std::string size;
  std::string condition;  ///< Empty for a new item.
  std::string gtin;       ///< 14 digits.
  std::string description;
  std::string attributes;  ///< A JSON object of texts.
  std::string url;
  std::optional<double> rating;  ///< Out of 5.
  std::optional<bool> in_stock;
  std::optional<double> weight_kg;
  std::map<std::string, Money> shipping;  ///< In its currency, by country; "*" stands for any.

  // Set by `Pricing`, and not stored.
  std::optional<Price> converted;
  std::string rate_date;
  std::string note;  ///< Why its price cannot be compared with others.

  // Set by a search.
  std::string doubt;    ///< Why it may not be what was asked for. Empty if it surely is.
  std::string missed;   ///< The filter that it failed, if it only came close.
  std::string fits_by;  ///< The listing that says it fits the model, where its own does not.

  /// The converted price if there is one, else its own.
  std::optional<Price> compared_price() const;
};
using Items = std::vector<Item>;

/// Leaves out empty fields and, unless `in_full`, those that no model needs: it pays for every
/// token. A live offer keeps its fees, its weight and, under `details_key`, the start of its texts,
/// since there is no catalogue to look them up in.
Json to_json(const Item& item, bool in_full = false);

/// Fields that are missing or of the wrong type keep their defaults.
Item item_from_json(const Json& json);

/// What is stored of an item, as text. The order is that of the columns in catalog.db.
inline constexpr std::array stored_fields = {
    "id",       "platform", "title",    "currency",  "brand",    "model",       "category",
    "material", "color",    "size",     "condition", "gtin",     "description", "url",
    "price",    "rating",   "in_stock", "weight_kg", "shipping", "attributes"};
using StoredItem = std::array<std::string, stored_fields.size()>;

StoredItem to_stored(Item item);
Item from_stored(StoredItem stored);
std::uint64_t digest_of(const Item& item);

/// The 14-digit form of an EAN, UPC or ISBN-13, or "" if its length or check digit is wrong.
std::string read_gtin(std::string_view text);

}  // namespace tine::shop
