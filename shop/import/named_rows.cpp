// JSON and XML, in which each row names its own cells.

#include "shop/import/record.hpp"

namespace tine::shop {
namespace {

/// Keeps a maker for each set of names and of filled cells.
struct NamedRows {
  void add(std::map<std::string, std::string> cells, std::size_t line) {
    constexpr std::size_t most_kept = 1000;
    Row row{line};
    Shape shape;
    for (auto& [name, text] : cells) {
      shape.first.push_back(name);
      shape.second.push_back(!trim(row.cells.emplace_back(std::move(text))).empty());
    }
    if (makers.size() == most_kept) makers.clear();
    const auto is_filled = [&](std::size_t at) -> bool { return shape.second[at]; };
    auto maker = makers.find(shape);
    if (maker == makers.end())
      maker = makers.try_emplace(shape, Columns(shape.first, pass.options), is_filled, pass).first;
    maker->second.add(row, ++count);
  }

  using Shape = std::pair<Texts, std::vector<bool>>;
  const Pass& pass;
  std::size_t count = 0;
  std::map<Shape, RecordMaker> makers;
};

void add_object(const Json& object, std::size_t line, NamedRows& rows) {
  std::map<std::string, std::string> cells;
  for (const auto& [key, value] : object.items()) {
    cells[key] = json_cell(value);
    if (!value.is_object()) continue;
    // For --map, and for names such as "price.currency".
    for (const auto& [inner, part] : value.items()) cells[(key + '.') += inner] = json_cell(part);
  }
  rows.add(std::move(cells), line);
}

void add_product(NamedRows& rows, Json object, std::size_t line) {
  if (!object.is_object()) {
    ++rows.count;
    return rows.pass.report.skip(line, "not a whole JSON object");
  }
  // A category that holds its products.
  for (const char* key : {"products", "items"}) {
    const Json& list = member(object, key);
    if (!list.is_array() || object.contains("price") || !all_of(list, &Json::is_object)) continue;
    for (const Json& product : list) add_product(rows, product, line);
    return;
  }
  const Json variants = member(object, "variants");
  if (!variants.is_array() || variants.empty() || !variants.front().contains("price"))
    return add_object(object, line, rows);
  // As in Shopify's products.json.
  for (const char* key : {"variants", "handle", "id", "sku"}) object.erase(key);
  for (Json variant : variants) {
    if (!variant.is_object()) continue;
    if (!variant.contains("option1 value"))
      variant["option1 value"] = variant.value("title", variant.value("name", Json()));
    for (const char* key : {"title", "name", "product_id"}) variant.erase(key);
    Json whole = object;
    whole.update(variant);
    add_object(whole, line, rows);
  }
}

std::string text_of(const XmlElement& element) {
  const auto part = [&](std::string_view name) {
    const XmlElement* found = find_in(element.children, name, &XmlElement::name);
    return found == nullptr ? "" : trim(found->text);
  };
  // As the tab-separated feed has them.
  if (!part("content").empty()) return fmt::format(":{}", part("content"));
  if (element.name == "shipping" && !element.children.empty())
    return fmt::format("{}:{}{}{}{}::{}", part("country"), part("region"), part("postal_code"),
                       part("location_id"), part("location_group_name"), part("price"));
  if (trim(element.text).empty()) return element.attribute("href");
  const std::string unit = element.attribute("currency") + element.attribute("unit");
  return unit.empty() ? element.text : element.text + ' ' + unit;
}

}  // namespace

void read_json(std::string_view text, const Pass& pass) {
  const auto is_item = [&](const Texts& keys, bool has_list) {
    const Columns own(keys, pass.options);
    return own.has(Field::title) && (own.has(Field::price) || !has_list);
  };
  NamedRows rows{pass};
  each_json_object(text, is_item, pass.report, std::bind_front(add_product, std::ref(rows)));
}

void read_feed(std::string_view xml, const Pass& pass) {
  pass.report.format = "XML feed";
  NamedRows rows{pass};
  const auto add = [&](const XmlElement& item) {
    std::map<std::string, std::string> cells(item.attributes.begin(), item.attributes.end());
    for (const XmlElement& child : item.children) {
      std::string& all = cells[child.name];
      if (all.empty() || child.name == "shipping") all += (all.empty() ? "" : ",") + text_of(child);
    }
    rows.add(std::move(cells), item.line);
  };
  each_element(xml, {"item", "entry", "product", "offer", "Item", "Product"}, pass.report, add);
  if (rows.count == 0) pass.report.fail("is XML with no item, entry or product element");
}

}  // namespace tine::shop
