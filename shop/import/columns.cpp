#include "shop/import/columns.hpp"

#include <boost/describe/enum_from_string.hpp>
#include <boost/describe/enum_to_string.hpp>

namespace tine::shop {
namespace {

/// Of several, the last in the order of `Field`.
std::optional<Field> field_of(const std::string& squeezed_name, const Lexicon& lexicon) {
  std::optional<Field> last;
  for (const ColumnClaim& claim : lexicon.claims_of(squeezed_name)) {
    if (auto one = field_called(claim.field); one <= Field::shipping) last = std::max(last, one);
  }
  return last;
}

/// Its squeezed name and its unit.
std::pair<std::string, std::string> read_heading(std::string_view text, const Lexicon& lexicon) {
  constexpr std::size_t longest_heading = 100;
  const auto is_known = [&](const std::string& name) { return !lexicon.claims_of(name).empty(); };
  text = clip(trim(text), longest_heading);
  const std::string plain = fold(text.substr(text.starts_with("g:") ? 2 : 0));
  const std::string bare = plain.substr(0, plain.find_last_not_of(")] *:") + 1);
  const std::size_t cut = bare.find_last_of("([ _");
  if (const std::string unit = bare.substr(cut + 1);
      cut != npos &&
      (currency_code(unit) || contains(Texts{"kg", "g", "grams", "lb", "lbs", "oz"}, unit))) {
    std::string name = squeeze(bare.substr(0, cut));
    if (!is_known(name) && name.ends_with("in")) name.resize(name.size() - 2);
    if (is_known(name)) return {name, unit};
  }
  std::string unit = contains(plain, "grams") ? "g" : "";
  // A symbol is lost with the punctuation: "Preis€", "Price in $".
  for (const char* symbol : {"€", "£", "¥", "₹"}) unit = contains(plain, symbol) ? symbol : unit;
  // A remark in brackets does not change the name, but "(pence)" changes a price's unit.
  const std::string start = squeeze(plain.substr(0, plain.find_first_of("([")));
  const auto field = field_of(start, lexicon);
  static const Pattern remark(R"(\$|vat|tax|mwst|ttc|net|gross|brutto|税|\(元)");
  const bool is_harmless = (field != Field::price && field != Field::sale_price) || !unit.empty() ||
                           remark.occurs_in(plain);
  const bool has_remark = !is_known(squeeze(plain)) && is_harmless && !start.empty();
  return {has_remark ? start : squeeze(plain), unit};
}

Field mapped_field(const std::string& name) {
  Texts names;
  for (Field field{}; field <= Field::shipping; field = static_cast<Field>(names.size())) {
    if (names.emplace_back(name_of(field)) == name) return field;
  }
  fail(bad_input, "--map takes one of the fields {}; not {}", joined(names, ", "), one_line(name));
}

/// The header's size if there is none.
std::size_t find_column(const Texts& header, const std::string& column) {
  std::size_t number = 0;
  std::from_chars(column.data(), column.data() + column.size(), number);
  if (is_number(column)) return std::min(number - 1, header.size());
  const auto found = std::ranges::find(header, trim(column), trim);
  return (found != header.end() ? found : std::ranges::find(header, squeeze(column), squeeze)) -
         header.begin();
}

const Json& platforms_file() {
  static const Json file = yaml_to_json(embedded::import_platforms);
  return file;
}

Platform::Condition read_condition(const Json& json, std::string_view key) {
  Platform::Condition condition;
  for (const auto& [name, values] : member(json, key).items()) {
    for (const Json& value : values) condition[name].push_back(fold(value.get<std::string>()));
  }
  return condition;
}

Platform read_platform(const Json& json) {
  Platform platform{text_member(json, "name"), json.at("has"), read_condition(json, "when"),
                    read_condition(json, "amended_by")};
  platform.refusal = text_member(json, "refusal");
  platform.product_is_variant = json.contains("product_is_variant");
  for (const auto& [field, names] : member(json, "columns").items())
    names.get_to(platform.columns[field_called(field).value()]);
  for (const auto& [field, pattern] : member(json, "patterns").items())
    platform.patterns.try_emplace(field_called(field).value(), pattern.get<std::string>());
  for (const Json* owner : {&json, &platforms_file()}) {
    for (const Json& rule : member(*owner, "rules")) {
      Platform::Rule& read = platform.rules.emplace_back(Platform::Rule{
          read_condition(rule, "if"), read_condition(rule, "unless"), text_member(rule, "row_is"),
          text_member(rule, "skip"), text_member(rule, "note")});
      read.condition.merge(read_condition(*owner, "when"));
      for (const auto& [field, value] : member(rule, "set").items())
        read.set[field_called(field).value()] = value;
    }
  }
  return platform;
}

}  // namespace

const char* name_of(Field field) {
  return boost::describe::enum_to_string(field, "");
}

std::optional<Field> field_called(const std::string& name) {
  if (Field field{}; boost::describe::enum_from_string(name.c_str(), field)) return field;
  return std::nullopt;
}

std::optional<Field> field_named(std::string_view name, const Lexicon& lexicon) {
  return field_of(read_heading(name, lexicon).first, lexicon);
}

Columns::Columns(Texts own_header, const ReadOptions& options) : header(std::move(own_header)) {
  std::multimap<std::size_t, std::pair<Field, std::size_t>> by_rank;
  for (const std::string& heading : header) {
    std::tie(names.emplace_back(), units.emplace_back()) = read_heading(heading, *options.lexicon);
    for (const auto& [name, rank] : options.lexicon->claims_of(names.back())) {
      if (auto field = field_called(name)) by_rank.insert({rank, {*field, names.size() - 1}});
    }
  }
  for (const auto& [rank, claim] : by_rank) positions[claim.first].push_back(claim.second);
  // "Amount" and "Cost" are the price only where no other column could be.
  if (contains(joined(names, " "), "price"))
    std::erase_if(positions[Field::price],
                  [&](auto at) { return names[at] == "amount" || names[at] == "cost"; });

  platform = Platform::of(*this);
  for (const auto& [field, wanted] : platform->columns) {
    positions[field].clear();
    for (const std::string& name : wanted) append(positions[field], headed(name));
  }

  const auto& map = options.columns;
  for (const auto& [name, column] : map) {
    const Field field = mapped_field(name);
    const std::size_t at = column.empty() ? header.size() : find_column(header, column);
    if (at == header.size() && !column.empty()) missing_column = column;
    for (auto& others : positions) {
      const Field other = positions.field_of(others);
      if (other <= Field::shipping && !map.contains(name_of(other))) std::erase(others, at);
    }
    positions[field].assign(at < header.size() ? 1 : 0, at);
    // The user's choice of the price is not overruled by a column that they did not name.
    if (field != Field::price) continue;
    for (const Field other :
         {Field::sale_price, Field::discount_amount, Field::discount_percent, Field::percent_paid})
      positions[other].clear();
  }
  for (const auto& found : positions) {
    const Field field = positions.field_of(found);
    if (found.empty() || field > Field::shipping) continue;
    const bool is_by_number = map.contains(name_of(field)) && is_number(map.at(name_of(field)));
    if (!is_by_number || field_of(names[found[0]], *options.lexicon)) ++known;
  }
}

std::vector<std::size_t> Columns::headed(const std::string& name) const {
  const auto found = std::ranges::find_first_of(names, translations_of(name));
  return std::vector<std::size_t>(found == names.end() ? 0 : 1, found - names.begin());
}

std::vector<std::size_t> Columns::named(const std::string& name) const {
  const auto field = field_called(name);
  return field ? positions[*field] : headed(name);
}

const Platform* Platform::of(const Columns& columns) {
  static const std::vector<Platform> all = mapped(platforms_file().at("platforms"), read_platform);
  const auto lacks = [&](const std::string& name) { return columns.named(name).empty(); };
  return first_that(all, [&](const Platform& platform) {
    return any_of(platform.has, [&](const Texts& names) { return none_of(names, lacks); });
  });
}

Texts translations_of(const std::string& name) {
  Texts names{squeeze(name)};
  for (const Json& other : member(platforms_file().at("translations"), name))
    names.push_back(squeeze(other.get<std::string>()));
  return names;
}

bool says(std::string_view text, const std::string& meaning) {
  static const auto patterns = [] {
    std::map<std::string, Pattern> read;
    for (const auto& [name, words] : platforms_file().at("wordings").items())
      read.try_emplace(name, "(?x)^(?:" + words.get<std::string>() + ")$");
    return read;
  }();
  // A schema.org value counts without its address.
  if (text.starts_with("http")) text.remove_prefix(text.rfind('/') + 1);
  return !text.empty() && patterns.at(meaning).occurs_in(squeeze(clip(text, 100)));
}

}  // namespace tine::shop
