#include "shop/catalog/item.hpp"

#include <charconv>
#include <utility>

#include <fmt/format.h>

#include "tine/json_text.hpp"
#include "tine/text.hpp"

namespace tine::shop {
namespace {

constexpr std::array shown_texts = {std::pair{"brand", &Item::brand},
                                    std::pair{"model", &Item::model},
                                    std::pair{"category", &Item::category},
                                    std::pair{"material", &Item::material},
                                    std::pair{"color", &Item::color},
                                    std::pair{"size", &Item::size},
                                    std::pair{"condition", &Item::condition},
                                    std::pair{"gtin", &Item::gtin},
                                    std::pair{"url", &Item::url},
                                    std::pair{"note", &Item::note},
                                    std::pair{"doubt", &Item::doubt},
                                    std::pair{"missed", &Item::missed},
                                    std::pair{"fits_according_to", &Item::fits_by}};

constexpr std::array stored_texts = {
    &Item::id,        &Item::platform, &Item::title,       &Item::currency, &Item::brand,
    &Item::model,     &Item::category, &Item::material,    &Item::color,    &Item::size,
    &Item::condition, &Item::gtin,     &Item::description, &Item::url};

enum StoredNumber {
  price_at = stored_texts.size(),
  rating_at,
  in_stock_at,
  weight_at,
  shipping_at,
  attributes_at
};

Json shipping_json(const Item& item) {
  Json json;
  for (const auto& [country, fee] : item.shipping) json[country] = to_json(fee);
  return json;
}

void read_shipping(const Json& json, Item& item) {
  if (!json.is_object()) return;
  for (const auto& [country, fee] : json.items()) {
    if (const auto amount = money_from_json(fee)) item.shipping[country] = *amount;
  }
}

std::optional<double> read_number(const std::string& text) {
  double number = 0;
  const bool is_read =
      std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc();
  return is_read ? std::optional(number) : std::nullopt;
}

}  // namespace

std::optional<Price> Item::compared_price() const {
  if (converted) return converted;
  return price ? std::optional(Price{*price, currency}) : std::nullopt;
}

Json to_json(const Item& item, bool in_full) {
  Json json = Json::object();
  json["id"] = item.id;
  json["platform"] = item.platform;
  json["title"] = item.title;
  json["price"] = item.price ? to_json(*item.price) : Json();
  json["currency"] = item.currency;
  json["source"] = item.source;
  for (const auto& [key, field] : shown_texts) {
    if (!(item.*field).empty()) json[key] = item.*field;
  }
  if (item.rating) json["rating"] = *item.rating;
  if (item.in_stock) json["in_stock"] = *item.in_stock;
  if (item.converted) {
    json["converted"] = {{"price", to_json(item.converted->amount)},
                         {"currency", item.converted->currency},
                         {"rate_date", item.rate_date}};
  }
  if (!in_full && item.source != live_source) return json;
  // A search's result has to hold twenty offers.
  constexpr std::size_t live_text_bytes = 500;
  const std::size_t most = in_full ? std::string::npos : live_text_bytes;
  const auto texts = [&]() -> Json& { return in_full ? json : json[details_key]; };
  if (!item.description.empty()) texts()["description"] = clip(item.description, most);
  if (!item.attributes.empty() && item.attributes.size() <= most)
    texts()["attributes"] = parse_json(item.attributes).value_or(nullptr);
  if (item.weight_kg) json["weight_kg"] = *item.weight_kg;
  if (!item.shipping.empty()) json["shipping"] = shipping_json(item);
  return json;
}

Item item_from_json(const Json& json) {
  const Json& texts = json.contains(details_key) ? member(json, details_key) : json;
  Item item{.id = text_member(json, "id"),
            .platform = text_member(json, "platform"),
            .title = text_member(json, "title"),
            .price = money_from_json(member(json, "price")),
            .currency = text_member(json, "currency"),
            .description = text_member(texts, "description")};
  if (const Json& attributes = member(texts, "attributes"); attributes.is_object())
    item.attributes = dump_json(attributes);
  if (auto source = text_member(json, "source"); !source.empty()) item.source = std::move(source);
  for (const auto& [key, field] : shown_texts) item.*field = text_member(json, key);
  if (const Json& rating = member(json, "rating"); rating.is_number())
    item.rating = rating.get<double>();
  if (const Json& stock = member(json, "in_stock"); stock.is_boolean())
    item.in_stock = stock.get<bool>();
  if (const Json& weight = member(json, "weight_kg"); weight.is_number())
    item.weight_kg = weight.get<double>();
  read_shipping(member(json, "shipping"), item);
  const Json& converted = member(json, "converted");
  if (const auto amount = money_from_json(member(converted, "price"))) {
    item.converted = {*amount, text_member(converted, "currency")};
    item.rate_date = text_member(converted, "rate_date");
  }
  return item;
}

StoredItem to_stored(Item item) {
  StoredItem stored;
  for (std::size_t at = 0; at < stored_texts.size(); ++at)
    stored[at] = std::move(item.*stored_texts[at]);
  if (item.price)
    stored[price_at] =
        fmt::format("{}.{:04}", item.price->units / Money::scale, item.price->units % Money::scale);
  if (item.rating) stored[rating_at] = fmt::to_string(*item.rating);
  if (item.in_stock) stored[in_stock_at] = *item.in_stock ? "yes" : "no";
  if (item.weight_kg) stored[weight_at] = fmt::to_string(*item.weight_kg);
  if (!item.shipping.empty()) stored[shipping_at] = dump_json(shipping_json(item));
  stored[attributes_at] = std::move(item.attributes);
  return stored;
}

Item from_stored(StoredItem stored) {
  Item item{.rating = read_number(stored[rating_at]), .weight_kg = read_number(stored[weight_at])};
  for (std::size_t at = 0; at < stored_texts.size(); ++at)
    item.*stored_texts[at] = std::move(stored[at]);
  item.attributes = std::move(stored[attributes_at]);
  if (!stored[price_at].empty()) item.price = parse_amount(stored[price_at]);
  if (!stored[in_stock_at].empty()) item.in_stock = stored[in_stock_at] == "yes";
  if (!stored[shipping_at].empty())
    read_shipping(parse_json(stored[shipping_at]).value_or(nullptr), item);
  return item;
}

std::string read_gtin(std::string_view text) {
  constexpr std::size_t full_size = 14;
  std::string digits(text);
  std::erase_if(digits, [](char c) { return c == '\'' || c == '-' || c == ' '; });
  // A spreadsheet drops the zero that starts many UPCs.
  const bool has_size = digits.size() == 8 || (digits.size() >= 11 && digits.size() <= full_size);
  if (!has_size || digits.find_first_not_of("0123456789") != std::string::npos) return "";
  digits.insert(0, full_size - digits.size(), '0');
  int sum = 0;
  for (std::size_t at = 0; at < full_size; ++at) sum += (digits[at] - '0') * (at % 2 == 0 ? 3 : 1);
  return sum > 0 && sum % 10 == 0 ? digits : "";
}

}  // namespace tine::shop
