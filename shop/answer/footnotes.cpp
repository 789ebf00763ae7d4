

#include <set>

#include "shop/amounts.hpp"
#include "shop/answer/check.hpp"
#include "shop/answer/cues.hpp"
#include "shop/answer/summary.hpp"
#include "shop/constraints/backing.hpp"
#include "shop/constraints/basket.hpp"
#include "shop/evidence.hpp"
#include "tine/json_text.hpp"
#include "tine/phrases.hpp"
#include "tine/text.hpp"

namespace tine::shop {
namespace {

constexpr std::size_t max_title_bytes = 60;

/// Whether the answer gives that amount itself.
bool gives(const std::string& text, const Json& amount) {
  return amount.is_number() && std::ranges::count(numbers_in(text), amount.get<double>()) > 0;
}

std::string amount_in(const Json& object, std::string_view key, const Json& owner) {
  return format_money(money_from_json(member(object, key)).value_or(Money()),
                      text_member(owner, "currency"));
}

std::string describe_cost(const Json& cost, const Item& offer, Language language) {
  if (member(cost, "landed_cost").is_null())
    return Phrase{"unknown at {}", "{} 未知"}(language, offer.platform);
  std::string text =
      Phrase{"{} at {}", "{1} {0}"}(language, amount_in(cost, "landed_cost", cost), offer.platform);
  if (member(cost, "estimated") == true) text += Phrase{" (estimated)", "（估算）"}(language);
  if (member(cost, "duty").is_null()) text += Phrase{" before any duty", "（未含关税）"}(language);
  return text;
}

void add_landed_costs(const TurnView& turn, const Lexicon& lexicon, const std::string& text,
                      Json& cards, std::vector<std::string>& lines) {
  const std::vector<Json> results = results_of(shipping_tool, turn.history, turn.turn_start);
  if (results.empty()) return;
  const Language language = language_of(turn.request);
  const Json& costs = member(results.back(), "offers");
  const std::string destination = text_member(results.back(), "destination");
  for (const Group& group : as_compared(items_from_json(cards), turn.history, lexicon)) {
    std::vector<std::string> offers;
    for (const Json& cost : costs) {
      const auto offer = std::ranges::find(group, text_member(cost, "id"), &Item::id);
      if (offer != group.end() && !gives(text, member(cost, "landed_cost")))
        offers.push_back(describe_cost(cost, *offer, language));
    }
    if (offers.empty()) continue;
    lines.push_back(Phrase{"With shipping{}, {}: {}.", "{1} 到手价{0}：{2}。"}(
        language, destination.empty() ? "" : Phrase{" to {}", "（寄往 {}）"}(language, destination),
        one_line(group.front().title, max_title_bytes), listed(offers, language)));
  }
  for (Json& card : cards) {
    for (const Json& cost : costs) {
      if (member(cost, "id") == card["id"]) card["landed"] = cost;
    }
  }
}

void add_evaluations(const TurnView& turn, const std::string& text, const std::vector<Item>& shown,
                     std::vector<std::string>& lines) {
  static const std::map<std::string, Phrase> bands{
      {"low", {"{} is in the cheapest quarter. ", "{} 属于最便宜的四分之一。"}},
      {"middle", {"{} is in the middle of the range. ", "{} 属于中间价位。"}},
      {"high", {"{} is in the dearest quarter. ", "{} 属于最贵的四分之一。"}}};
  const auto step = turn.steps.find(std::string(insight_tool));
  if (step == turn.steps.end()) return;
  const Language language = language_of(turn.request);
  for (const Json& evaluation : *step->second) {
    const auto item = std::ranges::find(shown, text_member(evaluation, "item_id"), &Item::id);
    const Json& median = member(member(member(evaluation, "insight"), "price_bands"), "median");
    if (item == shown.end() || (gives(text, median) && money_from_json(median) != item->price))
      continue;
    const auto band = bands.find(text_member(evaluation, "band"));
    lines.push_back((band == bands.end()
                         ? ""
                         : band->second(language, one_line(item->title, max_title_bytes))) +
                    describe_insight(member(evaluation, "insight"), language));
  }
}

void add_sources(const std::vector<Item>& shown, const std::string& text, Language language,
                 std::vector<std::string>& lines) {
  std::set<std::string> dates;
  std::set<std::string> compared;
  std::set<std::string> unconverted;
  for (const Item& item : shown) {
    if (item.converted && text.find(item.rate_date) == std::string::npos)
      dates.insert(item.rate_date);
    if (item.price) compared.insert(item.compared_price()->currency);
    if (item.price && !item.note.empty()) unconverted.insert(item.currency);
    if (item.source == "web" && text.find(describe_offer(item, language)) == std::string::npos)
      lines.push_back(describe_offer(item, language));
  }
  if (!dates.empty())
    lines.push_back(Phrase{"Converted at the rates of {}.", "按 {} 的汇率换算。"}(
        language, joined(dates, ", ")));
  static const Pattern speaks_of_rates(
      R"(\<(?:rate|convert|conversion|exchange)|kurs\>|\<cambio|\<taux|汇率|為替)");
  if (compared.size() > 1 && !speaks_of_rates.occurs_in(text)) {
    lines.push_back(Phrase{"Prices in {} are not compared with the others: no rate is known.",
                           "{} 没有汇率，未与其他价格比较。"}(language, joined(unconverted, ", ")));
  }
}

void add_basket(const TurnView& turn, const Lexicon& lexicon, const std::string& text,
                std::vector<std::string>& lines) {
  const std::optional<Basket> basket = Basket::of(turn, lexicon);
  if (!basket) return;
  const Language language = language_of(turn.request);
  const bool is_over = basket->total.amount > basket->budget.amount;
  const Cues& cues = Cues::of(text);
  const bool admits_it = !is_over || cues.has(Signal::over, text) || cues.has(Signal::none, text) ||
                         gives(text, to_json(basket->total.amount - basket->budget.amount));
  if (admits_it && gives(text, to_json(basket->total.amount))) return;
  // Within the budget, the answer may have added up a choice of its own.
  std::set<double> prices;
  for (const Basket::Line& line : basket->lines) {
    for (const Item& offer : line.offers) {
      if (offer.price) prices.insert(to_double(*offer.price));
      if (offer.converted) prices.insert(to_double(offer.converted->amount));
    }
  }
  const auto is_a_total = [&](double number) {
    return number > to_double(basket->total.amount) && number < to_double(basket->budget.amount) &&
           !prices.contains(number);
  };
  if (!is_over && std::ranges::any_of(numbers_in(text), is_a_total)) return;
  std::vector<std::string> parts;
  for (const auto& [offers, quantity, is_named] : basket->lines) {
    parts.push_back((quantity > 1 ? fmt::format("{} × ", quantity) : "") +
                    one_line(offers.front().title, max_title_bytes) + " (" +
                    describe_offer(offers.front(), language) + ')');
  }
  const Phrase verdict = is_over ? Phrase{"over your budget of {}", "超出 {} 的预算"}
                                 : Phrase{"within your budget of {}", "在 {} 的预算内"};
  lines.push_back(
      Phrase{"The cheapest combination{} comes to {}, {}: {}.", "最便宜的组合{}合计 {}，{}：{}。"}(
          language,
          basket->missing > 0 ? Phrase{" of what was found", "（仅含找到的商品）"}(language) : "",
          format_money(basket->total), verdict(language, format_money(basket->budget)),
          joined(parts, " + ")));
}

/// The user's "weiße" comes back as "weiß".
bool has_a_stem_of(const std::string& text, const Json& keywords) {
  constexpr std::size_t stem_characters = 5;
  return std::any_of(
      keywords.begin(), keywords.end(), [plain = fold(text)](const std::string& keyword) {
        const std::vector<std::string> words = split_words(keyword);
        if (words.empty() || is_chinese(keyword)) return plain.find(keyword) != std::string::npos;
        return plain.find(clip_characters(words.back(), stem_characters)) != std::string::npos;
      });
}

void add_assumptions(const TurnView& turn, const std::string& text,
                     std::vector<std::string>& lines) {
  const Language language = language_of(turn.request);
  std::vector<std::string> untold;
  for (const Json& result : results_of(planner_tool, turn.history, turn.turn_start)) {
    for (const Json& assumed : member(result, assumed_key)) {
      const Constraints held = Constraints::from_json(*turn.state);
      const std::string id = text_member(assumed, "id");
      if (id == "budget" && held.budget && !gives(text, to_json(*held.budget)))
        untold.push_back(Phrase{"a budget of {}", "预算 {}"}(
            language, format_money(*held.budget, held.currency)));
      if (const std::string dropped = text_member(assumed, "dropped");
          !dropped.empty() && !mentions(text, std::vector{dropped}))
        untold.push_back(
            Phrase{"{} no longer matters", "不再考虑{}"}(language, trait_name(dropped, language)));
      const auto one = std::ranges::find(held.list, id, &Constraint::id);
      if (one == held.list.end() || mentions(text, one->trait.words) ||
          has_a_stem_of(text, member(assumed, "keywords")))
        continue;
      const std::array<Phrase, 3> polarities{
          {{"you want {}", "你想要{}"}, {"no {}", "不要{}"}, {"{} is fine", "{}也可以"}}};
      untold.push_back(polarities.at(static_cast<std::size_t>(one->polarity))(
          language, trait_name(one->trait.value, language)));
    }
  }
  if (untold.empty()) return;
  lines.push_back(Phrase{"I assumed: {}. Tell me if that is wrong.",
                         "我的理解是：{}。如果不对请告诉我。"}(language, listed(untold, language)));
}

/// A card that a follow-up shows again is the same card.
void keep_marks(const TurnView& turn, Json& card) {
  if (!turn.forks.empty()) return;
  for (const Json& earlier : *turn.shown_items) {
    if (member(earlier, "id") != card["id"] || member(earlier, "price") != card["price"]) continue;
    for (const char* mark : {"product", "cheapest", "saving"}) {
      if (earlier.contains(mark)) card[mark] = earlier[mark];
    }
  }
}

/// Offers of one product name the first of them, so that a front end compares them as the text
/// does.
void mark_products(const TurnView& turn, const Lexicon& lexicon, const std::vector<Item>& shown,
                   Json& cards) {
  if (shown.size() == 1) keep_marks(turn, cards[0]);
  if (shown.size() < 2) return;
  const auto card_of = [&](const Item& offer) -> Json& {
    return cards[std::ranges::find(shown, offer.id, &Item::id) - shown.begin()];
  };
  for (Group& group : as_compared(shown, turn.history, lexicon)) {
    std::erase_if(group, [](const Item& offer) { return !offer.doubt.empty(); });
    if (group.size() < 2) continue;
    const Price least = group.front().compared_price().value_or(Price());
    const auto compared = [&](const Item& offer) {
      const std::optional<Price> price = offer.compared_price();
      return price && price->currency == least.currency ? std::optional(price->amount)
                                                        : std::nullopt;
    };
    const bool differs = std::ranges::any_of(
        group, [&](const Item& offer) { return compared(offer) > least.amount; });
    for (const Item& offer : group) {
      card_of(offer)["product"] = group.front().id;
      if (differs && compared(offer) == least.amount) card_of(offer)["cheapest"] = true;
    }
    if (const auto saved = saving(group))
      card_of(group.front())["saving"] = {{"price", to_json(saved->amount)},
                                          {"currency", saved->currency}};
  }
}

}  // namespace

Answer with_footnotes(Answer answer, const TurnView& turn, const Lexicon& lexicon) {
  Json cards = *answer.items;
  const std::vector<Item> shown = items_from_json(cards);
  std::vector<std::string> lines;
  add_basket(turn, lexicon, answer.text, lines);
  add_landed_costs(turn, lexicon, answer.text, cards, lines);
  mark_products(turn, lexicon, shown, cards);
  add_evaluations(turn, answer.text, shown, lines);
  add_sources(shown, answer.text, language_of(turn.request), lines);
  add_assumptions(turn, answer.text, lines);
  for (const std::string& line : lines) answer.text += '\n' + line;
  answer.items = Value(std::move(cards));
  return answer;
}

std::string describe_insight(const Json& insight, Language language) {
  // A model may have written the category, and with it a price.
  std::string category = text_member(insight, "category");
  std::erase_if(category, [](char c) { return c >= '0' && c <= '9'; });
  std::string text =
      Phrase{"Items of the kind \"{}\" in the catalogue: {}.", "商品库中的“{}”共 {} 件。"}(
          language, category, member(insight, "items").dump());
  if (const Json& bands = member(insight, "price_bands"); !bands.is_null()) {
    text +=
        Phrase{" Half cost {} to {}, and the median is {}.", "半数在 {} 到 {} 之间，中位价 {}。"}(
            language, amount_in(bands, "low", insight), amount_in(bands, "high", insight),
            amount_in(bands, "median", insight));
  }
  std::vector<std::string> brands;
  for (const Json& brand : member(insight, "brands")) brands.push_back(text_member(brand, "brand"));
  if (!brands.empty())
    text += Phrase{" Leading brands: {}.", "主要品牌：{}。"}(language, joined(brands, ", "));
  if (const Json& mean = member(member(insight, "rating"), "mean"); !mean.is_null())
    text += Phrase{" Mean rating: {} stars.", "平均 {} 星。"}(language, mean.dump());
  return text;
}

}  // namespace tine::shop
