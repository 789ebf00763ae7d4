#include "shop/tools.hpp"

#include "shop/evidence.hpp"

namespace tine::shop {
namespace {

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

std::vector<Item> named_items(const Market& market, const Json& ids, const History& history) {
  const ItemList seen = items_in_session(history);
  ItemList items;
  for (const std::string id : ids) {
    const bool is_live = seen.find(id) != nullptr && seen.find(id)->source == live_source;
    std::optional<Item> item = is_live ? *seen.find(id) : market.catalog.find(id);
    if (!item) fail(ErrorCode::bad_input, "there is no item {}", one_line(id));
    // A live offer too is compared at today's rates.
    item->converted.reset();
    item->note.clear();
    market.pricing.apply(*item);
    items.add({*item});
  }
  return items.items();
}

Json item_details(const Market& market, const Json& arguments, const ToolContext& context) {
  Json items = Json::array();
  const Json& ids = member(arguments, "item_ids");
  for (std::size_t unknown = 0; const Json& id : ids) {
    try {
      items.push_back(details_of(named_items(market, Json::array({id}), context.history).front()));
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
  return mapped(items, [](const Item& item) { return to_json(item); });
}

std::vector<Item> items_from_json(const Json& array) {
  return mapped(array, item_from_json);
}

}  // namespace tine::shop
