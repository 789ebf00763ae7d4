#include "shop/constraints/screen.hpp"
#include "shop/evidence.hpp"
#include "shop/rules/grammar.hpp"

namespace tine::shop {
namespace {

/// A product's offers are few and all wanted; an open search only needs enough to choose from.
constexpr std::size_t default_offers = 20;
constexpr std::size_t default_candidates = 10;

/// With a target name and no category, a query such as "ink" gives the category. "Not plastic"
/// leaves plastic out, where as a keyword it would ask for it.
void take_kind_and_refusals(const std::string& words, SearchQuery& query, const Lexicon& lexicon) {
  constexpr std::size_t most_words = 3;
  if (!query.target_name.empty()) {
    const Kind* kind = kind_named(split_words(words).size() > most_words ? "" : words, lexicon);
    if (query.expected_category.empty() && words != query.target_name && kind != nullptr &&
        kind->is_accessory && same_goal(words, kind->name, lexicon))
      query.expected_category = kind->name;
    return;
  }
  if (find_traits(fold(query.query)).empty()) return;
  const Remarks remarks = read_stances(query.query, lexicon);
  for (const Stance& stance : remarks.stances) {
    if (stance.polarity != Polarity::unwanted ||
        (known_trait(stance.trait.value) == nullptr && stance.trait.attribute != "brand"))
      continue;
    query.query = remarks.rest;
    query.screen = [trait = stance.trait, others = std::move(query.screen)](const Item& item) {
      if (ItemText(item).has(trait)) return Screening{std::string(excluded_reason) + trait.value};
      return others ? others(item) : Screening();
    };
  }
}

/// Makes "under $25" a filter. False if the query has no such words.
bool take_bounds(SearchQuery& query) {
  std::string words = to_plain_width(query.query);
  rules::PriceBounds bounds;
  if (!query.target_name.empty() || !rules::take_price_bounds(words, bounds) ||
      (!bounds.min_price && !bounds.max_price))
    return false;
  const auto currency = bounds.currency.empty() ? query.pricing->currency() : bounds.currency;
  if (bounds.min_price && !query.min_price) query.min_price = {*bounds.min_price, currency};
  if (bounds.max_price && !query.max_price) query.max_price = {*bounds.max_price, currency};
  query.query = std::move(words);
  return true;
}

/// Makes `query` one for products like the named one that cost less. Returns that one's cheapest
/// offer; with none, the query is only for its kind.
std::optional<Item> aim_below(const std::string& name, const Catalog& catalog, const Catalog* fresh,
                              SearchQuery& query) {
  const SearchQuery for_it{
      .target_name = name, .expected_category = query.expected_category, .pricing = query.pricing};
  Items offers = catalog.search(for_it, fresh).candidates;
  const Profile named(name, catalog.lexicon());
  std::erase_if(offers, [](const Item& offer) { return !offer.doubt.empty(); });
  const Profile original = offers.empty() ? named : Profile(offers.front(), catalog.lexicon());
  query.target_name.clear();
  if (query.expected_category.empty() && original.kind != nullptr)
    query.expected_category = original.kind->name;

  // Its brand or its model in the query would find nothing but itself.
  const bool names_it = any_of(Reading(query.query, catalog.lexicon()).terms, [&](auto& term) {
    return (term.role == Role::code || term.text == named.brand) && named.mentions(term);
  });
  if (names_it || query.query.empty()) {
    if (query.expected_category.empty())
      fail(bad_input,
           "cheaper_than needs expected_category, since that product's kind is not known");
    query.query.clear();
    for (const Term& one : original.title()) {
      if (one.role == Role::attribute && one.clause == Clause::own) query.query += one.text + ' ';
    }
    query.query += query.expected_category;
  }
  if (offers.empty() || !offers.front().price) return std::nullopt;
  Price limit = *offers.front().compared_price();
  limit.amount = limit.amount - Money{1};
  if (!query.max_price ||
      (query.max_price->currency == limit.currency && limit.amount < query.max_price->amount))
    query.max_price = limit;
  return offers.front();
}

/// Says which sources answered and which failed. With no candidates the status becomes "incomplete"
/// if some shop failed, and "failed" if no other was searched.
void note_coverage(Json& result, const LiveOffers& live, std::span<const std::string> platforms) {
  if (!live.answered.empty()) result["searched_live"] = live.answered;
  if (live.failed.empty()) return;
  std::set<std::string> failed;
  for (const auto& [shop, error] : live.failed) {
    result[unsearched_key][shop] = {{"code", to_string(error.code)}, {"message", error.message}};
    failed.insert(fold(shop));
  }
  if (!result["candidates"].empty()) return;
  const auto has_failed = [&](const std::string& name) { return failed.contains(fold(name)); };
  result["status"] = all_of(platforms, has_failed) ? "failed" : "incomplete";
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
  const auto field = [&](std::string_view name) -> const Json& {
    const Json& fixed = member(demand, name);
    const bool is_open =
        (fixed.is_null() || (fixed.is_string() && text_member(demand, name).empty())) &&
        (!is_named(demand) || name == "expected_category");
    return is_open ? member(arguments, name) : fixed;
  };
  const auto text = [&](std::string_view name) {
    return std::string(trim(field(name).is_string() ? field(name).get<std::string>() : ""));
  };
  const auto code = currency_code(text("currency").empty() ? pricing.currency() : text("currency"));
  if (!code) fail(bad_input, "unknown currency {}", text("currency"));
  const auto bound = [&](std::string_view name) {
    const auto amount = money_from_json(field(name));
    return amount ? std::optional(Price{*amount, *code}) : std::nullopt;
  };
  const Json& rating = field("min_rating");
  const std::size_t usual = text("target_name").empty() ? default_candidates : default_offers;
  return {.query = text_member(arguments, "query"),
          .platform = text("platform"),
          .target_name = text("target_name"),
          .expected_category = text("expected_category"),
          .brand = text("brand"),
          .min_price = bound("min_price"),
          .max_price = bound("max_price"),
          .min_rating = rating.is_number() ? std::optional(rating.get<double>()) : std::nullopt,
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
  const Json& demand = *context.demand;
  const Json& asked = demand.is_null() ? arguments : demand;
  const Screen screen(*context.state, *context.memory, context.request, is_named(asked), lexicon);
  if (!screen.is_idle()) {
    query.screen = [&screen](const Item& item) {
      Judgement judgement = screen.judge(item);
      return Screening{std::move(judgement.rejected_because), judgement.score};
    };
  }
  take_kind_and_refusals(text_member(demand.contains("query") ? demand : arguments, "query"), query,
                         lexicon);
  market.require_platform(query.platform);
  std::optional<Catalog> fresh;
  if (live != nullptr && !live->items.empty())
    fresh.emplace(live->items, market.catalog.index().shared_lexicon());
  const Catalog* const live_catalog = fresh ? &*fresh : nullptr;
  std::string dearer = text_member(demand, "cheaper_than");
  if (dearer.empty()) dearer = text_member(arguments, "cheaper_than");
  const std::optional<Item> original =
      dearer.empty() ? std::nullopt : aim_below(dearer, market.catalog, live_catalog, query);
  SearchResult found = market.catalog.search(query, live_catalog);
  // Not at once, since a gift card's amount is part of its title.
  if ((found.candidates.empty() || !found.candidates[0].doubt.empty()) && take_bounds(query))
    found = market.catalog.search(query, live_catalog);
  for (auto* items : {&found.candidates, &found.nearest}) {
    // An index does not store where an item is from.
    for (Item& one : *items) one.source = fresh && fresh->find(one.id) ? live_source : one.source;
  }
  Json result{{"status", found.candidates.empty() ? "not_found" : "found"},
              {"candidates", to_json(found.candidates)},
              {"total_recall", found.total_recall},
              {"rejected", found.rejected}};
  if (query.target_name.empty() && !found.candidates.empty() && !found.candidates[0].doubt.empty())
    result["loose"] = true;
  std::erase_if(found.nearest, [&](auto& miss) { return original && miss.id == original->id; });
  if (!found.nearest.empty()) result[nearest_key] = to_json(found.nearest);
  if (!dearer.empty()) result[compared_key] = to_json(original ? std::vector{*original} : Items());
  if (live != nullptr)
    note_coverage(result, *live,
                  query.platform.empty() ? market.platforms : std::vector{query.platform});
  if (!found.removed.empty()) context.notes = {{"removed", found.removed}};
  fit_to_size(result, context.max_result_bytes);
  return result;
}

}  // namespace tine::shop
