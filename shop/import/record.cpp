#include "shop/import/record.hpp"

#include <algorithm>

#include <boost/describe/enum_to_string.hpp>
#include <fmt/format.h>

#include "shop/catalog/item.hpp"
#include "shop/import/cell_text.hpp"
#include "tine/text.hpp"

namespace tine::shop {
namespace {

/// Google's "US::Standard:5 USD,CA:ON::9 USD" as lines such as "US:5 USD". The header may give the
/// parts another order: "shipping(country:price)". A region's fee is not the country's.
std::string fees_by_country(const std::string& cell, const std::string& heading) {
  // A comma before a digit belongs to the fee.
  static const Pattern between_fees(R"(,(?!\d))");
  static const Pattern piece(R"((?:^|(?<=:))[^:]*)");
  static const Pattern order(R"(\((.*price.*)\))");
  const auto named = order.find(heading);
  if (cell.starts_with('{') || (!named && cell.find(':') != 2 && !cell.starts_with(':')))
    return cell;
  const std::vector<Match> parts =
      piece.find_all(named ? named->groups[1] : "country:region:service:price");
  std::string lines;
  for (const std::string& fee : between_fees.split(cell)) {
    std::map<std::string, std::string> said;
    const std::vector<Match> values = piece.find_all(fee);
    for (std::size_t at = 0; at < std::min(parts.size(), values.size()); ++at)
      said[values.size() < parts.size() && !named && at + 1 == values.size()
               ? "price"
               : squeeze(parts[at].groups[0])] = trim(values[at].groups[0]);
    if ((said["region"] + said["postalcode"] + said["locationid"] + said["locationgroupname"])
            .empty())
      lines += fmt::format("{}:{}\n", said["country"], said["price"]);
  }
  return lines;
}

}  // namespace

RecordMaker::RecordMaker(Columns columns, const std::function<bool(std::size_t)>& is_filled,
                         const Pass& pass)
    : columns_(std::move(columns)), pass_(pass) {
  std::vector<bool> is_used(columns_.names.size());
  for (std::vector<std::size_t>& found : columns_.positions) {
    const Field field = columns_.positions.field_of(found);
    for (const std::size_t at : found) is_used[at] = true;
    const auto filled = found.size() > 1 ? std::ranges::find_if(found, is_filled) : found.end();
    if (filled != found.end()) found.erase(found.begin(), filled);
    if (found.empty()) continue;
    // A platform's next column stands in row by row, and a feed may have several for shipping.
    if (!columns_.platform->columns.contains(field))
      std::erase_if(found, [&, best = found[0]](std::size_t at) {
        return at != best && field != Field::gtin &&
               (field != Field::shipping || columns_.names[at] != columns_.names[best]);
      });
    if (field <= Field::discount_percent)
      pass.report.columns.try_emplace(boost::describe::enum_to_string(field, ""),
                                      one_line(columns_.header[found[0]]));
  }
  static const Pattern before_tax("excl|^(?:net|prixht|montantht)");
  static const Pattern currency(R"(\bCurrency=([A-Z]{3})\b)");
  if (columns_.has(Field::price) &&
      before_tax.occurs_in(squeeze(columns_.header[columns_.positions[Field::price][0]])))
    pass.report.assume("its prices are before tax, and are compared as they are");
  for (std::size_t at = 0; at < is_used.size(); ++at) {
    const std::string& name = columns_.names[at];
    if (!is_used[at] && Platform::hints_at_prices(name) &&
        std::ranges::count(columns_.platform->harmless, name) == 0)
      hints_.push_back(at);
    if (const auto stated = currency.find(columns_.header[at])) currency_ = stated->groups[1];
  }
  for (const auto& [name, values] : columns_.platform->when) tested_[name] = columns_.named(name);
  for (const Platform::Rule& rule : columns_.platform->rules) {
    for (const auto& [name, values] : rule.condition) tested_[name] = columns_.named(name);
  }
}

void RecordMaker::add(const Row& row, std::size_t number) {
  const Platform& platform = *columns_.platform;
  Record record{{}, row.line, number};
  read_cells(row, record);
  const bool is_own = !platform.name.empty() && holds(platform.when, row, false);
  if (is_own) std::tie(record.platform, pass_.report.format) = std::pair(&platform, platform.name);
  const bool is_repeated = tested_.contains("repeated") && !ids_.insert(record[Field::id]).second;
  for (const Platform::Rule& rule :
       std::span(platform.rules).subspan(is_own ? 0 : platform.own_rules)) {
    if (!holds(rule.condition, row, is_repeated)) continue;
    if (!rule.note.empty()) pass_.report.assume(rule.note);
    if (rule.row_is == "nothing") return;
    record.is_variant = record.is_variant || rule.row_is == "variant";
    record.is_parent = record.is_parent || rule.row_is == "parent";
    record.is_part = record.is_part || rule.row_is == "part";
    if (record.skip.empty()) record.skip = rule.skip;
    for (const auto& [field, value] : rule.set) record[field] = value;
  }
  std::erase_if(hints_, [&](std::size_t at) {
    const std::string value = at < row.cells.size() ? fold(clean_cell(row.cells[at])) : "";
    const bool is_set = value.find_first_not_of("0.,% []{}") != std::string::npos &&
                        value != "false" && value != "no";
    if (is_set)
      pass_.report.assume(fmt::format("the column \"{}\" may change prices, and is not understood",
                                      columns_.header[at]));
    return is_set;
  });
  pass_.use(record);
}

bool RecordMaker::holds(const Platform::Condition& condition, const Row& row,
                        bool is_repeated) const {
  return std::ranges::all_of(condition, [&](const auto& test) {
    const auto& [name, values] = test;
    const std::vector<std::size_t>& found = tested_.at(name);
    if (name == "repeated") return is_repeated;
    if (found.empty()) return std::ranges::count(values, "absent") > 0;
    std::string value = found[0] >= row.cells.size() ? "" : fold(trim(row.cells[found[0]]));
    // A spreadsheet's mark for text, and WooCommerce's "simple, virtual".
    if (value.starts_with('\'')) value.erase(0, 1);
    if (name == "row_type" || name == "category")
      value.resize(std::min(value.find(','), value.size()));
    return std::ranges::count(values, value) > 0 || (!value.empty() && values.front() == "*");
  });
}

void RecordMaker::read_cells(const Row& row, Record& record) const {
  for (std::string& text : record) {
    const Field field = record.field_of(text);
    for (const std::size_t at : columns_.positions[field]) {
      if (at >= row.cells.size() || (!text.empty() && !text.ends_with('\n'))) continue;
      // A query's "&copy=1" is no entity, and the other cells hold JSON that entities would break.
      std::string cell = field == Field::url || field == Field::attributes
                             ? one_line(row.cells[at], std::string::npos)
                             : clean_cell(row.cells[at]);
      if (field == Field::gtin) cell = read_gtin(cell);
      const bool takes_unit = field == Field::price || field == Field::sale_price ||
                              field == Field::shipping || field == Field::weight;
      if (takes_unit && !columns_.units[at].empty() && !cell.empty() &&
          cell.find_first_not_of("0123456789.,' eE+-") == std::string::npos)
        cell += ' ' + columns_.units[at];
      // Google's structured title starts with who wrote it.
      static const Pattern structured(R"x(^(?:default|trained_algorithmic_media)?:"?(.*?)"?$)x");
      if (const auto content =
              columns_.names[at].starts_with("structured") ? structured.find(cell) : std::nullopt)
        cell = content->groups[1];
      text += field == Field::shipping && !cell.empty() ? fees_by_country(cell, columns_.header[at])
                                                        : cell;
    }
  }
  for (const auto& [field, pattern] : columns_.platform->patterns) {
    if (const auto kept = pattern->find(record[field]);
        kept && field != Field::options && field != Field::children)
      record[field] = kept->groups[1];
  }
  if (record[Field::currency].empty()) record[Field::currency] = currency_;
}

void NamedRows::add(std::map<std::string, std::string> cells, std::size_t line) {
  constexpr std::size_t most_kept = 1000;
  Row row{line};
  std::pair<std::vector<std::string>, std::vector<bool>> shape;
  for (auto& [name, text] : cells) {
    shape.first.push_back(name);
    shape.second.push_back(!trim(row.cells.emplace_back(std::move(text))).empty());
  }
  if (makers_.size() == most_kept) makers_.clear();
  auto maker = makers_.find(shape);
  if (maker == makers_.end())
    maker = makers_
                .try_emplace(
                    shape, Columns(shape.first, pass_.options),
                    [&](std::size_t at) -> bool { return shape.second[at]; }, pass_)
                .first;
  maker->second.add(row, ++count_);
}

void NamedRows::skip(std::size_t line, std::string_view reason) {
  ++count_;
  pass_.report.skip(line, reason);
}

}  // namespace tine::shop
