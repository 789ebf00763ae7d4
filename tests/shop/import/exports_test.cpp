#include "shop/catalog/catalog.hpp"
#include "tests/shop/import/loaded.hpp"
#include "tests/shop/import/samples.hpp"
#include "tests/support/checks.hpp"

namespace tine::shop {

TEST_CASE("a Shopify export gives one item for each priced variant") {
  const Loaded loaded(samples::shopify);
  CHECK(loaded.catalog.size() == 3);
  CHECK(loaded.notices.empty());
  const Item medium = loaded.item("ridge-m-red");
  const Item large = loaded.item("RG-L");
  CHECK(medium.gtin == "04006381333931");
  CHECK(medium.in_stock == false);
  CHECK(large.title == "Ridge Glove - L / Red");
  CHECK(large.brand == "Tarnby");
  CHECK(large.description == "Warm & dry");
  CHECK(large.weight_kg == 0.25);
  CHECK(loaded.price("RG-L") == "$32.00");
  CHECK(loaded.item("mug").title == "Camp Mug");
  CHECK_FALSE(loaded.item("mug").in_stock.has_value());
  CHECK(groups_of({medium, large}).size() == 2);
  CHECK(Loaded(samples::products_json).item("12").title == "Ridge Glove - L");
}

TEST_CASE("WooCommerce's variations inherit, and a sale price wins while it lasts") {
  const Loaded loaded(samples::woocommerce);
  CHECK(loaded.catalog.size() == 2);
  CHECK(loaded.item("2").title == "Tee - Red");
  CHECK(loaded.item("2").category == "Clothing > Shirts");
  CHECK(loaded.item("3").weight_kg == 0.2);
  CHECK(loaded.price("2") == "$18.00");
  CHECK(loaded.price("3") == "$20.00");
}

TEST_CASE("a Merchant feed gives sale prices, stock, condition and shipping by country") {
  const Loaded loaded(samples::merchant);
  const Item item = loaded.item("1");
  CHECK(item.title == "Korvo K2 & case");
  CHECK(loaded.price("1") == "€80.00");
  CHECK(item.condition == "refurbished");
  CHECK(item.in_stock == false);
  CHECK(to_json(item, true)["shipping"] == Json{{"DE", 4.9}, {"FR", 9}});
  CHECK(loaded.noted("line 6: skipped: no title"));
}

TEST_CASE("a feed's own entities are not expanded") {
  check_refused(R"(<!DOCTYPE r [<!ENTITY e "Mug">]><r><item><title>&e;</title></item></r>)",
                "Entity 'e' not defined");
}

TEST_CASE("JSON in a scrape's cells is read") {
  const Item item = Loaded(samples::scrape).item("1");
  CHECK(to_json(item) == Json{{"id", "shop:1"},
                              {"platform", "shop"},
                              {"title", "[New] Desk Lamp"},
                              {"price", 57},
                              {"currency", "USD"},
                              {"source", "catalog"},
                              {"category", "Home > Lamps"},
                              {"material", "Steel"}});
}

TEST_CASE("a workbook gives its visible sheets of items, with the currency that its cells show") {
  const Loaded loaded(test::read_file(TINE_ROOT "/tests/fixtures/shop.xlsx"));
  CHECK(loaded.catalog.size() == 3);
  CHECK(loaded.price("100000409567") == "€19.99");
  CHECK(loaded.item("2").title == "Bolt \"M4\", 保温");
  CHECK(loaded.price("2") == "$1.299");
  CHECK(loaded.price("3") == "unknown");
  CHECK(loaded.noted("left out the sheet Notes"));
  CHECK(loaded.noted("line 7: skipped: no title"));
}

}  // namespace tine::shop
