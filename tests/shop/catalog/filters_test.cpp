#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/shop/catalog/catalogs.hpp"

namespace tine::shop {
namespace {

Item offer(const std::string& id, const std::string& title, const char* price = "10",
           const std::string& currency = "USD") {
  return {id, "shop", title, parse_amount(price), currency};
}

std::string ids(const SearchResult& result) {
  std::string text;
  for (const Item& item : result.candidates) text += item.id;
  return text;
}

}  // namespace

TEST_CASE("brand, rating and stock filter an open query, each with its reason") {
  std::vector<Item> items{offer("a", "Aurel Headphones"), offer("b", "Aurel Travel Headphones"),
                          offer("c", "Aurel Studio Headphones"),
                          offer("d", "Aurel Sport Headphones"),
                          offer("e", "Korvo Headphones for Aurel")};
  items[0].rating = items[3].rating = items[4].rating = 4.5;
  items[1].rating = 3;
  items[3].in_stock = false;
  const SearchResult found = catalog_of(items).search(
      {.query = "ＨＥＡＤＰＨＯＮＥＳ", .brand = "aurél", .min_rating = 4, .in_stock = true});
  CHECK(ids(found) == "a");
  CHECK(found.rejected == std::map<std::string, std::size_t>{{"other_brand", 1},
                                                             {"out_of_stock", 1},
                                                             {"under_min_rating", 1},
                                                             {"unknown_rating", 1}});
}

TEST_CASE("offers are ordered as converted, then those with no rate, then those with no price") {
  const Catalog catalog =
      catalog_of({offer("a", "Korvo K2", ""), offer("b", "Korvo K2", "1", "VND"),
                  offer("c", "Korvo K2", "9", "EUR"), offer("d", "Korvo K2")});
  const Pricing pricing("USD", {{"USD", "EUR", "1.25", "2026-05-28"}});
  SearchQuery query{.target_name = "Korvo K2", .pricing = &pricing};
  const SearchResult found = catalog.search(query);
  REQUIRE(ids(found) == "dcba");
  CHECK(to_json(found.candidates[1])["converted"]["price"] == 11.25);
  CHECK(found.candidates[2].note == "not converted: there is no rate from VND to USD");
  query.max_price = {*parse_amount("8.50"), "EUR"};
  CHECK(ids(catalog.search(query)) == "d");
}

TEST_CASE("a GTIN finds and joins offers whatever their titles say, but not across conditions") {
  std::vector<Item> items{offer("a", "Textmarker gelb"), offer("b", "Highlighter pen"),
                          offer("c", "Highlighter pen")};
  for (Item& item : items) item.gtin = read_gtin("4006381333931");
  items[2].condition = "used";
  CHECK(ids(catalog_of(items).search({.target_name = "4006381333931"})).size() == 3);
  CHECK(groups_of(items).size() == 2);
  CHECK(read_gtin("4006381333932").empty());
}

TEST_CASE("another model of the same line is never taken for sure") {
  const Catalog catalog =
      catalog_of({offer("a", "Nimbo Core 2 Duo N8200 processor"),
                  offer("b", "Nimbo Vela X Performance"), offer("c", "Nimbo Drift 320")});
  for (const char* name : {"Nimbo Core 2 Duo N9450", "Nimbo Vela X", "Nimbo Drift"})
    CHECK(std::ranges::count(catalog.search({.target_name = name}).candidates, "", &Item::doubt) ==
          0);
}

TEST_CASE("counts, sizes, wearers and parts keep offers apart") {
  const auto joined = [](const char* first, const char* second, const char* price = "10") {
    return groups_of({offer("a", first), offer("b", second, price)}).size() == 1;
  };
  CHECK(joined("Pellin Fish Oil 1200mg 100 Softgels", "Pellin Fish Oil 100 Softgels, 1200 mg"));
  CHECK_FALSE(joined("Pellin Fish Oil 1200mg 100 Softgels", "Pellin Fish Oil 1200mg 300 Softgels"));
  CHECK_FALSE(joined("Tarnby Ridge Fleece Jacket - S", "Tarnby Ridge Fleece Jacket - XL"));
  CHECK(joined("Tarnby Ridge Fleece Jacket - S", "Tarnby Ridge Fleece Jacket, S"));
  CHECK_FALSE(joined("Tarnby Dash 40 Men's Running Shoes", "Tarnby Dash 40 Women's Running Shoes"));
  CHECK_FALSE(joined("Vela No 5 Eau de Parfum 100ml", "Vela No 5 Eau de Toilette 100ml"));
  CHECK_FALSE(
      joined("Pellin Daily Moisture Shampoo 400ml", "Pellin Daily Moisture Conditioner 400ml"));
  CHECK_FALSE(
      joined("Nimbo WX28281 Washing Machine Belt Pulley", "Nimbo WX28281 Washing Machine", "450"));
}

TEST_CASE("an unknown accessory is known by its shelf, or by what it is for") {
  std::vector<Item> items{offer("a", "Nimbo KS150P Flat Beater"),
                          offer("b", "Nimbo KS150P Artisan"), offer("c", "Paddle for Bread Maker"),
                          offer("d", "Nimbo Bread Maker")};
  items[0].category = "Kitchen > Mixer Accessories";
  CHECK(ids(catalog_of(items).search({.target_name = "Nimbo KS150P"})) == "b");
  CHECK(ids(catalog_of(items).search({.query = "bread maker", .cheapest_first = true})) == "d");
}

TEST_CASE("among thousands of near misses, a search reads few items and loses no offer") {
  std::vector<Item> items{offer("a", "Aurel AH-500 headphones"),
                          offer("b", "Aurel AH 500 Bluetooth headphones", "12")};
  for (int number = 0; number < 3000; ++number) {
    items.push_back(offer(fmt::format("x{}", number),
                          fmt::format("Aurel {}-{} headphones", number % 2 == 0 ? "AH" : "ZX",
                                      number % 2 == 0 ? 1000 + number : 500)));
  }
  const Catalog catalog = catalog_of(items);
  const SearchResult named = catalog.search({.target_name = "Aurel AH500"});
  CHECK(ids(named) == "ab");
  CHECK(named.total_recall < 100);
  CHECK(ids(catalog.search({.query = "bluetooth headphones"})) == "b");
}

}  // namespace tine::shop
