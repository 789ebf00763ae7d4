#include "shop/tools.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "shop/evidence.hpp"
#include "tine/json_text.hpp"

namespace tine::shop {
namespace {

/// At today's rates, as the catalogue's items are that it will be compared with.
Item repriced(Item item, const Pricing& pricing) {
  item.converted.reset();
  item.note.clear();
  pricing.apply(item);
  return item;
}

Json details_of(const Item& item) {
  const Json whole = to_json(item, true);
  Json details{{"id", item.id}, {"title", item.title}};
  if (item.weight_kg) details["weight_kg"] = std::round(*item.weight_kg * 1000) / 1000;
  for (const char* key : {"description", "attributes"}) {
    if (whole.contains(key)) details[key] = whole[key];
  }
  for (const char* key : {"brand", "model", "category", "material", "color", "size", "condition",
                          "rating", "in_stock"}) {
    if (whole.contains(key)) details["attributes"][key] = whole[key];
  }
  if (item.description.empty()) details["note"] = "the shop gives no description";
  return details;
}

}  // namespace

std::vector<Item> named_items(const Market& market, const Json& arguments, const History& history) {
  const ItemList seen_before = items_in_session(history);
  std::vector<Item> items;
  std::set<std::string> seen;
  for (const std::string id : member(arguments, "item_ids")) {
    if (!seen.insert(id).second) continue;
    const Item* offer = seen_before.find(id);
    items.push_back(offer != nullptr && offer->source == live_source
                        ? repriced(*offer, market.pricing)
                        : market.item(id));
  }
  return items;
}

Json item_details(const Market& market, const Json& arguments, const ToolContext& context) {
  Json items = Json::array();
  const Json& ids = member(arguments, "item_ids");
  for (std::size_t unknown = 0; const Json& id : ids) {
    try {
      items.push_back(details_of(
          named_items(market, {{"item_ids", Json::array({id})}}, context.history).front()));
    } catch (const Exception& cause) {
      if (++unknown == ids.size()) throw;
      items.push_back({{"id", id}, {"error", cause.what()}});
    }
  }
  return {{"items", std::move(items)}};
}

Json comparison_json(const std::vector<Group>& groups) {
  Json list = Json::array();
  for (const Group& group : groups) {
    list.push_back({{"offers", to_json(group)}});
    if (const auto saved = saving(group)) {
      list.back().update({{"saving", to_json(saved->amount)}, {"currency", saved->currency}});
    }
  }
  return {{"groups", std::move(list)}};
}

std::optional<Price> saving(const Group& group) {
  std::optional<Price> cheapest;
  Money most;
  std::set<std::string> shops;
  for (const Item& offer : group) {
    const std::optional<Price> price = offer.doubt.empty() ? offer.compared_price() : std::nullopt;
    if (!cheapest) cheapest = price;
    if (price && price->currency == cheapest->currency && shops.insert(offer.platform).second)
      most = std::max(most, price->amount - cheapest->amount);
  }
  return most > Money() ? std::optional(Price{most, cheapest->currency}) : std::nullopt;
}

Json to_json(const std::vector<Item>& items) {
  Json array = Json::array();
  for (const Item& item : items) array.push_back(to_json(item));
  return array;
}

std::vector<Item> items_from_json(const Json& array) {
  std::vector<Item> items;
  for (const Json& item : array) items.push_back(item_from_json(item));
  return items;
}

}  // namespace tine::shop
