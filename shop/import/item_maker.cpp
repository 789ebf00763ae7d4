#include "shop/catalog/terms.hpp"
#include "shop/import/record.hpp"

namespace tine::shop {
namespace {

constexpr std::size_t max_field_bytes = 1000;
constexpr std::size_t max_url_bytes = 2000;

std::optional<double> leading_number(std::string_view text) {
  if (text.empty()) return std::nullopt;
  const std::string_view number = text.substr(0, text.find_first_not_of("0123456789.,"));
  const auto amount = parse_amount(text.substr(0, text.find_first_not_of("0123456789.,eE+")),
                                   contains(number, '.') ? DecimalMark::point : DecimalMark::comma);
  return amount ? std::optional(to_double(*amount)) : std::nullopt;
}

std::optional<bool> read_stock(const std::string& cell) {
  if (cell.empty()) return std::nullopt;
  if (cell.find_first_not_of("-+0123456789.,") == npos) return leading_number(cell) > 0;
  if (says(cell, "in_stock")) return !cell.starts_with('0');
  return says(cell, "sold_out") ? std::optional(false) : std::nullopt;
}

/// A weight with no unit is unknown.
std::optional<double> read_weight(const std::string& cell) {
  static const std::map<std::string, double> kilograms{
      {"kg", 1},       {"g", 0.001},      {"gram", 0.001}, {"lb", 0.4536},
      {"lbs", 0.4536}, {"pound", 0.4536}, {"oz", 0.02835}, {"ounce", 0.02835}};
  const std::size_t end = cell.find_first_not_of("0123456789., ");
  const double* unit = value_at(kilograms, singular(fold(end == npos ? "" : cell.substr(end))));
  if (unit == nullptr) return std::nullopt;
  // "1,200 g" has thousands, and "1,200 kg" decimals.
  const auto grams = *unit == 0.001 ? parse_amount(cell.substr(0, end)) : std::nullopt;
  const auto amount = grams ? to_double(*grams) : leading_number(cell.substr(0, end));
  return amount > 0 ? std::optional(*amount * *unit) : std::nullopt;
}

/// Whatever is not known to mean new is kept, so that such an offer stays apart from new ones.
std::string read_condition(const std::string& cell, const Lexicon& lexicon) {
  if (cell.empty() || is_number(cell) || says(cell, "new")) return "";
  for (const char* condition : {"used", "refurbished"}) {
    if (says(cell, condition)) return condition;
  }
  const Terms terms = Reading(cell, lexicon).terms;
  if (terms.size() == 1 && terms[0].role == Role::condition) return terms[0].text;
  return fold(clip(cell, 40));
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

/// From a list of {"name", "value"}, an object or text. Returns as many as fit, as a JSON object.
std::string take_attributes(Record& record, const Lexicon& lexicon) {
  Json kept;
  std::size_t bytes = 0;
  const auto keep = [&](const std::string& name, const std::string& value) {
    const std::size_t more = name.size() + value.size();
    if (name.empty() || value.empty() || bytes + more > max_field_bytes) return;
    bytes += more;
    kept[name] = value;
  };
  keep("dimensions", record[Field::dimensions]);
  const std::string& cell = record[Field::attributes];
  const Json attributes = cell.empty() ? Json() : parse_json(cell).value_or(nullptr);
  if (!attributes.is_structured() && cell != "null")
    keep("other", clean_cell(clip(cell, max_field_bytes / 2)));
  for (const auto& [key, entry] : attributes.items()) {
    const std::string name = clean_cell(entry.is_object() ? text_member(entry, "name") : key);
    const auto value = clean_cell(json_cell(entry.is_object() ? member(entry, "value") : entry));
    const auto field = field_named(name, lexicon);
    if ((field == Field::material || field == Field::color || field == Field::brand) &&
        record[*field].empty())
      record[*field] = value;
    keep(name, value);
  }
  return kept.is_null() ? "" : dump_json(kept);
}

std::string read_url(const std::string& cell) {
  if (cell.size() > max_url_bytes || !contains(cell, "//")) return "";
  return cell.starts_with("//") ? "https:" + cell : cell;
}

/// Only if no decimal mark could say otherwise.
bool is_dearer(const PriceCell& price, const PriceCell& other) {
  return all_of(std::array{DecimalMark::point, DecimalMark::comma}, [&](auto mark) {
    const auto limit = parse_amount(other.number, mark);
    return limit > Money() && parse_amount(price.number, mark) > limit;
  });
}

bool is_on_sale(const Record& record, Survey& file) {
  std::string_view start = record[Field::sale_start];
  std::string_view end = record[Field::sale_end];
  // Google gives both days in one cell.
  if (std::ranges::count(start, '/') == 1) {
    end = start.substr(start.find('/') + 1);
    start = start.substr(0, start.find('/'));
  }
  const std::string& now = file.day;
  // PrestaShop writes zeros for "no limit".
  const auto day = [&](std::string_view text) {
    return text.empty() || text.starts_with("0000") ? Texts{now} : file.days(text);
  };
  const Texts first = day(start);
  const Texts last = day(end);
  if (!first.empty() && !last.empty() && first.back() <= now && now <= last.front()) return true;
  file.report.assume("a sale price or discount whose dates do not surely cover today is not used");
  return false;
}

std::optional<Money> read_amount(const Record& record, const std::string& text,
                                 const std::string& currency, Survey& file) {
  const PriceCell cell(text);
  if (!cell.is_ambiguous()) return parse_amount(cell.number);
  return parse_amount(cell.number, file.decimal_mark(text, currency, record.line));
}

/// With its surcharge, and then less its discount. Empty if one of them cannot be read.
std::optional<Money> adjusted(Money amount, const std::string& currency, const Record& record,
                              Survey& file) {
  const auto read = [&](Field field) -> std::optional<Money> {
    const std::string& cell = record[field];
    const auto value = cell.empty() ? Money() : read_amount(record, cell, currency, file);
    const bool is_negative = cell.find_first_of("-(") != npos || cell.starts_with("−");
    return value && is_negative ? Money() - *value : value;
  };
  const auto surcharge = read(Field::surcharge);
  const auto off = read(Field::discount_amount);
  const auto percent = read(Field::discount_percent);
  const auto paid = read(Field::percent_paid);
  if (!surcharge || !off || !percent || !paid || to_double(*percent) >= 100) return std::nullopt;
  const double share = *paid > Money() ? to_double(*paid) / 100 : 1 - (to_double(*percent) / 100);
  amount = amount + *surcharge;
  if ((*off > Money() || share < 1) && is_on_sale(record, file))
    amount = *off > Money() ? amount - *off : times(amount, share);
  return amount < Money() || amount.units >= Money::limit ? std::nullopt : std::optional(amount);
}

/// Exports write 0 for "not rated".
std::optional<double> read_rating(const std::string& cell, Survey& file) {
  const std::optional<double> rating = leading_number(cell);
  if (rating.value_or(0) == 0) return std::nullopt;
  const double stars =
      *rating * 5 / (cell.ends_with("/10") || cell.ends_with("of 10") ? 10 : file.rating_scale());
  return stars <= 5 ? std::optional(std::round(stars * 100) / 100) : std::nullopt;
}

/// Returns why the price could not be read, or "".
std::string set_price(Item& item, const Record& record, Survey& file) {
  const std::string& stated = record[Field::currency];
  // Exports write 0 for "not on sale". A platform charges the lower price, but in a shop's own
  // table the sale price may be what it sells for.
  const std::string& sale = record[Field::sale_price];
  const bool has_sale =
      sale.find_first_of("123456789") != npos &&
      (record.platform == nullptr || !is_dearer(PriceCell(sale), PriceCell(record[Field::price])));
  const std::string& text = has_sale && is_on_sale(record, file) ? sale : record[Field::price];
  if (!stated.empty()) {
    // Its price stays, and is never compared with another currency's.
    const bool is_code = stated.size() == 3 && all_of(stated, is_capital);
    const auto code = currency_code(stated, file.options.currency);
    if (!code && !is_code) return fmt::format("\"{}\" is no known currency", stated);
    item.currency = code.value_or(stated);
  }
  if (text.empty()) return "";
  const std::string& usual = item.currency;
  const std::string unit = PriceCell(text).unit;
  static const Pattern kana(R"([\u3040-\u30FF])");
  const bool is_yen = unit == "¥" && stated.empty() && kana.occurs_in(item.title);
  const auto code = unit.empty() ? usual : currency_code(unit, is_yen ? "JPY" : usual);
  const auto amount = code ? read_amount(record, text, *code, file) : std::nullopt;
  if (!code && currency_code(unit, "SEK"))
    return fmt::format("\"{}\" could be in several currencies; name it with --currency",
                       clip(text, 60));
  if (!amount) return fmt::format("cannot read \"{}\" as a price", clip(text, 60));
  if (!stated.empty() && code != usual) return fmt::format("\"{}\" is not in {}", text, usual);
  if (stated.empty() && unit.empty()) ++file.report.defaults;
  if (stated.empty() && unit == "¥")
    file.report.assume(fmt::format("assumed {} for prices in ¥ (--currency)", *code));
  const std::optional<Money> paid = adjusted(*amount, *code, record, file);
  if (!paid) return "its surcharge or discount makes no price";
  // Exports write 0 for "no price", and it would win every comparison.
  if (paid->units != 0) item.price = paid;
  item.currency = *code;
  return "";
}

void add_fee(Item& item, const Record& record, const std::string& country, const std::string& fee,
             Survey& file) {
  const PriceCell cell(fee);
  std::optional<Money> amount;
  if (cell.number.empty() && says(fee, "free")) amount = Money();
  if (!cell.number.empty() &&
      (cell.unit.empty() || currency_code(cell.unit, item.currency) == item.currency))
    amount = read_amount(record, fee, item.currency, file);
  constexpr auto unread = "cannot read \"{}\" as a fee in {}; shipping is unknown";
  if (!amount)
    return file.report.warn(record.line, fmt::format(unread, clip(fee, 60), item.currency));
  // Of several services, the cheapest.
  Money& kept = item.shipping.try_emplace(country.empty() ? "*" : country, *amount).first->second;
  kept = std::min(kept, *amount);
}

}  // namespace

Item make_item(Record& record, const std::string& platform, Survey& file) {
  std::string attributes = take_attributes(record, *file.options.lexicon);
  const auto text = [&](Field field, std::string_view separator = ", ") {
    const bool is_plain = field == Field::title && !record[field].starts_with('{');
    const std::string whole = is_plain ? record[field] : flatten_cell(record[field], separator);
    return std::string(clip(whole, max_field_bytes));
  };
  Item item{.platform = record[Field::platform].empty() ? platform : text(Field::platform),
            .title = text(Field::title),
            .currency = file.options.currency,
            .brand = text(Field::brand),
            .model = text(Field::model),
            .category = text(Field::category, " > "),
            .material = text(Field::material),
            .color = text(Field::color),
            .size = text(Field::size),
            .condition = read_condition(record[Field::condition], *file.options.lexicon),
            .gtin = read_gtin(record[Field::gtin]),
            .description = text(Field::description, " "),
            .attributes = std::move(attributes),
            .url = read_url(record[Field::url]),
            .rating = read_rating(record[Field::rating], file),
            .in_stock = read_stock(record[Field::stock]),
            .weight_kg = read_weight(record[Field::weight])};
  if (says(item.brand, "no_brand")) item.brand.clear();
  item.id = read_id(record[Field::id].empty() ? std::to_string(record.number) : text(Field::id),
                    item.platform);
  if (const auto problem = set_price(item, record, file); !problem.empty())
    file.report.warn(record.line, problem + "; the price is unknown");
  for (const auto& [country, fee] : record.fees) add_fee(item, record, country, fee, file);
  return item;
}

}  // namespace tine::shop
