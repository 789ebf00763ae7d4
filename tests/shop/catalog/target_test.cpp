#include <set>

#include <doctest/doctest.h>

#include "tests/shop/catalog/catalogs.hpp"

namespace tine::shop {
namespace {

bool finds(const char* name, const char* title) {
  const Catalog catalog = catalog_of(std::vector{Item{.id = "only", .title = title}});
  return !catalog.search({.target_name = name}).candidates.empty();
}

std::string offers_of(const char* name, const char* category = "") {
  static const Catalog catalog = catalog_of(std::vector<Item>{
      {.id = "laser", .title = "Inkly PX4410DW Laser Printer"},
      {.id = "duplex", .title = "Inkly PX-4410DW Printer Duplex printing"},
      {.id = "bare", .title = "Inkly PX-4410DW"},
      {.id = "toner", .title = "Toner for Inkly PX-4410DW Printer"},
      {.id = "drum", .title = "Inkly PX-4410DW Drum Unit"},
      {.id = "orphan", .title = "Inkly PX-9000 Toner"},
      {.id = "headset", .title = "Korvo F320 Wireless Headset"},
      {.id = "pads", .title = "Korvo Ear Pads for F320", .model = "F320"},
      {.id = "switch", .title = "Netvo KV-808E Switch"},
      {.id = "rack", .title = "Netvo KV-808E Rack Mount Switch", .model = "KV-808E"},
      {.id = "black", .title = "Inkly TK-315 Black Toner", .model = "TK315"},
      {.id = "yield", .title = "Inkly TK-315 High Yield"},
      {.id = "lead", .title = "Netvo Splitter Cable", .model = "NVSPLIT1VV"},
      {.id = "bottle", .title = "Tarnby Summit Bottle"},
      {.id = "kettle", .title = "Tarnby Summit Kettle"}});
  std::set<std::string> ids;
  const auto result = catalog.search({.target_name = name, .expected_category = category});
  for (const Item& item : result.candidates) ids.insert(item.id);
  std::string list;
  for (const auto& id : ids) list += (list.empty() ? "" : " ") + id;
  return list;
}

}  // namespace

TEST_CASE("a code is found wherever its spaces fall") {
  CHECK(finds("Corex i7-7700K", "corex i7 7700k processor"));
  CHECK(finds("Lumo DSC-HX300", "lumo dsc hx300 black"));
  CHECK(finds("Corex E5-2695 v4", "corex e5 2695v4"));
  CHECK(finds("Lumo DSC-HX300", "Lumo HX300 Camera"));
  CHECK_FALSE(finds("Sony WH-H900", "Sony WF-H900"));
}

TEST_CASE("an ending for a colour or a market leaves the model the same") {
  CHECK(finds("Vista VE55NU8000", "Vista VE55NU8000TXXU TV"));
  CHECK(finds("Vista VE55NU8000/EU", "Vista VE55NU8000 TV"));
  CHECK(finds("Lumo LM-TZ5 Silver", "Lumo LMTZ5S Camera"));
  CHECK(found_in(catalog_of_titles({"Lumo LM-FX820/R Player"}),
                 {.target_name = "Lumo LM-FX820 Black"}) != "0");
  CHECK_FALSE(finds("Lumo LM-FX820/B", "Lumo LM-FX820/R Player"));
  CHECK_FALSE(finds("Vista VE55NU8000", "Vista NU8000 32 inch TV"));
}

TEST_CASE("a code that starts otherwise is another model, however it is spaced") {
  CHECK_FALSE(finds("Vista VE55NU8000", "Vista 65 NU8000 LED TV VE65NU8000TXXU"));
  CHECK_FALSE(finds("Vista VE55NU8000", "Vista 49 NU8000 Smart TV"));
  CHECK_FALSE(finds("Vista VE55NU8000", "Vista NU8000 49 Smart TV"));
  CHECK_FALSE(finds("Tarnby TMT75M461B Black", "Tarnby TMT84 M461B Microwave Black"));
  CHECK_FALSE(finds("Tarnby XWD 71252 W", "Tarnby XWC71252W Washing Machine"));
  CHECK_FALSE(finds("Tarnby KIR18V51", "Tarnby KIL 18V51 Fridge"));
  CHECK(finds("Vista VE55NU8000", "Vista 55 NU8000 Smart TV"));
  CHECK(finds("Vista X900F 60Hz", "Vista VBR55X900F TV 60Hz"));
  CHECK(finds("Tarnby Evo WDB020", "Tarnby Eco WDB020 Washing Machine"));
  CHECK(finds("Inkly Cyan Ink - CLX8PC", "Inkly CLX-8PC Cyan Ink"));
}

TEST_CASE("a slash between two codes parts them") {
  CHECK(finds("Vista VE55Q9FN", "Vista VE55Q9FN/VE55Q9FN"));
  CHECK(finds("Tarnby KX4410", "Tarnby KX4410/AB7720X Mixer"));
}

TEST_CASE("another offer can show that a letter belongs to the market's ending") {
  const SearchQuery query{.target_name = "Vista VE55Q9FN"};
  CHECK(found_in(catalog_of_titles({"Vista VE55Q9FNA TV"}), query).empty());
  CHECK(found_in(
            catalog_of_titles({"Vista VE55Q9FNATXXU TV", "Vista VE55Q9FNA TV",
                               "Wall Mount for Vista VE55Q9FNA", "Vista VE55Q9FNA Remote Control"}),
            query) == "0 1?");
}

TEST_CASE("any other ending makes another model") {
  CHECK_FALSE(finds("Corex i7-8700", "Corex i7-8700K Processor Black"));
  CHECK_FALSE(finds("Apple iPhone 5", "Apple iPhone 5s Silver"));
  CHECK_FALSE(finds("Inkly ML-2525", "Inkly ML-2525W Wireless Printer White"));
  CHECK_FALSE(finds("Inkly Laser Printer - PX4410DWT", "Inkly PX-4410DW Laser Printer"));
}

TEST_CASE("a title that gives no code is never surely the product") {
  CHECK(found_in(catalog_of_titles({"Inkly Laser Printer"}),
                 {.target_name = "Inkly Laser Printer - PX4410DW"}) != "0");
}

TEST_CASE("a single letter counts only beside its word") {
  CHECK(finds("Sony Xperia X", "Sony Xperia X Black"));
  CHECK_FALSE(finds("Sony Xperia X", "Sony Xperia Z3 1280 x 720"));
}

TEST_CASE("a part number after the name outweighs the shop's wording") {
  CHECK(finds("Aurel Slim Camera Pouch - LCSCST", "Aurel LCS-CST Soft Case"));
  CHECK(finds("Korvo Travel Mouse - 910000298", "Korvo Mouse for Laptops - 910-000298"));
}

TEST_CASE("an adjective after a long code is no variant") {
  CHECK(finds("Hearth HMT75G451", "Hearth HMT75G451 Compact Microwave"));
  CHECK_FALSE(finds("Sony Xperia Z3", "Sony Xperia Z3 Compact"));
}

TEST_CASE("a name that states its packaging rejects the other") {
  CHECK_FALSE(finds("Intel Xeon E5640 Box", "Intel Xeon E5640 OEM"));
  CHECK(finds("Intel Xeon E5640", "Intel Xeon E5640 OEM"));
}

TEST_CASE("another maker's edition gives way to the named maker's") {
  const Catalog catalog = catalog_of(
      std::vector<Item>{{.id = "kit", .title = "HP Intel Xeon E5640"},
                        {.id = "guide", .title = "Intel Xeon E5640 Handbook", .brand = "Inkwell"},
                        {.id = "bare", .title = "Intel Xeon E5640"}});
  const auto found = catalog.search({.target_name = "Intel Xeon E5640"}).candidates;
  CHECK(found.at(0).id == "bare");
  CHECK(std::ranges::count(found, "", &Item::doubt) == 1);
}

TEST_CASE("a word in common does not find a title that starts with another model") {
  CHECK_FALSE(finds("Velora Classic", "E402BLX4 Classic Freezer"));
  CHECK_FALSE(finds("Nintendo Switch OLED", "2 Port USB Compact Switch"));
  CHECK(finds("Apple AirPods", "AirPods with Charging Case"));
}

TEST_CASE("a title without the maker needs more than a short code") {
  CHECK_FALSE(finds("Vexa A10 7850K", "256GB Phone with A10 Chip"));
  CHECK(finds("Vexa A10 7850K", "3.7GHz A10 7850K"));
}

TEST_CASE("no category hides an exact model, be it right, wrong or odd") {
  for (const char* category :
       {"", "printer", "Printers", "Mouse", "electronics", "耳机", "Inkly PX-4410DW", "cable",
        "Computer Accessories", "office supplies"}) {
    CAPTURE(std::string(category));
    CHECK(offers_of("Inkly PX-4410DW", category) == "bare duplex laser");
    CHECK(offers_of("Korvo F320", category) == "headset");
    CHECK(offers_of("Netvo KV-808E", category) == "rack switch");
    CHECK(offers_of("Inkly TK-315", category) == "black yield");
    CHECK(offers_of("Netvo NVSPLIT1VV", category) == "lead");
  }
}

TEST_CASE("a kind in the name yields to a code, and counts without one") {
  CHECK(offers_of("Inkly PX-4410DW printer") == "bare duplex laser");
  CHECK(offers_of("Inkly PX-4410DW scanner") == "bare duplex laser");
  CHECK(offers_of("Korvo F320 mouse") == "headset");
  CHECK(offers_of("Netvo NVSPLIT1VV router") == "lead");
  CHECK(offers_of("Tarnby Summit Bottle") == "bottle");
  CHECK(offers_of("Tarnby Summit Bottle", "kettle") == "bottle");
}

TEST_CASE("a department's name does not change what an open query asks for") {
  const Catalog catalog =
      catalog_of(std::vector<Item>{{.id = "mouse", .title = "Korvo Wireless Mouse"},
                                   {.id = "tower", .title = "Korvo Wireless Computer"}});
  for (const char* category : {"computer peripherals", "computer accessories", "electronics"}) {
    const auto found = catalog.search({.query = "wireless mouse", .expected_category = category});
    REQUIRE(found.candidates.size() == 1);
    CHECK(found.candidates[0].id == "mouse");
  }
}

TEST_CASE("a kind separates a product from its accessories") {
  CHECK(offers_of("PX-4410DW", "toner") == "toner");
  CHECK(offers_of("Inkly PX-4410DW toner", "printer") == "toner");
  CHECK(offers_of("Korvo F320", "ear pads") == "pads");
  CHECK(offers_of("Inkly PX-9000", "printer").empty());
}

TEST_CASE("an accessory named by its own code keeps every offer") {
  CHECK(offers_of("Inkly TK-315", "toner") == "black yield");
  CHECK(offers_of("Inkly TK-315 toner") == "black yield");
}

TEST_CASE("the product does not stand in for an accessory that the name asks for") {
  CHECK(offers_of("Inkly PX-4410DW case").empty());
  CHECK(offers_of("case for Inkly PX-4410DW", "case").empty());
  CHECK(offers_of("case for Netvo KV-808E").empty());
}

TEST_CASE("a code that only ends alike is not the name's") {
  const Catalog catalog =
      catalog_of_titles({"Mellin Mouse S9J-00001", "Mellin Studio Webcam Q2F-00001"});
  CHECK(found_in(catalog, {.target_name = "Mellin Q2F00001"}) == "1");
}

TEST_CASE("the maker's item stays if its model column has the name's code") {
  const Catalog catalog = catalog_of(
      {{.id = "cable", .title = "Netvo Pro Series USB Cable", .brand = "Netvo", .model = "F3U1-06"},
       {.id = "toner", .title = "Inkly CE25 Toner", .brand = "Inkly", .model = "CE251A"}});
  CHECK(found_in(catalog, {.target_name = "Netvo F3U1-06"}).starts_with("cable"));
  CHECK(found_in(catalog, {.target_name = "Inkly CE251A"}).starts_with("toner"));
}

}  // namespace tine::shop
