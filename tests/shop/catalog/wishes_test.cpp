#include <doctest/doctest.h>

#include "tests/shop/catalog/catalogs.hpp"

namespace tine::shop {

TEST_CASE("an open query honours a size, and doubts an item that states none") {
  const Catalog catalog =
      catalog_of_titles({"Netvo HDMI Cable 6 ft", "Netvo HDMI Cable 15 ft", "Linko HDMI Cable",
                         "Linko 6-Foot HDMI Cable", "Netvo USB Cable 6 ft"});
  const std::vector<Item> found = catalog.search({.query = "hdmi cable 6 feet"}).candidates;
  REQUIRE(found.size() >= 3);
  CHECK(found_in(catalog, {.query = "hdmi cable 6 feet", .limit = 2}) == "0 3");
  CHECK(std::ranges::count(found, "1", &Item::id) == 0);
  CHECK(std::ranges::find(found, "2", &Item::id)->doubt == "not confirmed: 6 feet");
}

TEST_CASE("a description confirms a feature, and a denial does not") {
  const Catalog catalog = catalog_of(
      {{.id = "plain", .title = "Orrick Backpack"},
       {.id = "told", .title = "Tarnby Backpack", .description = "It is fully waterproof."},
       {.id = "denied", .title = "Pellin Non-Waterproof Backpack"}});
  CHECK(found_in(catalog, {.query = "waterproof backpack", .limit = 1}) == "told");
  CHECK(found_in(catalog, {.query = "waterproof backpack"}).find("denied") == std::string::npos);
}

TEST_CASE("a near wording is met, and a word in common is not enough") {
  const Catalog catalog =
      catalog_of_titles({"Korvo Laptop Cooler with Two Fans", "Korvo Mouse Pad",
                         "Nimbo Laptop 14 inch", "Pellin Laptop Cooling Pad", "Tarnby Legal Pad"});
  const std::vector<Item> found = catalog.search({.query = "laptop cooling pad"}).candidates;
  REQUIRE(found.size() == 2);
  CHECK(found[0].id == "3");
  CHECK(found[1].id == "0");
  CHECK(found_in(catalog, {.query = "cooling pad"}) == "3 0?");
}

TEST_CASE("a title that has the query's noun is at least doubtful, if nothing is better") {
  const Catalog catalog = catalog_of_titles(
      {"Pellin Oat Milk Barista Edition", "Orrick Hazelnut Spread", "Tarnby Coffee Beans"});
  CHECK(found_in(catalog, {.query = "oat milk"}).starts_with("0"));
  CHECK(found_in(catalog, {.query = "orrick"}) == "1");
  CHECK(found_in(catalog, {.query = "coffee"}) == "2");
}

TEST_CASE("a brand in a query leaves out other makers") {
  const Catalog catalog =
      catalog_of_titles({"Sony Wireless Headphones", "Bose Wireless Headphones"});
  CHECK(found_in(catalog, {.query = "bose headphones"}) == "1");
}

}  // namespace tine::shop
