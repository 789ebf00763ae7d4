#pragma once

#include "shop/market.hpp"
#include "tine/application.hpp"
#include "tine/web_search.hpp"

namespace tine::shop {

inline constexpr std::size_t max_source_offers = 200;

struct SourceAnswer {
  std::shared_ptr<const Json> offers;  ///< Null if the source failed.
  Error error;
};

/// What the sources gave for one search. It is not kept, so no other user can come upon it.
struct LiveOffers {
  /// Reads offers as a catalogue's rows. A reply of which none is usable counts as a failure.
  void add(const ProductSource& source, SourceAnswer answer, const Credentials& credentials,
           const Markets& markets);

  Items items;
  Texts answered;                       ///< Platforms.
  std::map<std::string, Error> failed;  ///< By platform.
};

inline constexpr std::string_view planner_tool = "planner";
inline constexpr std::string_view search_tool = "item_search";
inline constexpr std::string_view compare_tool = "price_compare";
inline constexpr std::string_view shipping_tool = "shipping_calc";
inline constexpr std::string_view insight_tool = "category_insight";
inline constexpr std::string_view details_tool = "item_details";
inline constexpr std::string_view web_tool = "web_search";
inline constexpr std::string_view summary_tool = "shopping_summary";
inline constexpr std::string_view chat_tool = "chat_fallback";

/// In a search's result and in a fork's: no candidates, but items that an answer may speak of.
inline constexpr std::string_view nearest_key = "nearest";
inline constexpr std::string_view compared_key = "compared_with";

/// A search notes in the trace this many of the items that it removed for each reason.
inline constexpr std::size_t traced_removals = 100;

inline constexpr std::string_view platforms_tag = "platforms";

/// The demand, if there is one, overrides the arguments. The query points to `pricing`.
SearchQuery make_query(const Json& arguments, const Json& demand, const Pricing& pricing);

Json item_search(const Market& market, const Json& arguments, const ToolContext& context,
                 std::size_t named_removals = traced_removals, const LiveOffers* live = nullptr);

/// item_search for an application with product sources. Destroying its last copy stops the searches
/// under way, and waits for the sources' functions that are running.
decltype(Tool::run_async) search_with_sources(SharedMarkets markets);

/// Each once. Throws if an id is neither in the catalogue nor that of a live offer in `history`.
Items named_items(const Market& market, const Json& ids, const History& history);

/// price_compare's result: the groups, each with its `saving`.
Json comparison_json(const Groups& groups);

/// What the cheapest sure offer saves on the best offer of the dearest other shop, if anything.
std::optional<Price> saving(const Group& group);

inline Json to_json(const Items& items) {
  return mapped(items, [](const Item& item) { return to_json(item); });
}

inline Items items_from_json(const Json& array) {
  return mapped(array, item_from_json);
}

inline Items items_under(const Json& object, std::string_view key) {
  return items_from_json(member(object, key));
}

inline Items offers_of(const Fork& fork) {
  return items_from_json(*fork.finding.data);
}

/// Whether a demand or a search is for one product by its name.
inline bool is_named(const Json& demand) {
  return !text_member(demand, "target_name").empty();
}

// The other tools. docs/shopping.md gives their results.

/// An unknown id gets an "error" of its own, unless all are unknown: then it throws.
Json item_details(const Market& market, const Json& arguments, const ToolContext& context);

/// Lowest landed cost first. What is not known is null.
Json landed_costs(const Market& market, const Items& items, const std::string& destination);

/// It names no item, so it can vouch for none.
Json category_insight(const Market& market, std::string_view kind, const std::string& shop = "");

/// For each named product found: {"item_id", "band": "low"|"middle"|"high"|null, "insight"}.
Json evaluate(const Market& market, const TurnView& turn);

/// Pages about a product, as items with no price. It refuses an executor whose demand names no
/// product, or whose own catalogue searches have not all come back empty.
Json web_search(const WebSearch& web, const SharedLexicon& lexicon, const Json& arguments,
                const ToolContext& context);

/// Holds an executor's last reply to what its searches returned. The finding's result is
/// {"item_ids", "note"?, "relaxed"?, "rejected"?, "nearest"?, "compared_with"?,
/// "could_not_search"?} and its data the items. Throws if no search completed.
Finding check_result(const Json& demand, const History& history);

}  // namespace tine::shop
