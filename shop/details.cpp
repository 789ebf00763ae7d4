#include <cmath>

#include "shop/tools.hpp"
#include "tine/json_text.hpp"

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

}  // namespace tine::shop
