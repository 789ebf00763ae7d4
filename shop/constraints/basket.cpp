#include "shop/constraints/screen.hpp"
#include "shop/evidence.hpp"

namespace tine::shop {
namespace {

using BasketLines = std::map<std::string, Basket::Line>;

Money cost_of(const Item& offer, int quantity) {
  return times(offer.compared_price()->amount, quantity);
}

std::string kind_of(const Item& offer, const Lexicon& lexicon) {
  const std::string kind = english_category(offer.title, lexicon);
  return kind.empty() ? goal_name(fold(offer.category), lexicon) : kind;
}

/// Demands with one key are alternatives, as are those of one kind unless the user `named` each.
std::string key_of(const Fork& fork, const Items& offers, const std::optional<Profile>& named,
                   const Lexicon& lexicon) {
  const auto field = [&](std::string_view name) { return fold(text_member(*fork.demand, name)); };
  if (!field("part").empty()) return field("part");
  const auto is_said = [&](const Term& term) { return named->mentions(term); };
  const Terms keys = Profile(field("target_name"), lexicon).naming_terms();
  if (named && !keys.empty() && all_of(keys, is_said)) return field("target_name");
  std::string kind = goal_name(field("expected_category"), lexicon);
  if (kind.empty() && !offers.empty()) kind = kind_of(offers.front(), lexicon);
  return kind.empty() && named ? field(field("query").empty() ? "task" : "query") : kind;
}

/// What else was found of a named product's kind may take its place.
void join_substitutes(const TurnView& turn, BasketLines& lines, const Lexicon& lexicon) {
  for (const Fork& fork : turn.forks) {
    const auto named = lines.find(fold(text_member(*fork.demand, "target_name")));
    if (named == lines.end() || named->second.offers.empty()) continue;
    Items& offers = named->second.offers;
    const auto is_of_its_kind = [&](const auto& line) {
      return line.first != named->first && !line.second.is_named && !line.second.offers.empty() &&
             kind_of(line.second.offers.front(), lexicon) == kind_of(offers.front(), lexicon);
    };
    const auto other = find_if(lines, is_of_its_kind);
    if (other == lines.end()) continue;
    append(offers, other->second.offers);
    lines.erase(other);
  }
}

/// "Can I add a helmet?" goes on with the last turn's cards, of the kinds not searched anew.
void add_earlier_cards(const TurnView& turn, const Constraints& now, BasketLines& lines,
                       const Lexicon& lexicon) {
  const std::vector<const Message*> messages = turn.history.messages(turn.turn_start);
  const Constraints before = Constraints::from_json(
      messages.empty() ? Json() : *fact_in(*messages.front(), constraints_tag));
  if (before.budget_for != "all" ||
      (before.budget != now.budget && before.category != now.category))
    return;
  std::set<std::string> searched;
  for (const auto& [key, line] : lines) {
    searched.insert(key);
    for (const Item& offer : line.offers) searched.insert(kind_of(offer, lexicon));
  }
  for (const Item& card : items_from_json(*turn.shown_items)) {
    if (const std::string kind = kind_of(card, lexicon); !searched.contains(kind))
      lines[kind].offers.push_back(card);
  }
}

}  // namespace

std::optional<Basket> Basket::of(const TurnView& turn, const Lexicon& lexicon) {
  if (!turn.state->contains("budget")) return std::nullopt;
  const Constraints constraints = Constraints::from_json(*turn.state);
  if (!constraints.budget || constraints.budget_for == "each") return std::nullopt;
  Basket basket{.budget = constraints.compared_budget()};
  basket.total.currency = basket.budget.currency;
  const bool is_for_all = constraints.budget_for == "all";
  const bool is_a_choice = wording("choice_between").occurs_in(turn.request);
  if (is_a_choice && !is_for_all) return std::nullopt;
  std::optional<Profile> named;
  if (is_for_all && !is_a_choice) named.emplace(users_words(turn.history), lexicon);
  std::map<std::string, Line> lines;
  for (const Fork& fork : turn.forks) {
    const Items offers = offers_of(fork);
    const std::string key = key_of(fork, offers, named, lexicon);
    if (key.empty() && offers.empty()) continue;
    Line& line = lines[key];
    const Json& demand = *fork.demand;
    line.is_named = key == fold(text_member(demand, "target_name")) || demand.contains("part");
    if (member(demand, "quantity").is_number()) line.quantity = demand["quantity"];
    append(line.offers, offers);
  }
  join_substitutes(turn, lines, lexicon);
  if (is_for_all) add_earlier_cards(turn, constraints, lines, lexicon);
  int things = 0;
  for (auto& [key, line] : lines) {
    std::erase_if(line.offers, [&](const Item& offer) {
      return !offer.price || offer.compared_price()->currency != basket.budget.currency;
    });
    basket.missing += line.offers.empty() ? 1 : 0;
    if (line.offers.empty()) continue;
    sort_by_price(line.offers);
    stable_partition(line.offers, [](const Item& offer) { return offer.in_stock != false; });
    things += line.quantity;
    basket.total.amount = basket.total.amount + cost_of(line.offers.front(), line.quantity);
    basket.lines.push_back(std::move(line));
  }
  return things > 1 ? std::optional(std::move(basket)) : std::nullopt;
}

bool Basket::affords(const Item& offer) const {
  return none_of(lines, [&](const Line& line) {
    const Item* own = find_in(line.offers, offer.id, &Item::id);
    const Money others = total.amount - cost_of(line.offers.front(), line.quantity);
    return own != nullptr && others + cost_of(*own, line.quantity) > budget.amount;
  });
}

Json Basket::to_json() const {
  Json json{{"total", shop::to_json(total.amount)}, {"currency", total.currency}};
  for (const Line& line : lines) json["cheapest"].push_back(line.offers.front().id);
  const bool is_over = total.amount > budget.amount;
  json[is_over ? "over_budget_by" : "left_of_budget"] =
      shop::to_json(is_over ? total.amount - budget.amount : budget.amount - total.amount);
  if (missing > 0) json["parts_not_found"] = missing;
  return json;
}

}  // namespace tine::shop
