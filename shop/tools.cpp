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

constexpr std::size_t max_pages = 3;

void require_empty_search(const ToolContext& context) {
  const auto refuse = [](const std::string& why) { throw Exception(ErrorCode::refused, why); };
  if (!is_named(*context.demand))
    refuse("The web is searched only for a named product. Use item_search.");
  bool has_searched = false;
  for (const Message* message : context.history.messages(last_request_at(context.history))) {
    if (message->tool != search_tool || message->is_error) continue;
    const Json& result = *data_of(*message);
    has_searched = has_searched || reached_a_shop(result);
    const auto reasons = member(result, "rejected").items();
    const auto is_filter = [](const auto& entry) { return !reason::is_mismatch(entry.key()); };
    if (!member(result, "candidates").empty() ||
        std::any_of(reasons.begin(), reasons.end(), is_filter))
      refuse("The catalogue has this product. Finish with what you have.");
  }
  if (!has_searched) refuse("Call item_search first, and read its result.");
}

}  // namespace

Items named_items(const Market& market, const Json& ids, const History& history) {
  const ItemList seen = items_in_session(history);
  ItemList items;
  for (const std::string id : ids) {
    const bool is_live = seen.find(id) != nullptr && seen.find(id)->source == live_source;
    std::optional<Item> item = is_live ? *seen.find(id) : market.catalog.find(id);
    if (!item) fail(bad_input, "there is no item {}", one_line(id));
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

Json comparison_json(const Groups& groups) {
  Json list = Json::array();
  for (const Group& group : groups) {
    list.push_back({{"offers", to_json(group)}});
    if (const auto saved = saving(group))
      list.back().update({{"saving", to_json(saved->amount)}, {"currency", saved->currency}});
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

Json web_search(const WebSearch& web, const SharedLexicon& lexicon, const Json& arguments,
                const ToolContext& context) {
  if (!context.demand->is_null()) require_empty_search(context);
  ItemList pages;
  for (const auto& [title, url] : web(text_member(arguments, "query"), context.stop))
    pages.add({{.id = fmt::format("web:{:08x}", digest(url) >> 32),
                .platform = "web",
                .title = title,
                .source = "web",
                .url = url,
                .note = "from the web; its price is not checked"}});
  Items kept = pages.items();
  // A page is held to the same test as a shop's offer.
  if (const std::string target = text_member(*context.demand, "target_name"); !target.empty()) {
    const SearchQuery query{.target_name = target,
                            .expected_category = text_member(*context.demand, "expected_category"),
                            .limit = max_pages};
    kept.clear();
    for (const Item& page : Catalog(pages.items(), lexicon).search(query).candidates)
      kept.emplace_back(*pages.find(page.id)).doubt = page.doubt;
  }
  return {{"status", kept.empty() ? "not_found" : "found"}, {"candidates", to_json(kept)}};
}

}  // namespace tine::shop
