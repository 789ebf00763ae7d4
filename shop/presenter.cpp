#include "shop/application.hpp"
#include "shop/constraints/constraints.hpp"
#include "shop/evidence.hpp"

namespace tine::shop {
namespace {

using Lines = std::vector<Presenter::Line>;

bool is_main_product(const Item& item, const Lexicon& lexicon) {
  const Kind* kind = kind_named(item.title, lexicon);
  return kind != nullptr && !kind->is_accessory;
}

/// Items with a real price, spread evenly over the catalogue. The smallest shop's come first, since
/// other shops most often have those too, and within a shop accessories come last.
Items spread_of(const Catalog& catalog) {
  constexpr std::size_t most = 1000;
  constexpr Money placeholder_price{Money::scale};
  const std::size_t count = std::min(catalog.size(), most);
  Items items;
  std::map<std::string, int> shop_sizes;
  for (std::size_t at = 0; at < count; ++at) {
    Item item = catalog.index().item(static_cast<Position>(at * catalog.size() / count));
    ++shop_sizes[item.platform];
    if (item.price > placeholder_price) items.push_back(std::move(item));
  }
  stable_partition(items, [&](auto& item) { return is_main_product(item, catalog.lexicon()); });
  stable_sort(items, {}, [&](const Item& item) { return shop_sizes[item.platform]; });
  return items;
}

/// As a shopper would call it: a maker and a model, or else a short title. "" if it has neither.
std::string short_name_of(const Item& item) {
  static const Pattern maker_and_model(R"(^[a-z]{3,16} [a-z][a-z-]{0,5}\d[a-z\d-]{0,8}(?= |$))");
  static const Pattern short_title(R"(^(?!.*\b(?:and|with|for|or)\b)[^,.;:?!()\[\]/|"&+]{6,32}$)");
  for (const std::string& text : {item.title, item.brand + ' ' + item.model}) {
    if (const auto found = maker_and_model.find(text)) return found->groups[0];
  }
  return short_title.occurs_in(item.title) ? item.title : "";
}

/// Two products that a search is sure of, if possible each in several shops.
Texts product_names(const Market& market, const Items& items) {
  constexpr int most_searches = 120;
  Texts in_several;
  Texts in_one;
  Texts found_ids;
  for (int searches = 0; const Item& item : items) {
    const std::string name = short_name_of(item);
    if (name.empty() || contains(found_ids, item.id)) continue;
    const Items offers = market.catalog.search({.target_name = name}).candidates;
    std::set<std::string> shops;
    for (const Item& offer : offers) shops.insert(offer.platform);
    append(found_ids, mapped(offers, &Item::id));
    const auto is_clear = [](const Item& offer) { return offer.doubt.empty() && offer.price; };
    if (!offers.empty() && offers.size() == shops.size() && all_of(offers, is_clear))
      (shops.size() > 1 ? in_several : in_one).push_back(name);
    if (++searches == most_searches ||
        (market.platforms.size() > 1 ? in_several : in_one).size() == 2)
      break;
  }
  append(in_several, in_one);
  in_several.resize(std::min<std::size_t>(in_several.size(), 2));
  return in_several;
}

/// For a frequent kind of product, with a round budget that most of them meet. "" if there is none.
std::string usual_request(const Market& market, const Items& items) {
  const Lexicon& lexicon = market.catalog.lexicon();
  std::map<std::pair<std::string, std::string>, std::vector<double>> prices;
  for (const Item& item : items) {
    if (is_main_product(item, lexicon))
      prices[{english_category(item.title, lexicon), item.currency}].push_back(
          to_double(item.price.value_or(Money())));
  }
  for (auto& [kind, amounts] : prices) std::ranges::sort(amounts);
  // Prices that lie far apart are a sign that parts and bags go by the same word.
  const auto best = max_element(prices, {}, [](const auto& kind) {
    const std::vector<double>& amounts = kind.second;
    return static_cast<double>(amounts.size() - 1) * amounts[amounts.size() / 10] /
           amounts[amounts.size() * 9 / 10];
  });
  if (best == prices.end()) return "";
  const double usual = std::max(best->second[best->second.size() * 2 / 3], 1.0);
  const double unit = std::pow(10, std::floor(std::log10(usual)));
  const auto& [kind, currency] = best->first;
  const char* article = kind.ends_with('s') ? "" : contains("aeiou", kind[0]) ? "an " : "a ";
  const double budget = (std::floor(usual / unit) + 1) * unit;
  return fmt::format("I need {}{} under {:.0f} {}", article, kind, budget, currency);
}

Welcome welcome_to(const Market& market) {
  constexpr std::size_t most_named = 5;
  const auto& shops = market.platforms;
  std::string where = shops.size() == 1 ? shops[0] : fmt::format("{} shops", shops.size());
  if (shops.size() > 1 && shops.size() <= most_named)
    where = fmt::format("{} and {}", fmt::join(shops.begin(), shops.end() - 1, ", "), shops.back());
  Welcome welcome{"Shopping assistant",
                  fmt::format("I search {}, compare prices, and keep to your budget and wishes. "
                              "Name a product, or say what you need.",
                              where)};
  const Items items = spread_of(market.catalog);
  const Texts names = product_names(market, items);
  if (names.size() == 2)
    welcome.examples.push_back(fmt::format("Compare the {} and the {}", names[0], names[1]));
  if (const auto one = usual_request(market, items); !one.empty()) welcome.examples.push_back(one);
  if (!names.empty()) welcome.examples.push_back(fmt::format("Is the {} a good deal?", names[0]));
  welcome.examples.emplace_back("What can you do?");
  return welcome;
}

/// These are no part of the state: each search brings them, and a follow-up repeats them.
void add_filters(const Market& market, const Json& searches, bool has_budget, Lines& lines) {
  if (searches.empty()) return;
  const auto shared = [&](std::string_view name) {
    const Json& first = member(searches.front(), name);
    const auto is_same = [&](const Json& search) { return member(search, name) == first; };
    return all_of(searches, is_same) ? first : Json();
  };
  const std::string currency =
      currency_code(text_member(searches.front(), "currency")).value_or(market.pricing.currency());
  if (const auto least = money_from_json(shared("min_price")); least && *least > Money())
    lines.push_back({"Minimum price", format_money(*least, currency)});
  if (const auto most = money_from_json(shared("max_price")); most && !has_budget)
    lines.push_back({"Maximum price", format_money(*most, currency)});
  std::set<std::string> shops;
  for (const Json& search : searches) shops.insert(text_member(search, "platform"));
  // One search in each shop rules none out.
  if (!shops.contains("") && shops.size() < market.platforms.size())
    lines.push_back({shops.size() == 1 ? "Shop" : "Shops", joined(shops, ", ")});
  if (const Json brand = shared("brand");
      brand.is_string() && !trim(brand.get<std::string>()).empty())
    lines.push_back({"Brand", brand});
  if (const Json rating = shared("min_rating"); rating.is_number() && rating > 0)
    lines.push_back({"Rating", fmt::format("{} stars and up", rating.get<double>())});
  if (shared("in_stock") == true) lines.push_back({"Stock", "in stock only"});
}

/// Several things have no one category, so the searches name them. "" for one thing or none.
std::string several_sought_in(const std::vector<Json>& searches) {
  Texts names;
  for (const Json& search : searches) {
    std::string name;
    for (const char* field : {"target_name", "cheaper_than", "query"}) {
      if (name.empty()) name = text_member(search, field);
    }
    if (!name.empty()) add_once(names, name);
  }
  return names.size() > 1 ? joined(names, ", ") : std::string();
}

Lines constraint_lines(const Market& market, const Json& state, const History& history) {
  const Constraints held = Constraints::from_json(state);
  Lines lines;
  const std::vector<Json> searches = last_searches_in(history);
  const std::string sought = held.category.empty() ? several_sought_in(searches) : held.category;
  if (!sought.empty()) lines.push_back({"Looking for", sought});
  if (held.budget) {
    const std::string of = held.budget_for == "all" ? " in all" : ' ' + held.budget_for;
    lines.push_back({"Budget", std::string(trim(format_money(*held.budget, held.currency) + of))});
  }
  add_filters(market, searches, held.budget.has_value(), lines);
  if (!held.destination.empty()) lines.push_back({"Ships to", held.destination});
  for (const auto& [id, trait, polarity, hard] : held.list) {
    const std::array labels{hard ? "Must be" : "Preferably", hard ? "Never" : "Preferably not",
                            "Allowed this time"};
    lines.push_back({labels.at(static_cast<std::size_t>(polarity)), trait.value});
  }
  return lines;
}

/// Another application's cards and data are shown as they are.
bool is_offer_card(const Json& json) {
  return json.contains("platform") && json.contains("currency") && json.contains("title");
}

std::string shown_price(const Item& item) {
  if (!item.price) return "no price";
  return format_money(*item.price, item.currency) +
         (item.converted ? " ≈ " + format_money(*item.converted) : "");
}

Texts offers_in(const Json& data) {
  if (!data.empty() && !(data.is_array() && is_offer_card(data[0]))) return Cards().found(data);
  return mapped(items_from_json(data), [](auto& one) { return one.id + ' ' + shown_price(one); });
}

Texts card_lines(const Json& card) {
  if (!is_offer_card(card)) return Cards().in_terminal(card);
  const Item item = item_from_json(card);
  Texts lines{fmt::format("{:>10}  {}  [{}]", shown_price(item), one_line(item.title),
                          one_line(item.source == "web" ? "web: " + item.url : item.id))};
  const std::string indent(16, ' ');
  if (!item.doubt.empty()) lines.push_back(indent + one_line(item.doubt));
  // Only a card that a constraint bears on has a reason worth a line.
  if (card.contains("score")) lines.push_back(indent + one_line(text_member(card, "reason")));
  return lines;
}

std::string chat_line(const Json& card) {
  const Item item = item_from_json(card);
  if (!item.price) return fmt::format("{} ({})", item.title, item.platform);
  const double price = to_double(*item.price);
  return fmt::format("{}: {:.2f} {} ({})", item.title, price, item.currency, item.platform);
}

}  // namespace

Cards offer_cards() {
  return {.in_chat = chat_line,
          .in_terminal = card_lines,
          .found = offers_in,
          .page_script = std::string(embedded::cards_script),
          .page_style = std::string(embedded::cards_style)};
}

Presenter presenter_over(const SharedMarkets& markets) {
  const auto welcome = [markets] {
    const std::shared_ptr<const Market> market = markets->current();
    std::call_once(market->has_welcome, [&] { market->welcome = welcome_to(*market); });
    return market->welcome;
  };
  const auto constraints = [markets](const Json& state, const History& history) {
    return constraint_lines(*markets->current(), state, history);
  };
  return {.welcome = welcome, .constraints = constraints, .cards = offer_cards()};
}

}  // namespace tine::shop
