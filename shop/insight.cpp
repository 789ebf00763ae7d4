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
void add_prices(const Market& market, std::vector<Item>& items, Json& insight) {
  std::map<std::string, std::vector<Money>> by_currency;
  for (Item& item : items) {
    market.pricing.apply(item);
    if (const auto price = item.compared_price())
      by_currency[price->currency].push_back(price->amount);
  }
  insight["price_bands"] = nullptr;
  const auto most = std::ranges::max_element(by_currency, {},
                                             [](const auto& entry) { return entry.second.size(); });
  if (most == by_currency.end() || most->second.size() < min_prices) return;
  std::vector<Money>& prices = most->second;
  std::ranges::sort(prices);
  insight["currency"] = most->first;
  for (std::size_t quartile = 0; const char* band : {"min", "low", "median", "high", "max"})
    insight["price_bands"][band] = to_json(prices[((prices.size() - 1) * quartile++ + 2) / 4]);
}

Json leading_brands(const std::vector<Item>& items, const Lexicon& lexicon) {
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

Json ratings(const std::vector<Item>& items) {
  double sum = 0;
  for (const Item& item : items) sum += item.rating.value_or(0);
  const std::size_t rated =
      items.size() - std::ranges::count(items, std::optional<double>(), &Item::rating);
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

Json category_insight(const Market& market, const std::string& category,
                      const std::string& platform) {
  market.require_platform(platform);
  if (!platform.empty() && !contains(market.catalog.platforms(), fold(platform), fold))
    fail(ErrorCode::bad_input, "an insight is drawn from the catalogue, which has no items of {}",
         platform);
  const std::string name = one_line(category, max_category_bytes);
  const std::string key = platform + '\n' + name;
  // Held throughout, so that the executors of one fork wait for one computation.
  const std::scoped_lock lock(market.mutex);
  if (const Json* kept = value_at(market.insights, key)) return *kept;
  SearchResult found = market.catalog.sample(name, platform, max_items_read);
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
    std::vector<Item> offers = items_from_json(*fork.finding.data);
    sort_by_price(offers);
    std::ranges::stable_partition(offers, &std::string::empty, &Item::condition);
    if (offers.empty() || offers.front().source == "web" ||
        text_member(*fork.demand, "target_name").empty())
      continue;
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
