#include "shop/tools.hpp"

namespace tine::shop {
namespace {

constexpr std::size_t max_items_read = 2000;
constexpr std::size_t max_brands = 5;
constexpr std::size_t max_kept_insights = 1000;
constexpr std::size_t max_category_bytes = 100;

/// Fewer prices make no bands.
constexpr std::size_t min_prices = 4;

double share(std::size_t part, std::size_t whole) {
  return std::round(100.0 * static_cast<double>(part) / static_cast<double>(whole)) / 100;
}

/// In the currency that most prices can be compared in.
void add_prices(const Market& market, Items& items, Json& insight) {
  std::map<std::string, std::vector<Money>> amounts;
  for (Item& item : items) {
    market.pricing.apply(item);
    if (const auto price = item.compared_price()) amounts[price->currency].push_back(price->amount);
  }
  insight["price_bands"] = nullptr;
  const auto most = max_element(amounts, {}, [](const auto& entry) { return entry.second.size(); });
  if (most == amounts.end() || most->second.size() < min_prices) return;
  std::vector<Money>& prices = most->second;
  std::ranges::sort(prices);
  insight["currency"] = most->first;
  for (std::size_t quartile = 0; const char* band : {"min", "low", "median", "high", "max"})
    insight["price_bands"][band] = to_json(prices[((prices.size() - 1) * quartile++ + 2) / 4]);
}

Json leading_brands(const Items& items, const Lexicon& lexicon) {
  std::map<std::string, std::pair<std::size_t, std::string>> counts;
  for (const Item& item : items) {
    std::string brand = item.brand;
    if (const Reading title(brand.empty() ? item.title : "", lexicon);
        !title.terms.empty() && title.terms[0].role == Role::brand)
      brand = title.written(title.terms[0], item.title);
    if (!brand.empty())
      ++counts.try_emplace(fold(brand), 0, one_line(brand, max_category_bytes)).first->second.first;
  }
  auto brands = mapped(counts, [](const auto& entry) { return entry.second; });
  stable_sort(brands, std::greater(), [](const auto& brand) { return brand.first; });
  Json list = Json::array();
  for (const auto& [count, name] : brands | std::views::take(max_brands))
    list.push_back({{"brand", name}, {"share", share(count, items.size())}});
  return list;
}

Json ratings(const Items& items) {
  double sum = 0;
  for (const Item& item : items) sum += item.rating.value_or(0);
  const auto rated = count_if(items, [](const Item& item) { return item.rating.has_value(); });
  if (rated == 0) return nullptr;
  return {{"mean", std::round(10 * sum / static_cast<double>(rated)) / 10},
          {"share", share(rated, items.size())}};
}

Json band_of(const Item& item, const Json& insight) {
  const auto price = item.compared_price();
  const Json& bands = member(insight, "price_bands");
  if (!price || bands.is_null() || insight["currency"] != price->currency) return nullptr;
  if (price->amount < money_from_json(bands["low"])) return "low";
  return price->amount > money_from_json(bands["high"]) ? "high" : "middle";
}

}  // namespace

Json category_insight(const Market& market, std::string_view kind, const std::string& shop) {
  market.require_platform(shop);
  if (!shop.empty() && !contains(market.catalog.platforms(), fold(shop), fold))
    fail(bad_input, "an insight is drawn from the catalogue, which has no items of {}", shop);
  const std::string name = one_line(kind, max_category_bytes);
  const std::string key = shop + '\n' + name;
  // Held throughout, so that the executors of one fork wait for one computation.
  const std::scoped_lock lock(market.mutex);
  if (const Json* kept = value_at(market.insights, key)) return *kept;
  SearchResult found = market.catalog.sample(name, shop, max_items_read);
  Json insight{{"status", found.candidates.empty() ? "not_found" : "found"},
               {"category", name},
               {"items", found.total_recall}};
  if (!found.candidates.empty()) {
    add_prices(market, found.candidates, insight);
    insight["brands"] = leading_brands(found.candidates, market.catalog.lexicon());
    insight["rating"] = ratings(found.candidates);
  }
  if (market.insights.size() == max_kept_insights) market.insights.clear();
  return market.insights[key] = std::move(insight);
}

Json evaluate(const Market& market, const TurnView& turn) {
  Json list = Json::array();
  for (const Fork& fork : turn.forks) {
    Items offers = offers_of(fork);
    sort_by_price(offers);
    stable_partition(offers, &std::string::empty, &Item::condition);
    if (offers.empty() || offers.front().source == "web" || !is_named(*fork.demand)) continue;
    const Item& best = offers.front();
    std::string category = text_member(*fork.demand, "expected_category");
    for (const std::string& text : {best.title, best.category}) {
      if (category.empty()) category = english_category(text, market.catalog.lexicon());
    }
    if (category.empty()) category = best.category;
    if (category.empty()) continue;
    const Json insight = category_insight(market, category);
    list.push_back({{"item_id", best.id}, {"band", band_of(best, insight)}, {"insight", insight}});
  }
  return list;
}

}  // namespace tine::shop
