#include "shop/import/item_maker.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <sstream>

#include <fmt/format.h>

#include "shop/catalog/terms.hpp"
#include "shop/import/cell_text.hpp"
#include "shop/import/price_cell.hpp"
#include "tine/json_text.hpp"
#include "tine/text.hpp"

namespace tine::shop {
namespace {

constexpr std::size_t max_field_bytes = 1000;
constexpr std::size_t max_url_bytes = 2000;

std::optional<double> leading_number(std::string_view text) {
  if (text.empty()) return std::nullopt;
  const std::string_view number = text.substr(0, text.find_first_not_of("0123456789.,"));
  const bool has_comma = number.find('.') == std::string::npos;
  const auto amount = parse_amount(text.substr(0, text.find_first_not_of("0123456789.,eE+")),
                                   has_comma ? DecimalMark::comma : DecimalMark::point);
  return amount ? std::optional(static_cast<double>(amount->units) / Money::scale) : std::nullopt;
}

/// Whether the squeezed cell is one of the `words`, which spaces part. A schema.org value counts
/// without its address. Only whole values count, since a word more may say the opposite.
bool says(std::string_view cell, std::string_view words) {
  if (cell.starts_with("http")) cell.remove_prefix(cell.rfind('/') + 1);
  std::string text = squeeze(cell);
  std::erase_if(text, is_digit);
  return fmt::format(" {} ", words).find(' ' + text + ' ') != std::string::npos;
}

std::optional<bool> read_stock(const std::string& cell) {
  if (cell.empty()) return std::nullopt;
  if (cell.find_first_not_of("-+0123456789.,") == std::string::npos)
    return leading_number(cell) > 0;
  if (says(cell,
           "true yes y ja oui si 是 instock available unlimited limitedavailability lowstock left "
           "onlyleft "
           "onlyleftinstock auflager vorratig verfugbar lieferbar disponible enstock 有货 现货 "
           "あり 在庫あり"))
    return !cell.starts_with('0');
  if (says(cell,
           "false no n nein non 否 outofstock temporarilyoutofstock soldout nostock notinstock "
           "unavailable "
           "currentlyunavailable notavailable nolongeravailable discontinued nichtauflager "
           "nichtvorratig "
           "nichtverfugbar ausverkauft indisponible nondisponible rupturedestock agotado sinstock "
           "无货 没有货 缺货 售罄 なし 在庫なし 在庫切れ 売り切れ 在庫がありません"))
    return false;
  return std::nullopt;
}

/// A weight with no unit is unknown.
std::optional<double> read_weight(const std::string& cell) {
  static const std::map<std::string, double> kilograms{
      {"kg", 1},       {"g", 0.001},      {"gram", 0.001}, {"lb", 0.4536},
      {"lbs", 0.4536}, {"pound", 0.4536}, {"oz", 0.02835}, {"ounce", 0.02835}};
  const std::size_t end = cell.find_first_not_of("0123456789., ");
  const auto unit =
      end == std::string::npos ? kilograms.end() : kilograms.find(singular(fold(cell.substr(end))));
  if (unit == kilograms.end()) return std::nullopt;
  // "1,200 g" has thousands, and "1,200 kg" decimals.
  const auto grams = unit->second == 0.001 ? parse_amount(cell.substr(0, end)) : std::nullopt;
  const auto amount = grams ? static_cast<double>(grams->units) / Money::scale
                            : leading_number(cell.substr(0, end));
  return amount > 0 ? std::optional(*amount * unit->second) : std::nullopt;
}

/// Whatever is not known to mean new is kept, so that such an offer stays apart from new ones.
std::string read_condition(const std::string& cell, const Lexicon& lexicon) {
  if (cell.empty() || is_number(cell) ||
      says(cell,
           "new brandnew newcondition newwithtags newwithbox newinbox neverused unused neu "
           "neuf nuevo novo nuovo nieuw baru 全新 新品"))
    return "";
  if (says(cell, "usedcondition")) return "used";
  if (says(cell, "refurbishedcondition")) return "refurbished";
  const std::vector<Term> terms = Reading(cell, lexicon).terms;
  return terms.size() == 1 && terms[0].role == Role::condition ? terms[0].text
                                                               : fold(clip(cell, 40));
}

/// Cards show an id and models must copy it, so a long one, such as a list of SKUs, is cut.
std::string read_id(std::string id, const std::string& platform) {
  constexpr std::size_t max_id_bytes = 80;
  // An export of ours has whole ids.
  if (id.starts_with(platform + ':')) return id;
  // A spreadsheet marks text so, and a data frame writes whole numbers so.
  if (id.starts_with('\'')) id.erase(0, 1);
  if (id.ends_with(".0") && is_number(id.substr(0, id.size() - 2))) id.resize(id.size() - 2);
  if (id.size() <= max_id_bytes) return platform + ':' + id;
  return fmt::format("{}:{}-{:08x}", platform, clip(id.substr(0, id.find_first_of(", ")), 32),
                     digest(id) >> 32);
}

/// From a list of {"name", "value"}, an object or plain text. Returns as many as fit, as a JSON
/// object.
std::string take_attributes(Record& record, const Lexicon& lexicon) {
  Json kept;
  std::size_t bytes = 0;
  const auto keep = [&](const std::string& name, const std::string& value) {
    if (name.empty() || value.empty() || bytes + name.size() + value.size() > max_field_bytes)
      return;
    bytes += name.size() + value.size();
    kept[name] = value;
  };
  keep("dimensions", record[Field::dimensions]);
  const std::string& cell = record[Field::attributes];
  const Json attributes = cell.empty() ? Json() : parse_json(cell).value_or(nullptr);
  if (!attributes.is_structured() && cell != "null")
    keep("other", clean_cell(clip(cell, max_field_bytes / 2)));
  for (const auto& [key, entry] : attributes.items()) {
    const std::string name = clean_cell(entry.is_object() ? text_member(entry, "name") : key);
    const std::string value =
        clean_cell(json_cell(entry.is_object() ? member(entry, "value") : entry));
    const auto field = field_named(name, lexicon);
    if ((field == Field::material || field == Field::color || field == Field::brand) &&
        record[*field].empty())
      record[*field] = value;
    keep(name, value);
  }
  return kept.is_null() ? "" : dump_json(kept);
}

/// A price may be an object, such as {"amount": 5, "currency": "EUR"}.
void unwrap_price(std::string& cell) {
  if (!cell.starts_with('{')) return;
  const Json object = parse_json(cell).value_or(nullptr);
  for (const char* key : {"amount", "value", "price", "current"}) {
    if (!object.contains(key)) continue;
    // Etsy gives cents, and what to divide them by.
    const Json& divisor = member(object, "divisor");
    const bool is_scaled = divisor.is_number() && divisor > 0 && object[key].is_number();
    cell = clean_cell(json_cell(is_scaled ? Json(object[key].get<double>() / divisor.get<double>())
                                          : object[key]) +
                      ' ' + text_member(object, "currency") + text_member(object, "currencyCode") +
                      text_member(object, "currency_code"));
    return;
  }
}

std::string read_url(const std::string& cell) {
  if (cell.size() > max_url_bytes || cell.find("//") == std::string::npos) return "";
  return cell.starts_with("//") ? "https:" + cell : cell;
}

/// "¥" beside kana is the yen.
bool is_japanese(const std::string& title) {
  return title.find("\xE3\x81") != std::string::npos ||
         title.find("\xE3\x82") != std::string::npos || title.find("\xE3\x83") != std::string::npos;
}

}  // namespace

Item ItemMaker::make(Record& record) {
  std::string attributes = take_attributes(record, *options_.lexicon);
  for (const Field field : {Field::price, Field::sale_price}) unwrap_price(record[field]);
  const auto text = [&](Field field, std::string_view separator = ", ") {
    std::string cell = field == Field::title && !record[field].starts_with('{')
                           ? std::move(record[field])
                           : flatten_cell(record[field], separator);
    cell.resize(clip(cell, max_field_bytes).size());
    return cell;
  };
  Item item{.platform = record[Field::platform].empty() ? platform_ : text(Field::platform),
            .title = text(Field::title),
            .currency = options_.currency,
            .brand = text(Field::brand),
            .model = text(Field::model),
            .category = text(Field::category, " > "),
            .material = text(Field::material),
            .color = text(Field::color),
            .size = text(Field::size),
            .condition = read_condition(record[Field::condition], *options_.lexicon),
            .gtin = read_gtin(record[Field::gtin]),
            .description = text(Field::description, " "),
            .attributes = std::move(attributes),
            .url = read_url(record[Field::url]),
            .rating = read_rating(record[Field::rating]),
            .in_stock = read_stock(record[Field::stock]),
            .weight_kg = read_weight(record[Field::weight])};
  if (says(item.brand, "nobrand unbranded tidakadamerek tidakadamerk") && !has_digit(item.brand))
    item.brand.clear();
  item.id = read_id(record[Field::id].empty() ? std::to_string(record.number) : text(Field::id),
                    item.platform);
  if (const auto problem = set_price(item, record); !problem.empty())
    report_.warn(record.line, problem + "; the price is unknown");
  if (!record[Field::shipping].empty()) set_shipping(item, record);
  return item;
}

bool ItemMaker::is_on_sale(const Record& record) const {
  std::string_view start = record[Field::sale_start];
  std::string_view end = record[Field::sale_end];
  // Google gives both days in one cell.
  if (std::ranges::count(start, '/') == 1) {
    end = start.substr(start.find('/') + 1);
    start = start.substr(0, start.find('/'));
  }
  // PrestaShop's way to write "no end".
  if (end.starts_with("0000")) end = "";
  const auto is_past = [this](const std::string& day) { return day < today_; };
  const auto is_ahead = [this](const std::string& day) { return day > today_; };
  const bool is_off = std::ranges::any_of(read_days(start), is_ahead) ||
                      std::ranges::any_of(read_days(end), is_past) ||
                      (!end.empty() && read_days(end).empty());
  if (is_off)
    report_.assume("a sale price or discount whose dates do not surely cover today is not used");
  return !is_off;
}

/// With its surcharge, and then less its discount. Empty if one of them cannot be read.
std::optional<Money> ItemMaker::adjusted(Money amount, const std::string& currency,
                                         const Record& record) {
  const auto read = [&](Field field) -> std::optional<Money> {
    const std::string& cell = record[field];
    const auto value = cell.empty() ? Money() : read_amount(record, cell, currency);
    const bool is_negative = cell.find_first_of("-(") != std::string::npos || cell.starts_with("−");
    return value && is_negative ? Money() - *value : value;
  };
  const auto surcharge = read(Field::surcharge);
  const auto off = read(Field::discount_amount);
  const auto percent = read(Field::discount_percent);
  if (!surcharge || !off || !percent || *percent >= Money{100 * Money::scale}) return std::nullopt;
  amount = amount + *surcharge;
  if ((*off > Money() || *percent > Money()) && is_on_sale(record))
    amount = *off > Money() ? amount - *off : times(amount, 1 - (to_double(*percent) / 100));
  return amount < Money() || amount.units >= Money::limit ? std::nullopt : std::optional(amount);
}

std::optional<Money> ItemMaker::read_amount(const Record& record, const std::string& text,
                                            const std::string& currency) {
  const PriceCell cell(text);
  return parse_amount(cell.number, cell.is_ambiguous()
                                       ? survey_.decimal_mark(text, currency, record.line)
                                       : DecimalMark::point);
}

/// Exports write 0 for "not rated".
std::optional<double> ItemMaker::read_rating(const std::string& cell) {
  const std::optional<double> rating = leading_number(cell);
  if (rating.value_or(0) == 0) return std::nullopt;
  const double stars =
      *rating * 5 /
      (cell.ends_with("/10") || cell.ends_with("of 10") ? 10 : survey_.rating_scale());
  return stars <= 5 ? std::optional(std::round(stars * 100) / 100) : std::nullopt;
}

std::string ItemMaker::set_price(Item& item, const Record& record) {
  const std::string& stated = record[Field::currency];
  // Exports write 0 for "not on sale".
  const bool has_sale = record[Field::sale_price].find_first_of("123456789") != std::string::npos;
  const std::string& text =
      record[has_sale && is_on_sale(record) ? Field::sale_price : Field::price];
  saw_a_price_ = saw_a_price_ || !text.empty();
  if (!stated.empty()) {
    // Its price stays, and is never compared with another currency's.
    const bool is_code = stated.size() == 3 && std::ranges::all_of(stated, [](unsigned char c) {
                           return std::isupper(c) != 0;
                         });
    const auto code = resolve_currency(stated, options_.currency);
    if (!code && !is_code) return fmt::format("\"{}\" is no known currency", stated);
    item.currency = code.value_or(stated);
  }
  if (text.empty()) return "";
  const std::string unit = PriceCell(text).unit;
  const bool is_yen = unit == "¥" && stated.empty() && is_japanese(item.title);
  const auto code =
      unit.empty() ? item.currency : resolve_currency(unit, is_yen ? "JPY" : item.currency);
  const auto amount = code ? read_amount(record, text, *code) : std::nullopt;
  if (!code && resolve_currency(unit, "SEK"))
    return fmt::format("\"{}\" could be in several currencies; name it with --currency",
                       clip(text, 60));
  if (!amount) return fmt::format("cannot read \"{}\" as a price", clip(text, 60));
  if (!stated.empty() && code != item.currency)
    return fmt::format("\"{}\" is not in {}", text, item.currency);
  if (stated.empty() && unit.empty()) ++report_.defaults;
  if (stated.empty() && unit == "¥")
    report_.assume(fmt::format("assumed {} for prices in ¥ (--currency)", *code));
  const std::optional<Money> paid = adjusted(*amount, *code, record);
  if (!paid) return "its surcharge or discount makes no price";
  // Exports write 0 for "no price", and it would win every comparison.
  if (paid->units != 0) item.price = paid;
  item.currency = *code;
  return "";
}

/// One fee; lines such as "US:5 USD"; or a JSON object of fees by country.
void ItemMaker::set_shipping(Item& item, const Record& record) {
  const auto add = [&](std::string country, const std::string& fee) {
    const std::string unit = PriceCell(fee).unit;
    std::optional<Money> amount;
    if (PriceCell(fee).number.empty()) {
      if (says(fee,
               "free freeshipping freedelivery gratis gratuit kostenlos versandkostenfrei "
               "包邮 免运费 免邮 無料 送料無料"))
        amount = Money();
    } else if (unit.empty() || resolve_currency(unit, item.currency) == item.currency) {
      amount = read_amount(record, fee, item.currency);
    }
    if (!amount)
      return report_.warn(record.line,
                          fmt::format("cannot read \"{}\" as a fee in {}; shipping is unknown",
                                      clip(fee, 60), item.currency));
    // Of several services, the cheapest.
    Money& kept = item.shipping.try_emplace(country.empty() ? "*" : std::move(country), *amount)
                      .first->second;
    kept = std::min(kept, *amount);
  };
  std::string cell = record[Field::shipping];
  unwrap_price(cell);
  if (const Json fees = cell.starts_with('{') ? parse_json(cell).value_or(nullptr) : Json();
      fees.is_object()) {
    for (const auto& [country, fee] : fees.items()) {
      if (country.size() <= 2) add(country, json_cell(fee));
    }
    return;
  }
  if (!cell.ends_with('\n')) return add("", cell);
  std::istringstream lines(cell);
  for (std::string country, fee; std::getline(std::getline(lines, country, ':'), fee);)
    add(country, fee);
}

}  // namespace tine::shop
