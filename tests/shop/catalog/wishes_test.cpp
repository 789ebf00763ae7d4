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

TEST_CASE("a refused maker leaves the others sure") {
  const Catalog catalog = catalog_of_titles({"Sony Headphones", "Bose Headphones"});
  CHECK(found_in(catalog, {.query = "headphones not sony"}) == "1");
}

TEST_CASE("either of two wishes joined by \"or\" will do") {
  const Catalog catalog =
      catalog_of_titles({"Korvo Mouse Red", "Korvo Mouse Blue", "Korvo Mouse Green"});
  CHECK(found_in(catalog, {.query = "red or blue mouse"}) == "0 1");
}

TEST_CASE("a title that names another sort first is of that sort") {
  const std::string hdmi = "Netvo HDMI Ethernet Cable";
  const Catalog catalog = catalog_of_titles({hdmi, "Linko Snagless Ethernet Patch Cable"});
  CHECK(found_in(catalog, {.query = "ethernet cable"}) == "1");
  CHECK(found_in(catalog, {.query = "hdmi cable"}) == "0");
  CHECK(found_in(catalog_of_titles({hdmi}), {.query = "ethernet cable"}).empty());
}

TEST_CASE("an emoji or a stray accent is no wish") {
  const Catalog catalog = catalog_of_titles({"Korvo Webcam", "Netvo Voltage Converter"});
  CHECK(found_in(catalog, {.query = "webcam \u2764\uFE0F"}) == "0");
  CHECK(found_in(catalog, {.query = "converter \u0301"}) == "1");
}

TEST_CASE("a word of the maker's name does not say what a thing is") {
  const Catalog catalog = catalog_of(
      {{.id = "card", .title = "Cables Galore Ethernet ExpressCard", .brand = "Cables Galore"},
       {.id = "cable", .title = "Cables Galore Ethernet Cable", .brand = "Cables Galore"}});
  CHECK(found_in(catalog, {.query = "ethernet cable"}) == "cable");
}

TEST_CASE("the spelling of a size or a feature does not change what is found") {
  const Catalog catalog =
      catalog_of_titles({"Korvo 13-Inch Sleeve", "Nimbo 13 Inch Sleeve",
                         "Aurel Noise Canceling Headphones", "Pellin Noise-Cancelling Headphones"});
  for (const char* query : {"13-Inch sleeve", "13 inch sleeve"})
    CHECK(found_in(catalog, {.query = query}) == "0 1");
  for (const char* query : {"noise canceling headphones", "noise-cancelling headphones"})
    CHECK(found_in(catalog, {.query = query}) == "2 3");
}

}  // namespace tine::shop
