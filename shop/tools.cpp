#include "shop/tools.hpp"

#include <algorithm>
#include <set>

#include "shop/constraints/screen.hpp"
#include "shop/coverage.hpp"
#include "shop/evidence.hpp"
#include "shop/source_reply.hpp"
#include "tine/json_text.hpp"
#include "tine/parts.hpp"
#include "tine/text.hpp"

namespace tine::shop {
namespace {

/// A product's offers are few and all wanted; an open search only needs enough to choose from.
constexpr std::size_t default_offers = 20;
constexpr std::size_t default_candidates = 10;

/// At today's rates, as the catalogue's items are that it will be compared with.
Item repriced(Item item, const Pricing& pricing) {
  item.converted.reset();
  item.note.clear();
  pricing.apply(item);
  return item;
}

/// Drops the last candidates, since a result that the runtime cut short would hold none.
void fit_to_size(Json& result, std::size_t max_bytes) {
  Json& candidates = result["candidates"];
  for (int omitted = 1; candidates.size() > 1 && result_size(result) > max_bytes; ++omitted) {
    candidates.erase(candidates.size() - 1);
    result["omitted"] = omitted;
  }
}

}  // namespace

SearchQuery make_query(const Json& arguments, const Json& demand, const Pricing& pricing) {
  // An executor may sharpen a vague demand, but not hide offers of a named product.
  const bool is_named = !text_member(demand, "target_name").empty();
  const auto field = [&](std::string_view name) -> const Json& {
    const Json& fixed = member(demand, name);
    const bool is_open =
        (fixed.is_null() || (fixed.is_string() && text_member(demand, name).empty())) &&
        (!is_named || name == "expected_category");
    return is_open ? member(arguments, name) : fixed;
  };
  const auto text = [&](std::string_view name) {
    return std::string(trim(field(name).is_string() ? field(name).get<std::string>() : ""));
  };
  const auto bound_currency =
      currency_code(text("currency").empty() ? pricing.currency() : text("currency"));
  if (!bound_currency) {
    throw Exception(ErrorCode::bad_input, "unknown currency " + text("currency"));
  }
  const auto bound = [&](std::string_view name) {
    const auto amount = money_from_json(field(name));
    return amount ? std::optional(Price{*amount, *bound_currency}) : std::nullopt;
  };
  const std::size_t usual = text("target_name").empty() ? default_candidates : default_offers;
  return {.query = text_member(arguments, "query"),
          .platform = text("platform"),
          .target_name = text("target_name"),
          .expected_category = text("expected_category"),
          .brand = text("brand"),
          .min_price = bound("min_price"),
          .max_price = bound("max_price"),
          .min_rating = field("min_rating").is_number()
                            ? std::optional(field("min_rating").get<double>())
                            : std::nullopt,
          .in_stock = field("in_stock") == true,
          .pricing = &pricing,
          .cheapest_first = text("sort") == "price",
          .limit = arguments.value("limit", usual)};
}

Json item_search(const Market& market, const Json& arguments, const ToolContext& context,
                 std::size_t named_removals, const LiveOffers* live) {
  SearchQuery query = make_query(arguments, *context.demand, market.pricing);
  query.named_removals = named_removals;
  const Lexicon& lexicon = market.catalog.lexicon();
  // An executor cannot get around a memory by naming a product.
  const Json& asked = context.demand->is_null() ? arguments : *context.demand;
  const Screen screen(*context.state, *context.memory,
                      {context.request, !text_member(asked, "target_name").empty()}, lexicon);
  if (!screen.is_idle()) {
    query.screen = [&screen](const Item& item) {
      Judgement judgement = screen.judge(item);
      return Screening{std::move(judgement.rejected_because), judgement.score};
    };
  }
  take_kind_and_exclusions(
      text_member(context.demand->contains("query") ? *context.demand : arguments, "query"), query,
      lexicon);
  market.require_platform(query.platform);
  std::optional<Catalog> fresh;
  if (live != nullptr && !live->items.empty())
    fresh.emplace(live->items, market.catalog.index().shared_lexicon());
  const Catalog* const live_catalog = fresh ? &*fresh : nullptr;
  std::string dearer = text_member(*context.demand, "cheaper_than");
  if (dearer.empty()) dearer = text_member(arguments, "cheaper_than");
  const std::optional<Item> original =
      dearer.empty() ? std::nullopt : aim_below(dearer, market.catalog, live_catalog, query);
  SearchResult found = market.catalog.search(query, live_catalog);
  // Not at once, since a gift card's amount is part of its title.
  if ((found.candidates.empty() || !found.candidates[0].doubt.empty()) && take_bounds(query))
    found = market.catalog.search(query, live_catalog);
  for (auto* items : {&found.candidates, &found.nearest}) {
    // An index does not store where an item is from.
    for (Item& item : *items)
      item.source = fresh && fresh->find(item.id) ? live_source : item.source;
  }
  Json result{{"status", found.candidates.empty() ? "not_found" : "found"},
              {"candidates", to_json(found.candidates)},
              {"total_recall", found.total_recall},
              {"rejected", found.rejected}};
  if (query.target_name.empty() && !found.candidates.empty() && !found.candidates[0].doubt.empty())
    result["loose"] = true;
  std::erase_if(found.nearest,
                [&](const Item& miss) { return original && miss.id == original->id; });
  if (!found.nearest.empty()) result[nearest_key] = to_json(found.nearest);
  if (!dearer.empty())
    result[compared_key] = to_json(original ? std::vector{*original} : std::vector<Item>());
  if (live != nullptr)
    note_coverage(result, *live,
                  query.platform.empty() ? market.platforms : std::vector{query.platform});
  if (!found.removed.empty()) context.notes = {{"removed", found.removed}};
  fit_to_size(result, context.max_result_bytes);
  return result;
}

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
