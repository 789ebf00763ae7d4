#include "shop/catalog/item.hpp"

#include "shop/catalog/words.hpp"

namespace tine::shop {
namespace {

constexpr std::array shown_texts{std::pair("brand", &Item::brand),
                                 std::pair("model", &Item::model),
                                 std::pair("category", &Item::category),
                                 std::pair("material", &Item::material),
                                 std::pair("color", &Item::color),
                                 std::pair("size", &Item::size),
                                 std::pair("condition", &Item::condition),
                                 std::pair("gtin", &Item::gtin),
                                 std::pair("url", &Item::url),
                                 std::pair("note", &Item::note),
                                 std::pair("doubt", &Item::doubt),
                                 std::pair("missed", &Item::missed),
                                 std::pair("fits_according_to", &Item::fits_by)};

constexpr std::array stored_texts = {
    &Item::id,        &Item::platform, &Item::title,       &Item::currency, &Item::brand,
    &Item::model,     &Item::category, &Item::material,    &Item::color,    &Item::size,
    &Item::condition, &Item::gtin,     &Item::description, &Item::url};

enum StoredNumber { price_at = stored_texts.size(), rating_at, stock_at, weight_at, fees_at };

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

std::optional<double> stored_number(const std::string& text) {
  double number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return text.empty() ? std::nullopt : std::optional(number);
}

}  // namespace

std::optional<Price> Item::compared_price() const {
  if (converted) return converted;
  return price ? std::optional(Price{*price, currency}) : std::nullopt;
}

Json to_json(const Item& item, bool in_full) {
  Json json{{"id", item.id},
            {"platform", item.platform},
            {"title", item.title},
            {"price", item.price ? to_json(*item.price) : Json()},
            {"currency", item.currency},
            {"source", item.source}};
  for (const auto& [key, field] : shown_texts) {
    if (!(item.*field).empty()) json[key] = item.*field;
  }
  if (item.rating) json["rating"] = *item.rating;
  if (item.in_stock) json["in_stock"] = *item.in_stock;
  if (item.converted) json["converted"] = to_json(*item.converted);
  if (item.converted) json["converted"]["rate_date"] = item.rate_date;
  if (!in_full && item.source != live_source) return json;
  // A search's result has to hold twenty offers.
  constexpr std::size_t live_text_bytes = 500;
  const std::size_t most = in_full ? npos : live_text_bytes;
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
  if (member(json, "rating").is_number()) item.rating = json["rating"].get<double>();
  if (member(json, "in_stock").is_boolean()) item.in_stock = json["in_stock"].get<bool>();
  if (member(json, "weight_kg").is_number()) item.weight_kg = json["weight_kg"].get<double>();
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
  for (std::size_t at = 0; const auto text : stored_texts) stored[at++] = std::move(item.*text);
  if (item.price)
    stored[price_at] =
        fmt::format("{}.{:04}", item.price->units / Money::scale, item.price->units % Money::scale);
  if (item.rating) stored[rating_at] = fmt::to_string(*item.rating);
  if (item.in_stock) stored[stock_at] = *item.in_stock ? "yes" : "no";
  if (item.weight_kg) stored[weight_at] = fmt::to_string(*item.weight_kg);
  if (!item.shipping.empty()) stored[fees_at] = dump_json(shipping_json(item));
  stored.back() = std::move(item.attributes);
  return stored;
}

Item from_stored(StoredItem stored) {
  Item item{.rating = stored_number(stored[rating_at]),
            .weight_kg = stored_number(stored[weight_at])};
  for (std::size_t at = 0; const auto text : stored_texts) item.*text = std::move(stored[at++]);
  item.attributes = std::move(stored.back());
  if (!stored[price_at].empty()) item.price = parse_amount(stored[price_at]);
  if (!stored[stock_at].empty()) item.in_stock = stored[stock_at] == "yes";
  if (!stored[fees_at].empty()) read_shipping(parse_json(stored[fees_at]).value_or(nullptr), item);
  return item;
}

std::uint64_t digest_of(const Item& item) {
  std::uint64_t content = 0;
  for (const std::string& text : to_stored(item)) content = digest(text, content);
  return content;
}

std::string read_gtin(std::string_view text) {
  constexpr std::size_t longest = 14;
  std::string code(text);
  std::erase_if(code, [](char c) { return c == '\'' || c == '-' || c == ' '; });
  // A spreadsheet drops the zero that starts many UPCs.
  if (!is_number(code) || (code.size() != 8 && code.size() < 11) || code.size() > longest)
    return "";
  code.insert(0, longest - code.size(), '0');
  int sum = 0;
  for (std::size_t at = 0; at < longest; ++at) sum += (code[at] - '0') * (at % 2 == 0 ? 3 : 1);
  return sum > 0 && sum % 10 == 0 ? code : "";
}

}  // namespace tine::shop
