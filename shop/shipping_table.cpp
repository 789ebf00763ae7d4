#include <unicode/locid.h>

#include "shop/market.hpp"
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
    fail(ErrorCode::bad_setting,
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
      fail(ErrorCode::bad_setting,
           "there is no field {}; there are platform, to, currency, shipping, per_kg, "
           "free_from, duty_percent and duty_from",
           key);
    } else if (const auto amount = value.is_number() ? money_from_json(value) : std::nullopt;
               !amount) {
      fail(ErrorCode::bad_setting, "{} must be a number that is not negative, not {}", key, text);
    } else if (key == "duty_percent") {
      rule.duty_percent = value.get<double>();
    } else {
      rule.*amounts.at(key) = amount;
      has_amount = has_amount || amount->units > 0;
    }
  }
  if (has_amount && rule.currency.empty())
    fail(ErrorCode::bad_setting, "its amounts need a currency");
  if (rule.duty_percent > 1000) fail(ErrorCode::bad_setting, "duty_percent may be at most 1000");
  return rule;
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
      fail(ErrorCode::bad_setting, "it needs `version: 1` and a list of `rules`");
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
  if (code.empty())
    fail(ErrorCode::bad_input, "{} is no country; give a code such as US", one_line(text));
  return code;
}

}  // namespace tine::shop
