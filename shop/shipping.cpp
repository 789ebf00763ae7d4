#include "shop/tools.hpp"

namespace tine::shop {
namespace {

/// Works out one item's costs, in the currency in which its price is compared.
class Parcel {
 public:
  Parcel(const Market& market, const Item& item, const std::string& country)
      : market_(market), item_(item), country_(country) {
    if (!item.price) notes.emplace_back("the price is unknown");
    if (!item.price) return;
    shipping = own_shipping();
    if (!shipping) shipping = table_shipping();
    duty = table_duty();
    if (shipping && !duty) notes.emplace_back("duty is unknown, and not included");
    if (shipping) total = price_.amount + *shipping + duty.value_or(Money());
  }

  std::optional<Money> shipping;
  std::optional<Money> duty;
  std::optional<Money> total;
  bool is_estimate = false;
  Texts notes;

 private:
  std::nullopt_t unknown(const std::string& why) {
    notes.push_back(why);
    return std::nullopt;
  }

  std::optional<Money> converted(Money amount, const std::string& currency) {
    if (amount == Money()) return amount;
    const auto conversion = market_.pricing.convert({amount, currency}, price_.currency);
    if (conversion) return conversion->amount;
    return unknown(fmt::format("there is no rate from {} to {}", currency, price_.currency));
  }

  std::optional<Money> own_shipping() {
    auto fee = item_.shipping.find(country_);
    if (fee == item_.shipping.end()) fee = item_.shipping.find("*");
    if (country_.empty() && item_.shipping.size() == 1) fee = item_.shipping.begin();
    if (fee == item_.shipping.end()) return std::nullopt;
    if (country_.empty() && fee->first != "*") notes.push_back("shipping to " + fee->first);
    return converted(fee->second, item_.currency);
  }

  /// The most specific rule for this parcel that `gives` what is needed, or null.
  const ShippingRule* rule_that(const auto& gives) const {
    return first_that(market_.shipping, [&](const ShippingRule& rule) {
      return (rule.platform.empty() || rule.platform == fold(item_.platform)) &&
             (rule.to.empty() || rule.to == country_) && gives(rule);
    });
  }

  std::optional<Money> table_shipping() {
    const auto* rule = rule_that([](const auto& one) { return one.shipping || one.per_kg; });
    if (rule == nullptr)
      return unknown("shipping is unknown: neither the item nor the table gives it");

    is_estimate = true;
    if (rule->free_from) {
      const auto threshold = converted(*rule->free_from, rule->currency);
      if (!threshold) return std::nullopt;
      if (price_.amount >= *threshold) return Money();
    }
    constexpr double heaviest_kg = 10'000;
    if (rule->per_kg && item_.weight_kg.value_or(heaviest_kg) >= heaviest_kg)
      return unknown("shipping is unknown: the item gives no usable weight");
    const Money by_weight = rule->per_kg ? times(*rule->per_kg, *item_.weight_kg) : Money();
    return converted(rule->shipping.value_or(Money()) + by_weight, rule->currency);
  }

  std::optional<Money> table_duty() {
    const auto* rule = rule_that([](const auto& one) { return one.duty_percent.has_value(); });
    if (rule == nullptr) return std::nullopt;
    const auto threshold = converted(rule->duty_from.value_or(Money()), rule->currency);
    if (!threshold) return std::nullopt;
    is_estimate = true;
    return price_.amount < *threshold ? Money() : times(price_.amount, *rule->duty_percent / 100);
  }

  const Market& market_;
  const Item& item_;
  const std::string& country_;
  Price price_ = item_.compared_price().value_or(Price());
};

Json amount_json(const std::optional<Money>& amount) {
  return amount ? to_json(*amount) : Json();
}

}  // namespace

Json landed_costs(const Market& market, const std::vector<Item>& items,
                  const std::string& destination) {
  const std::string country =
      destination.empty() ? market.destination : require_country(destination);
  // Each offer, beside a stand-in whose price is its landed cost.
  std::vector<std::pair<Item, Json>> offers;
  for (Item item : items) {
    if (const auto stored = market.catalog.find(item.id); stored && item.source != live_source) {
      item.shipping = stored->shipping;
      item.weight_kg = stored->weight_kg;
    }
    const Parcel parcel(market, item, country);
    const auto& [price, currency] = item.compared_price().value_or(Price{{}, item.currency});
    offers.emplace_back(Item{.price = parcel.total, .currency = currency, .note = item.note},
                        Json{{"id", item.id},
                             {"price", item.price ? to_json(price) : Json()},
                             {"currency", currency},
                             {"shipping", amount_json(parcel.shipping)},
                             {"duty", amount_json(parcel.duty)},
                             {"landed_cost", amount_json(parcel.total)},
                             {"estimated", parcel.total && parcel.is_estimate},
                             {"note", joined(parcel.notes, "; ")}});
  }
  sort_by_price(offers, &std::pair<Item, Json>::first);
  return {{"destination", country.empty() ? Json() : Json(country)},
          {"offers", mapped(offers, &std::pair<Item, Json>::second)}};
}

}  // namespace tine::shop
