#include "shop/allowed_amounts.hpp"

#include <algorithm>

#include "protocols/dialogue.hpp"
#include "protocols/json.hpp"
#include "shop/catalog/grouping.hpp"
#include "shop/constraints/constraints.hpp"
#include "shop/pattern.hpp"

namespace tine::shop {
namespace {

std::vector<std::optional<Price>> prices_of(const std::vector<Item>& items) {
  std::vector<std::optional<Price>> prices;
  std::ranges::transform(items, std::back_inserter(prices), &Item::compared_price);
  return prices;
}

}  // namespace

AllowedAmounts::AllowedAmounts(const TurnView& turn, const ItemList& known,
                               const std::vector<Item>& cards) {
  add_users_own(turn);
  for (const Item& item : known.items()) {
    if (item.price) computed_.emplace(*item.price, item.currency);
    for (const auto& [country, fee] : item.shipping) computed_.emplace(fee, item.currency);
    if (item.converted) add_total({item.converted});
  }
  add_comparisons(found_this_turn(turn));
  for (const auto& shown : {cards, items_from_json(*turn.shown_items)}) {
    add_comparisons(group_offers(shown));
    add_differences(prices_of(shown));
    add_total(prices_of(shown));
  }
  add_landed_costs(turn);
  add_price_bands(turn);
}

bool AllowedAmounts::holds(const Amount& amount) const {
  const auto is_same = [&](const Amount& own) {
    const auto currency = currency_code(own.mark);
    return own.value == amount.value && (!currency || amount.could_be_in(*currency));
  };
  if (std::ranges::any_of(users_own_, is_same)) return true;
  const auto [first, last] = computed_.equal_range(amount.value);
  return std::any_of(first, last,
                     [&](const auto& entry) { return amount.could_be_in(entry.second); });
}

void AllowedAmounts::add_users_own(const TurnView& turn) {
  for (const Message* message : turn.history.messages()) {
    const std::optional<Message> said = as_dialogue(*message);
    if (!said || said->role != Role::user) continue;
    // An answer may repeat the user's "1.000" as it stands, or write it as 1,000.
    const std::string text = to_plain_width(said->content);
    std::ranges::copy(find_amounts(text), std::back_inserter(users_own_));
    std::ranges::copy(find_users_amounts(text), std::back_inserter(users_own_));
  }
  // A budget is the user's figure, even if it was given in words that are not recognised.
  const Constraints constraints = Constraints::from_json(*turn.state);
  if (constraints.budget &&
      std::ranges::count(users_own_, *constraints.budget, &Amount::value) == 0)
    users_own_.push_back({*constraints.budget});
  add_total({constraints.converted_budget});
}

void AllowedAmounts::add_landed_costs(const TurnView& turn) {
  for (const Json& result : results_of(shipping_tool, turn.history, 0)) {
    Prices totals;
    for (const Json& offer : member(result, "offers")) {
      const std::string currency = text_member(offer, "currency");
      for (const char* key : {"shipping", "duty"}) add_member(offer, key, currency);
      totals.push_back(add_member(offer, "landed_cost", currency));
    }
    add_differences(totals);
  }
}

void AllowedAmounts::add_price_bands(const TurnView& turn) {
  // Otherwise a category's price could pass for that of a product which was not found.
  const auto lacks_product = [](const Fork& fork) {
    return fork.finding.status != ForkStatus::found &&
           !text_member(*fork.demand, "target_name").empty();
  };
  if (std::ranges::any_of(turn.forks, lacks_product)) return;
  const auto add_insight = [this](const Json& insight) {
    const Json& bands = member(insight, "price_bands");
    for (const auto& band : bands.items())
      add_member(bands, band.key(), text_member(insight, "currency"));
  };
  for (const Json& result : results_of(insight_tool, turn.history, turn.turn_start)) {
    add_insight(result);
    for (const Json& evaluation : result) add_insight(member(evaluation, "insight"));
  }
}

/// The differences within each product; the totals of the cheapest offers, of the dearest and of
/// each shop; and the differences between those totals.
void AllowedAmounts::add_comparisons(const std::vector<Group>& groups) {
  Prices cheapest;
  Prices dearest;
  std::map<std::string, Prices> baskets;
  for (const Group& group : groups) {
    add_differences(prices_of(group));
    cheapest.push_back(group.front().compared_price());
    dearest.push_back(group.back().compared_price());
    for (const Item& offer : group) baskets[offer.platform].push_back(offer.compared_price());
  }
  Prices totals{add_total(cheapest), add_total(dearest)};
  for (const auto& [platform, basket] : baskets) totals.push_back(add_total(basket));
  add_differences(totals);
}

void AllowedAmounts::add_differences(const Prices& prices) {
  const auto add = [this](const Price& price, Money other) {
    if (other != price.amount)
      computed_.emplace(std::max(other - price.amount, price.amount - other), price.currency);
  };
  for (const auto& price : prices) {
    if (!price) continue;
    for (const auto& other : prices) {
      if (other && other->currency == price->currency) add(*price, other->amount);
    }
    for (const Amount& budget : users_own_) add(*price, budget.value);
  }
}

std::optional<Price> AllowedAmounts::add_total(const Prices& prices) {
  if (prices.empty() || !prices.front()) return std::nullopt;
  Price total{.currency = prices.front()->currency};
  for (const auto& price : prices) {
    if (!price || price->currency != total.currency) return std::nullopt;
    total.amount = total.amount + price->amount;
  }
  computed_.emplace(total.amount, total.currency);
  return total;
}

std::optional<Price> AllowedAmounts::add_member(const Json& object, std::string_view key,
                                                const std::string& currency) {
  const auto amount = money_from_json(member(object, key));
  return amount ? add_total({Price{*amount, currency}}) : std::nullopt;
}

}  // namespace tine::shop
