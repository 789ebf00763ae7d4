#include "shop/answer/figures.hpp"
#include "shop/constraints/constraints.hpp"
#include "shop/constraints/screen.hpp"
#include "shop/evidence.hpp"

namespace tine::shop {
namespace {

std::string title_of(const Item& item) {
  return one_line(item.title, 60);
}

std::string amount_in(const Json& object, std::string_view key, const Json& owner) {
  return format_money(money_from_json(member(object, key)).value_or(Money()),
                      text_member(owner, "currency"));
}

std::string describe_cost(const Json& cost, const Item& offer, Voice say) {
  if (member(cost, "landed_cost").is_null()) return say("unknown at {}", offer.platform);
  std::string text = say("{} at {}", amount_in(cost, "landed_cost", cost), offer.platform);
  if (member(cost, "estimated") == true) text += say(" (estimated)");
  if (member(cost, "duty").is_null()) text += say(" before any duty");
  return text;
}

/// The user's "weiße" comes back as "weiß".
bool has_a_stem_of(const std::string& text, const Json& keywords) {
  constexpr std::size_t stem_characters = 5;
  return any_of(keywords, [plain = fold(text)](const std::string& keyword) {
    const Texts words = split_words(keyword);
    if (words.empty() || is_chinese(keyword)) return contains(plain, keyword);
    return contains(plain, clip_characters(words.back(), stem_characters));
  });
}

struct Footnotes {
  /// Whether the answer gives that amount itself.
  bool gives(const Json& amount) const { return contains(numbers_in(text), amount); }

  Json* card_of(const std::string& id) {
    return first_that(cards, [&](const Json& card) { return card["id"] == id; });
  }

  void add_landed_costs() {
    const std::vector<Json> results = results_of(shipping_tool, turn.history, turn.turn_start);
    if (results.empty()) return;
    const Json& costs = member(results.back(), "offers");
    const std::string destination = text_member(results.back(), "destination");
    for (const Group& group : as_compared(shown, turn.history, lexicon)) {
      Texts offers;
      for (const Json& cost : costs) {
        const Item* offer = find_in(group, text_member(cost, "id"), &Item::id);
        if (offer != nullptr && !gives(member(cost, "landed_cost")))
          offers.push_back(describe_cost(cost, *offer, say));
      }
      if (offers.empty()) continue;
      lines.push_back(say("With shipping{}, {}: {}.",
                          destination.empty() ? "" : say(" to {}", destination),
                          title_of(group.front()), say.listed(offers)));
    }
    for (const Json& cost : costs) {
      if (Json* card = card_of(text_member(cost, "id"))) (*card)["landed"] = cost;
    }
  }

  void add_evaluations() {
    const auto step = turn.steps.find(std::string(insight_tool));
    if (step == turn.steps.end()) return;
    for (const Json& evaluation : *step->second) {
      const Item* item = find_in(shown, text_member(evaluation, "item_id"), &Item::id);
      const Json& insight = member(evaluation, "insight");
      const Json& median = member(member(insight, "price_bands"), "median");
      if (item == nullptr || (gives(median) && money_from_json(median) != item->price)) continue;
      const std::string band = text_member(evaluation, "band");
      const char* place = band == "low"    ? "{} is in the cheapest quarter. "
                          : band == "high" ? "{} is in the dearest quarter. "
                          : band.empty()   ? ""
                                           : "{} is in the middle of the range. ";
      lines.push_back(say(place, title_of(*item)) + describe_insight(insight, say));
    }
  }

  void add_sources() {
    std::set<std::string> dates;
    std::set<std::string> compared;
    std::set<std::string> unconverted;
    for (const Item& item : shown) {
      if (item.converted && !contains(text, item.rate_date)) dates.insert(item.rate_date);
      if (item.price) compared.insert(item.compared_price()->currency);
      if (item.price && !item.note.empty()) unconverted.insert(item.currency);
      if (item.source == "web" && !contains(text, describe_offer(item, say)))
        lines.push_back(describe_offer(item, say));
    }
    if (!dates.empty()) lines.push_back(say("Converted at the rates of {}.", joined(dates, ", ")));
    if (compared.size() > 1 && !wording("speaks_of_rates").occurs_in(text))
      lines.push_back(say("Prices in {} are not compared with the others: no rate is known.",
                          joined(unconverted, ", ")));
  }

  void add_basket() {
    const std::optional<Basket> basket = Basket::of(turn, lexicon);
    if (!basket) return;
    const bool is_over = basket->total.amount > basket->budget.amount;
    const Cues& cues = Cues::of(text);
    const bool admits_it = !is_over || cues.has(Signal::over, text) ||
                           cues.has(Signal::none, text) ||
                           gives(to_json(basket->total.amount - basket->budget.amount));
    if (admits_it && gives(to_json(basket->total.amount))) return;
    // Within the budget, the answer may have added up a choice of its own.
    std::set<double> prices;
    for (const Basket::Line& line : basket->lines) {
      for (const Item& offer : line.offers) {
        if (offer.price) prices.insert(to_double(*offer.price));
        if (offer.converted) prices.insert(to_double(offer.converted->amount));
      }
    }
    const auto is_a_total = [&](double number) {
      return number > to_double(basket->total.amount) &&
             number < to_double(basket->budget.amount) && !prices.contains(number);
    };
    if (!is_over && any_of(numbers_in(text), is_a_total)) return;
    Texts parts;
    for (const auto& [offers, quantity, is_named] : basket->lines)
      parts.push_back((quantity > 1 ? fmt::format("{} × ", quantity) : "") +
                      title_of(offers.front()) + " (" + describe_offer(offers.front(), say) + ')');
    const std::string verdict = say(is_over ? "over your budget of {}" : "within your budget of {}",
                                    format_money(basket->budget));
    const std::string of = basket->missing > 0 ? say(" of what was found") : "";
    lines.push_back(say("The cheapest combination{} comes to {}, {}: {}.", of,
                        format_money(basket->total), verdict, joined(parts, " + ")));
  }

  void add_assumptions() {
    Texts untold;
    for (const Json& result : results_of(planner_tool, turn.history, turn.turn_start)) {
      for (const Json& assumed : member(result, assumed_key)) {
        const Constraints held = Constraints::from_json(*turn.state);
        const std::string id = text_member(assumed, "id");
        if (id == "budget" && held.budget && !gives(to_json(*held.budget)))
          untold.push_back(say("a budget of {}", format_money(*held.budget, held.currency)));
        if (const std::string dropped = text_member(assumed, "dropped");
            !dropped.empty() && !mentions(text, std::vector{dropped}))
          untold.push_back(say("{} no longer matters", say.name_of(dropped)));
        const Constraint* one = find_in(held.list, id, &Constraint::id);
        if (one == nullptr || mentions(text, one->trait.words) ||
            has_a_stem_of(text, member(assumed, "keywords")))
          continue;
        constexpr std::array forms{"you want {}", "no {}", "{} is fine"};
        untold.push_back(
            say(forms.at(static_cast<int>(one->polarity)), say.name_of(one->trait.value)));
      }
    }
    if (untold.empty()) return;
    lines.push_back(say("I assumed: {}. Tell me if that is wrong.", say.listed(untold)));
  }

  /// A card that a follow-up shows again is the same card.
  void keep_marks(Json& card) {
    if (!turn.forks.empty()) return;
    for (const Json& old : *turn.shown_items) {
      if (member(old, "id") != card["id"] || member(old, "price") != card["price"]) continue;
      for (const char* mark : {"product", "cheapest", "saving"}) {
        if (old.contains(mark)) card[mark] = old[mark];
      }
    }
  }

  /// Offers of one product name the first of them, so that a front end compares as the text does.
  void mark_products() {
    if (shown.size() == 1) keep_marks(cards[0]);
    if (shown.size() < 2) return;
    for (Group& group : as_compared(shown, turn.history, lexicon)) {
      std::erase_if(group, [](const Item& offer) { return !offer.doubt.empty(); });
      if (group.size() < 2) continue;
      const Price least = group.front().compared_price().value_or(Price());
      const auto compared = [&](const Item& offer) {
        const std::optional<Price> own = offer.compared_price();
        return own && own->currency == least.currency ? std::optional(own->amount) : std::nullopt;
      };
      const bool differs = any_of(group, [&](auto& one) { return compared(one) > least.amount; });
      for (const Item& offer : group) {
        (*card_of(offer.id))["product"] = group.front().id;
        if (differs && compared(offer) == least.amount) (*card_of(offer.id))["cheapest"] = true;
      }
      if (const auto saved = saving(group)) (*card_of(group[0].id))["saving"] = to_json(*saved);
    }
  }

  const TurnView& turn;
  const Lexicon& lexicon;
  const std::string& text;
  Json cards;
  Items shown = items_from_json(cards);
  Voice say{turn.request};
  Texts lines;
};

}  // namespace

Answer with_footnotes(Answer answer, const TurnView& turn, const Lexicon& lexicon) {
  Footnotes notes{turn, lexicon, answer.text, *answer.items};
  notes.add_basket();
  notes.add_landed_costs();
  notes.mark_products();
  notes.add_evaluations();
  notes.add_sources();
  notes.add_assumptions();
  for (const std::string& line : notes.lines) answer.text += '\n' + line;
  answer.items = Value(std::move(notes.cards));
  return answer;
}

std::string describe_insight(const Json& insight, Voice say) {
  // A model may have written the category, and with it a price.
  std::string category = text_member(insight, "category");
  std::erase_if(category, is_digit);
  std::string text = say("Items of the kind \"{}\" in the catalogue: {}.", category,
                         member(insight, "items").dump());
  if (const Json& bands = member(insight, "price_bands"); !bands.is_null())
    text += say(" Half cost {} to {}, and the median is {}.", amount_in(bands, "low", insight),
                amount_in(bands, "high", insight), amount_in(bands, "median", insight));
  Texts brands;
  for (const Json& one : member(insight, "brands")) brands.push_back(text_member(one, "brand"));
  if (!brands.empty()) text += say(" Leading brands: {}.", joined(brands, ", "));
  if (const Json& mean = member(member(insight, "rating"), "mean"); !mean.is_null())
    text += say(" Mean rating: {} stars.", mean.dump());
  return text;
}

}  // namespace tine::shop
