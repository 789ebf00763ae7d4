#include <algorithm>

#include <fmt/format.h>

#include "shop/import/cell_text.hpp"
#include "shop/import/record.hpp"
#include "tine/json_text.hpp"
#include "tine/readers.hpp"

namespace tine::shop {
namespace {

void add_object(const Json& object, std::size_t line, NamedRows& rows) {
  std::map<std::string, std::string> cells;
  for (const auto& [key, value] : object.items()) {
    cells[key] = json_cell(value);
    if (!value.is_object()) continue;
    // For --map, and for names such as "price.currency".
    for (const auto& [inner, part] : value.items())
      cells[fmt::format("{}.{}", key, inner)] = json_cell(part);
  }
  rows.add(std::move(cells), line);
}

void add_product(Json object, std::size_t line, NamedRows& rows) {
  if (!object.is_object()) return rows.skip(line, "not a whole JSON object");
  // A category that holds its products.
  for (const char* key : {"products", "items"}) {
    const Json& list = member(object, key);
    if (!list.is_array() || object.contains("price") ||
        !std::all_of(list.begin(), list.end(), std::mem_fn(&Json::is_object)))
      continue;
    for (const Json& product : list) add_product(product, line, rows);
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

}  // namespace

void read_json(std::string_view text, const Pass& pass) {
  const auto is_item = [&](const std::vector<std::string>& keys, bool has_list) {
    const Columns own(keys, pass.options);
    return own.has(Field::title) && (own.has(Field::price) || !has_list);
  };
  NamedRows rows(pass);
  each_json_object(text, is_item, pass.report, [&](Json object, std::size_t line) {
    add_product(std::move(object), line, rows);
  });
}

}  // namespace tine::shop
