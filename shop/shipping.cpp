#include <unicode/locid.h>

#include "shop/tools.hpp"
#include "tine/readers.hpp"

namespace tine::shop {
namespace {

ShippingRule read_rule(const Json& json) {
  static const std::map<std::string, std::optional<Money> ShippingRule::*> amounts{
      {"shipping", &ShippingRule::shipping},
      {"per_kg", &ShippingRule::per_kg},
      {"free_from", &ShippingRule::free_from},
      {"duty_from", &ShippingRule::duty_from}};
  if (!json.is_object())
    fail(bad_setting,
         "it must be a map, such as {{platform: shein, shipping: 3.99, currency: USD}}");
  ShippingRule rule;
  bool has_amount = false;
  for (const auto& [key, value] : json.items()) {
    const std::string text = value.is_string() ? value.get<std::string>() : dump_json(value);
    if (key == "platform") {
      rule.platform = fold(text);
    } else if (key == "to") {
      rule.to = require_country(text);
    } else if (key == "currency") {
      rule.currency = require_currency(text);
    } else if (key != "duty_percent" && !amounts.contains(key)) {
      fail(bad_setting,
           "there is no field {}; there are platform, to, currency, shipping, per_kg, "
           "free_from, duty_percent and duty_from",
           key);
    } else if (const auto amount = value.is_number() ? money_from_json(value) : std::nullopt;
               !amount) {
      fail(bad_setting, "{} must be a number that is not negative, not {}", key, text);
    } else if (key == "duty_percent") {
      rule.duty_percent = value.get<double>();
    } else {
      rule.*amounts.at(key) = amount;
      has_amount = has_amount || amount->units > 0;
    }
  }
  if (has_amount && rule.currency.empty()) fail(bad_setting, "its amounts need a currency");
  if (rule.duty_percent > 1000) fail(bad_setting, "duty_percent may be at most 1000");
  return rule;
}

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

ShippingTable load_shipping_table(const fs::path& file) {
  ShippingTable table;
  if (!is_there(file)) return table;
  FileReport report(file);
  const std::string text = text_in_file(file, "", report);
  std::string place = file.string();
  try {
    const Json tree = yaml_to_json(text);
    if (member(tree, "version") != 1 || !member(tree, "rules").is_array())
      fail(bad_setting, "it needs `version: 1` and a list of `rules`");
    for (const Json& rule : tree["rules"]) {
      place = fmt::format("{}, rule {}", file.string(), table.size() + 1);
      table.push_back(read_rule(rule));
    }
  } catch (const Exception& cause) {
    throw Exception(ErrorCode::bad_setting, one_line(place + ": " + cause.what()));
  }
  stable_sort(table, {}, [](const ShippingRule& rule) {
    return std::pair(rule.platform.empty(), rule.to.empty());
  });
  return table;
}

std::string country_code(std::string_view text) {
  static const auto codes = [] {
    std::map<std::string, std::string> all{
        {"uk", "GB"}, {"usa", "US"}, {"america", "US"}, {"uae", "AE"}, {"hong kong", "HK"}};
    for (const auto* const* code = icu::Locale::getISOCountries(); *code != nullptr; ++code) {
      all[fold(*code)] = *code;
      for (const char* language : {"en", "zh", "ja"}) {
        icu::UnicodeString name;
        std::string utf8;
        icu::Locale("", *code).getDisplayCountry(icu::Locale(language), name).toUTF8String(utf8);
        all[fold(utf8)] = *code;
      }
    }
    return all;
  }();
  const std::string* code = value_at(codes, fold(trim(text)));
  return code == nullptr ? "" : *code;
}

std::string require_country(std::string_view text) {
  std::string code = country_code(text);
  if (code.empty()) fail(bad_input, "{} is no country; give a code such as US", one_line(text));
  return code;
}

Json landed_costs(const Market& market, const Items& items, const std::string& destination) {
  const auto country = destination.empty() ? market.destination : require_country(destination);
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
