#include <algorithm>

#include <fmt/format.h>

#include "shop/import/record.hpp"
#include "tine/readers.hpp"
#include "tine/text.hpp"

namespace tine::shop {
namespace {

std::string text_of(const XmlElement& element) {
  const auto part = [&](std::string_view name) {
    const auto found = std::ranges::find(element.children, name, &XmlElement::name);
    return found == element.children.end() ? "" : trim(found->text);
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

void read_feed(std::string_view xml, const Pass& pass) {
  pass.report.format = "XML feed";
  NamedRows rows(pass);
  each_element(xml, {"item", "entry", "product", "offer", "Item", "Product"}, pass.report,
               [&](const XmlElement& item) {
                 std::map<std::string, std::string> cells(item.attributes.begin(),
                                                          item.attributes.end());
                 for (const XmlElement& child : item.children) {
                   std::string& text = cells[child.name];
                   if (text.empty() || child.name == "shipping")
                     text += (text.empty() ? "" : ",") + text_of(child);
                 }
                 rows.add(std::move(cells), item.line);
               });
  if (rows.count() == 0) pass.report.fail("is XML with no item, entry or product element");
}

}  // namespace tine::shop
