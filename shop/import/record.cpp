#include "shop/import/record.hpp"

#include <fnmatch.h>

namespace tine::shop {
namespace {

/// A price may be an object, such as {"amount": 5, "currency": "EUR"}.
void unwrap_price(std::string& cell) {
  if (!cell.starts_with('{')) return;
  const Json price = parse_json(cell).value_or(nullptr);
  const auto has = [&](const char* key) { return price.contains(key); };
  static constexpr std::array keys{"amount", "value", "price", "current"};
  if (none_of(keys, has)) return;
  Json amount = price[*first_that(keys, has)];
  // Etsy gives cents, and what to divide them by.
  if (const Json& by = member(price, "divisor"); by.is_number() && by > 0 && amount.is_number())
    amount = amount.get<double>() / by.get<double>();
  cell = json_cell(amount) + ' ';
  for (auto* key : {"currency", "currencyCode", "currency_code"}) cell += text_member(price, key);
  cell = clean_cell(cell);
}

/// One fee, a JSON object of fees by country, or Google's "US::Standard:5 USD,CA:ON::9 USD", whose
/// parts the header may order: "shipping(country:price)". A region's fee is not the country's.
void add_fees(const std::string& cell, const std::string& heading, Record& record) {
  // A comma before a digit belongs to the fee.
  static const Pattern between_fees(R"(,(?!\d))");
  static const Pattern piece(R"((?:^|(?<=:))[^:]*)");
  static const Pattern order(R"(\((.*price.*)\))");
  const Json fees = cell.starts_with('{') ? parse_json(cell).value_or(nullptr) : Json();
  for (const auto& [country, fee] : fees.items()) {
    if (country.size() <= 2) record.fees.emplace(country, json_cell(fee));
  }
  if (fees.is_object()) return;
  const auto named = order.find(heading);
  if (!named && cell.find(':') != 2 && !cell.starts_with(':')) {
    record.fees.emplace("", cell);
    return;
  }
  const auto parts = piece.find_all(named ? named->groups[1] : "country:region:service:price");
  for (const std::string& fee : between_fees.split(cell)) {
    std::map<std::string, std::string> said;
    const std::vector<Match> values = piece.find_all(fee);
    for (std::size_t at = 0; at < std::min(parts.size(), values.size()); ++at) {
      const bool ends_early = values.size() < parts.size() && !named && at + 1 == values.size();
      said[ends_early ? "price" : squeeze(parts[at].groups[0])] = trim(values[at].groups[0]);
    }
    const auto area =
        said["region"] + said["postalcode"] + said["locationid"] + said["locationgroupname"];
    if (area.empty()) record.fees.emplace(said["country"], said["price"]);
  }
}

std::string_view cell_at(const Row& row, std::size_t at) {
  return at < row.cells.size() ? trim(row.cells[at]) : "";
}

}  // namespace

RecordMaker::RecordMaker(Columns columns, const std::function<bool(std::size_t)>& is_filled,
                         const Pass& pass)
    : columns_(std::move(columns)), pass_(pass) {
  std::vector<bool> is_used(columns_.names.size());
  for (std::vector<std::size_t>& found : columns_.positions) {
    const Field field = columns_.positions.field_of(found);
    for (const std::size_t at : found) is_used[at] = true;
    const auto filled = found.size() > 1 ? find_if(found, is_filled) : found.end();
    if (filled != found.end()) found.erase(found.begin(), filled);
    if (found.empty()) continue;
    // A platform's next column stands in row by row, and a feed may have several for shipping.
    if (!columns_.platform->columns.contains(field))
      std::erase_if(found, [&, best = found[0]](std::size_t at) {
        return at != best && field != Field::gtin &&
               (field != Field::shipping || columns_.names[at] != columns_.names[best]);
      });
    if (field <= Field::discount_percent)
      pass.report.columns.try_emplace(name_of(field), one_line(columns_.header[found[0]]));
  }
  static const Pattern currency(R"(\bCurrency=([A-Z]{3})\b)");
  if (columns_.has(Field::price) &&
      says(columns_.header[columns_.positions[Field::price][0]], "before_tax"))
    pass.report.assume("its prices are before tax, and are compared as they are");
  for (std::size_t at = 0; at < is_used.size(); ++at) {
    if (!is_used[at] && says(columns_.names[at], "changes_prices")) hints_.push_back(at);
    if (const auto stated = currency.find(columns_.header[at])) currency_ = stated->groups[1];
  }
}

void RecordMaker::find_amendments(const RowReader& rows) {
  const Platform::Condition& amended_by = columns_.platform->amended_by;
  if (amended_by.empty() || !columns_.has(Field::id)) return;
  for (RowReader next = rows; auto row = next();) {
    if (!holds(amended_by, *row, true)) continue;
    // The cell that marks this row would make the other an amendment too.
    row->cells[tested(amended_by.begin()->first).at(0)].clear();
    amendments_[std::string(cell_at(*row, columns_.positions[Field::id][0]))].push_back(*row);
  }
}

void RecordMaker::amend(Row& row) {
  if (amendments_.empty()) return;
  const std::string id(cell_at(row, columns_.positions[Field::id][0]));
  for (const Row& other : std::exchange(amendments_[id], {})) {
    for (std::size_t at = 0; at < row.cells.size(); ++at) {
      if (!cell_at(other, at).empty()) row.cells[at] = other.cells[at];
    }
  }
}

const std::vector<std::size_t>& RecordMaker::tested(const std::string& name) const {
  const auto [found, is_new] = tested_.try_emplace(name);
  return is_new ? found->second = columns_.named(name) : found->second;
}

void RecordMaker::add(const Row& row, std::size_t number) {
  const Platform& platform = *columns_.platform;
  Record record{{}, row.line, number};
  read_cells(row, record);
  const bool is_own = !platform.name.empty() && holds(platform.when, row, false);
  if (is_own) std::tie(record.platform, pass_.report.format) = std::pair(&platform, platform.name);
  const bool is_repeated = is_own && !ids_.insert(record[Field::id]).second;
  for (const Platform::Rule& rule : platform.rules) {
    if (!holds(rule.condition, row, is_repeated) ||
        (!rule.exception.empty() && holds(rule.exception, row, is_repeated)))
      continue;
    if (!rule.note.empty()) pass_.report.assume(rule.note);
    if (rule.row_is == "nothing") return;
    record.is_variant = record.is_variant || rule.row_is == "variant";
    record.is_parent = record.is_parent || rule.row_is == "parent";
    record.is_part = record.is_part || rule.row_is == "part";
    if (record.skip.empty()) record.skip = rule.skip;
    for (const auto& [field, value] : rule.set) record[field] = value;
  }
  std::erase_if(hints_, [&](std::size_t at) {
    static const Pattern unset(R"(^(?:[0.,% \[\]{}]*|false|no)$)");
    if (unset.occurs_in(clean_cell(cell_at(row, at)))) return false;
    pass_.report.assume(fmt::format("the column \"{}\" may change prices, and is not understood",
                                    columns_.header[at]));
    return true;
  });
  pass_.use(record);
}

bool RecordMaker::holds(const Platform::Condition& tests, const Row& row, bool is_repeated) const {
  return all_of(tests, [&](const auto& test) {
    const auto& [name, values] = test;
    const std::vector<std::size_t>& found = tested(name);
    if (name == "repeated") return is_repeated;
    if (found.empty()) return contains(values, "absent");
    std::string value = fold(cell_at(row, found[0]));
    if (value.starts_with('\'')) value.erase(0, 1);  // A spreadsheet's mark for text.
    if (value.starts_with('0') && value.find_first_not_of("0.,") == npos) value = "0";
    return any_of(values, [&](const std::string& wanted) {
      return value.empty() ? wanted.empty()
                           : fnmatch(wanted.c_str(), value.c_str(), FNM_EXTMATCH) == 0;
    });
  });
}

void RecordMaker::read_cells(const Row& row, Record& record) const {
  using enum Field;
  for (std::string& text : record) {
    const Field field = record.field_of(text);
    for (const std::size_t at : columns_.positions[field]) {
      if (at >= row.cells.size() || !text.empty()) continue;
      // A query's "&copy=1" is no entity, and the other cells hold JSON that entities would break.
      const std::string& raw = row.cells[at];
      auto cell = field == url || field == attributes ? one_line(raw, npos) : clean_cell(raw);
      if (field == Field::gtin) cell = read_gtin(cell);
      const bool is_amount = field == price || field == sale_price || field == shipping;
      if (is_amount) unwrap_price(cell);
      if ((is_amount || field == Field::weight) && !columns_.units[at].empty() && !cell.empty() &&
          cell.find_first_not_of("0123456789.,' eE+-") == npos)
        cell += ' ' + columns_.units[at];
      // Google's structured title starts with who wrote it.
      static const Pattern structured(R"x(^(?:default|trained_algorithmic_media)?:"?(.*?)"?$)x");
      if (columns_.names[at].starts_with("structured") && structured.occurs_in(cell))
        cell = structured.find(cell)->groups[1];
      if (field == Field::shipping && !cell.empty()) add_fees(cell, columns_.header[at], record);
      if (field != Field::shipping) text = std::move(cell);
    }
  }
  for (const auto& [field, pattern] : columns_.platform->patterns) {
    const auto kept = pattern.find(record[field]);
    if (kept && field != options && field != children) record[field] = kept->groups[1];
  }
  if (record[Field::currency].empty()) record[Field::currency] = currency_;
}

}  // namespace tine::shop
