#include "shop/import/record.hpp"

namespace tine::shop {
namespace {

constexpr std::size_t max_inherited_bytes = 1000;

/// Those from the price on pass only from a product that is not itself a variant.
constexpr auto inherited = [] {
  using enum Field;
  return std::array{
      title,        brand,        category,        description,     material,     condition,
      url,          rating,       weight,          currency,        option1_name, option2_name,
      option3_name, option4_name, option5_name,    option6_name,    price,        sale_price,
      sale_start,   sale_end,     discount_amount, discount_percent};
}();

void inherit(Record& variant, const Texts& legacy) {
  const bool has_own_price = variant.platform->product_is_variant || !variant[Field::price].empty();
  for (std::size_t at = 0;
       at < legacy.size() && (inherited.at(at) != Field::price || !has_own_price); ++at) {
    if (variant[inherited.at(at)].empty()) variant[inherited.at(at)] = legacy[at];
  }
}

}  // namespace

/// Its own key, if it is a product. `above` is that of the last one.
std::string Variants::product_key(const Record& record, std::string& above) const {
  if (!record[Field::handle].empty()) return record[Field::handle];
  const bool is_child = keys_.contains("child " + record[Field::sku]);
  if (!record.is_variant && !is_child) return above = fmt::format("row {}", record.number);
  const std::string& parent = record[Field::parent];
  const auto named = keys_.find(is_child ? "child " + record[Field::sku] : parent);
  return named != keys_.end() ? named->second : parent.empty() ? above : parent;
}

void Variants::survey() {
  using enum Field;
  std::string above;
  auto& products = products_.emplace();
  walk_again_([&](Record& row) {
    if (row.platform == nullptr) return;
    const std::string key = row[handle].empty() ? fmt::format("row {}", row.number) : row[handle];
    if (row.is_variant || products.contains(key)) return;
    const auto value = [&](Field one) { return std::string(clip(row[one], max_inherited_bytes)); };
    products[key] = {mapped(inherited, value), row[id], row.is_part ? "hidden" : row.skip};
    for (const auto& name : {row[sku], "id:" + row[id], row[id]}) keys_.try_emplace(name, key);
    if (row[children].empty()) return;
    for (const Match& child : row.platform->patterns.at(children).find_all(row[children]))
      keys_["child " + child.groups[1]] = key;
  });
  keys_.erase("");
  walk_again_([&](const Record& row) {
    const std::string key = product_key(row, above);
    if (row.is_variant || keys_.contains("child " + row[sku])) ++products[key].variant_ids[row[id]];
  });
}

/// Moves the options into their fields, and returns those that choose this variant.
Texts Variants::take_options(Record& record, bool is_variant) const {
  std::vector<std::pair<std::string, std::string>> options;
  for (auto* name = &record[Field::option1_name]; name < &record[Field::option6]; name += 2)
    options.emplace_back(*name, name[1]);
  if (record.platform != nullptr && record.platform->patterns.contains(Field::options)) {
    const Pattern& listed = record.platform->patterns.at(Field::options);
    for (const Match& match : listed.find_all(record[Field::options]))
      options.emplace_back(match.groups[1], match.groups[2]);
  }
  Texts values;
  for (const auto& [name, text] : options) {
    // A product's own row may list all its choices.
    if (text.empty() || text == "Default Title" || (!is_variant && contains(text, ';'))) continue;
    const auto field = field_named(name, lexicon_);
    if (field == Field::color || field == Field::material || field == Field::brand) {
      if (record[*field].empty()) record[*field] = text;
    } else if (is_variant || field == Field::size) {
      record[Field::size].append(record[Field::size].empty() ? "" : " / ") += text;
    }
    if (is_variant) values.push_back(text);
  }
  return values;
}

bool Variants::complete(Record& record) {
  const Platform* platform = record.platform;
  if (platform != nullptr && !products_) survey();
  const auto* product = platform == nullptr ? nullptr : &(*products_)[product_key(record, above_)];
  const bool is_child = record.is_variant || keys_.contains("child " + record[Field::sku]);
  const bool is_variant = platform == nullptr || is_child || platform->product_is_variant;
  if (!is_variant && !product->variant_ids.empty()) return false;
  if (record.is_parent) record.skip = "a parent with no price of its own";
  if (record.is_part && !is_child) record.skip = "hidden";
  if (is_child && product->legacy.empty())
    report_.warn(record.line, fmt::format("its parent \"{}\" is not in the file",
                                          record[Field::parent] + record[Field::handle]));
  if (product != nullptr && is_variant) inherit(record, product->legacy);
  // A child that is listed on its own does not depend on its parent.
  if (is_child && (record.is_variant || record.is_part) && record.skip.empty())
    record.skip = product->skip;

  const Texts values = take_options(record, is_variant);
  // A variant's own name may say what it is already.
  const bool has_own_name =
      is_child && !product->legacy.empty() &&
      clip(record[Field::title], max_inherited_bytes) != product->legacy.front();
  if (!values.empty() && !record[Field::title].empty() && !has_own_name)
    record[Field::title] += fmt::format(" - {}", joined(values, " / "));
  std::string& id = record[Field::id];
  const bool is_shared = record.is_variant && !platform->product_is_variant &&
                         product->variant_ids.contains(id) && product->variant_ids.at(id) > 1;
  if (!id.empty() && !is_shared) return true;
  if (id.empty()) id = record[Field::handle];
  if (id.empty() && is_child) id = product->id;
  if (id.empty()) return true;
  for (const std::string& value : values) id += '-' + joined(split_words(value), "-");
  return true;
}

}  // namespace tine::shop
