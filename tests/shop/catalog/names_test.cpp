// Names with no model code, and names that are whole titles.

#include <random>
#include <sstream>

#include <doctest/doctest.h>

#include "tests/shop/catalog/catalogs.hpp"

namespace tine::shop {
namespace {

std::string random_title(std::mt19937& random) {
  static const std::vector<std::string> pieces = [] {
    std::vector<std::string> all;
    std::istringstream list(
        "Norvik|Tarnby|Sony|Apple|for|with|without|and|Case|Cable|Printer|Toner|Kit|Pro|Max|II|X|2|"
        "14|4K|2TB|(2 x 16GB)|34\"|360mm|Z590|TG34UC|HL-4570CDW|M.2|Storm|Rider|Black|White|"
        "Leather|Refurbished|2-Pack|-|,|/|+|耳机|适用于|Café|Gaming|Accessories|the|free|no");
    for (std::string piece; std::getline(list, piece, '|');) all.push_back(piece);
    return all;
  }();
  std::string title = pieces[random() % 4];
  for (auto count = random() % 10; count > 0; --count)
    title.insert(random() % 3 == 0 ? 0 : title.size(),
                 ' ' + pieces[random() % pieces.size()] + ' ');
  return title;
}

}  // namespace

TEST_CASE("a product asked for by its own title is always found, and surely") {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must be repeatable
  std::vector<std::string> titles(400);
  for (std::string& title : titles) title = random_title(random);
  const Catalog catalog = catalog_of_titles(titles);
  const std::array categories{"", "printer", "case", "fishing equipment", "accessories"};
  for (std::size_t at = 0; at < titles.size(); ++at) {
    const std::string category = categories.at(random() % categories.size());
    CAPTURE(titles[at]);
    CAPTURE(category);
    const std::string found = found_in(
        catalog,
        {.target_name = titles[at], .expected_category = category, .limit = titles.size()});
    CHECK((' ' + found + ' ').find(' ' + std::to_string(at) + ' ') != std::string::npos);
  }
}

TEST_CASE("every telling word of a name counts") {
  const Catalog catalog = catalog_of_titles(
      {"Norvik Z590 Storm Rider ATX Motherboard", "Norvik Z590 Iron Peak Motherboard",
       "NORVIK Z590 IRON PEAK LGA1200 ATX Mainboard", "Korvo Power Strip with Master Switch",
       "Tarnby Summit Ridge Tent", "Tarnby Summit Valley Tent"});
  CHECK(found_in(catalog, {.target_name = "Norvik Z590 Storm Rider"}) == "0");
  CHECK(catalog.search({.target_name = "Norvik Z590 Iron Peak"}).candidates.size() == 2);
  CHECK(found_in(catalog, {.target_name = "Norvik Z590 Night Owl"}).empty());
  CHECK(found_in(catalog, {.target_name = "Tarnby Summit Valley"}) == "5");
  for (const char* category : {"", "game console"})
    CHECK(
        found_in(catalog, {.target_name = "Velora Switch", .expected_category = category}).empty());
}

TEST_CASE("a doubtful offer comes after the sure ones, with its reason") {
  const Catalog catalog = catalog_of_titles({"Inkly PX-9000 Toner", "Korvo K2 Keyboard"});
  const std::vector<Item> found = catalog.search({.target_name = "Inkly PX-9000"}).candidates;
  REQUIRE(found.size() == 1);
  CHECK(to_json(found[0])["doubt"] == "it may be an accessory: toner");
}

TEST_CASE("a whole does not stand in for its part, and a noun alone removes no offer") {
  const Catalog catalog = catalog_of_titles(
      {"Desktop Computer Vexa Ryte 9 5900X, GX4070, 32GB", "Vexa Ryte 9 5900X Processor",
       "Norvik NM850x 850W Modular Power Supply", "Norvik NM850x Gold 850W"});
  CHECK(found_in(catalog, {.target_name = "Vexa Ryte 9 5900X"}) == "1");
  CHECK(catalog.search({.target_name = "Norvik NM850x"}).candidates.size() == 2);
}

TEST_CASE("a size after a code raises no doubt, and a condition that only the name states does") {
  const Catalog catalog = catalog_of_titles({"AMD Ryte 9 5950X 16-Core Processor"});
  CHECK(found_in(catalog, {.target_name = "AMD Ryte 9 5950X"}) == "0");
  CHECK(found_in(catalog, {.target_name = "Ryte 9 5950X"}) == "0");
  CHECK(found_in(catalog, {.target_name = "used AMD Ryte 9 5950X"}) != "0");
}

TEST_CASE("the catalogue knows a maker's product as a name, and no description") {
  const Catalog catalog =
      catalog_of_titles({"Tarnby Salt and Pepper Mill Set", "Norvik Storm Rider Tent",
                         "Orrick Leather Wallet", "Pellin Leather Wallet"});
  CHECK(catalog.knows_as_name("Tarnby Salt and Pepper Mill Set"));
  CHECK(catalog.knows_as_name("norvik storm rider"));
  CHECK_FALSE(catalog.knows_as_name("leather wallet"));
  CHECK_FALSE(catalog.knows_as_name("Find the Norvik Storm Rider"));
  CHECK_FALSE(catalog.knows_as_name("Norvik Storm Rider and Orrick Wallet"));
}

}  // namespace tine::shop
