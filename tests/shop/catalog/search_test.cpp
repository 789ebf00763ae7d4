#include <doctest/doctest.h>

#include "tests/shop/catalog/catalogs.hpp"

namespace tine::shop {
namespace {

Item offer(const char* id, const char* title, const char* price, const char* model = "") {
  return {.id = id,
          .platform = "north",
          .title = title,
          .price = parse_amount(price),
          .currency = "USD",
          .model = model};
}

const Catalog& catalog() {
  static const Catalog items = catalog_of({
      offer("xm5", "Sony WH-1000XM5 Wireless Headphones with Case", "349"),
      offer("xm5-bare", "Sony WH1000XM5/B", "329"),
      offer("xm5-zh", "索尼 WH 1000 XM5 无线降噪耳机", ""),
      offer("xm4", "Sony WH-1000XM4 Headphones", "249"),
      offer("wf", "Sony WF-1000XM5 Earbuds", "279"),
      offer("pads", "Sony WH-1000XM5 Headphones Replacement Ear Pads", "15"),
      offer("pads-zh", "适用于索尼WH-1000XM5耳机耳罩", "9"),
      offer("14", "Apple iPhone 14 128GB Blue", "699"),
      offer("14-big", "iPhone14 (256 GB)", "799"),
      offer("14-pro", "Apple iPhone 14 Pro 128GB", "899"),
      offer("case", "Case for iPhone 14", "12"),
      offer("printer", "Brother Color Laser Printer", "399", "HL4570CDW"),
      offer("trays", "Brother HL-4570CDWT Printer", "499"),
      offer("toner", "Toner for Brother HL-4570CDW Printer", "59"),
      offer("k2", "Korvo K2 Keyboard", "80"),
      offer("k2-pro", "Korvo K2Pro Keyboard", "110"),
      offer("k2-other", "Mellin K2 Keyboard", "30"),
      offer("steel", "Tarnby Steel Water Bottle", "25"),
      offer("plastic", "Pellin Plastic Bottle", "8"),
      offer("buds-2", "Apple AirPods Pro 2", "199"),
      offer("buds-2nd", "Apple AirPods Pro (2nd Generation)", "209"),
      offer("twin", "Inkly PX-4410DWT Printer", "299"),
      offer("switch", "Netvo GS305NA Switch", "20"),
      offer("binder", "Laser Printer Hanging Binder", "4"),
      offer("lead", "Laser Printer Compatible USB Cable", "1"),
      offer("jotter", "Spiral Notebook", "1"),
      offer("laptop", "Acer Swift Notebook 512GB Latest Release", "500"),
      offer("brush", "Water Bottle Brush", "2"),
  });
  return items;
}

std::string ids(const SearchQuery& query) {
  std::string list;
  for (const auto& item : catalog().search(query).candidates) {
    list += (list.empty() ? "" : " ") + item.id;
  }
  return list;
}

}  // namespace

TEST_CASE("a target finds every spelling, cheapest first, whatever the query") {
  for (const std::string name : {"Sony WH-1000XM5", "sony wh1000xm5 headset", "索尼 WH 1000 XM5"}) {
    CAPTURE(name);
    CHECK(ids({.query = "something", .target_name = name}) == "xm5-bare xm5 xm5-zh");
  }
  CHECK(ids({.target_name = "Brother HL-4570CDW printer"}) == "printer");
}

TEST_CASE("a target rejects other models and other brands") {
  CHECK(ids({.target_name = "iPhone 14"}) == "14 14-big");
  CHECK(ids({.target_name = "iPhone 14 Pro"}) == "14-pro");
  CHECK(ids({.target_name = "Korvo K2"}) == "k2");
  CHECK(ids({.target_name = "Korvo K2 Pro keyboard"}) == "k2-pro");
  CHECK(ids({.target_name = "iPhone 14 Pro Max"}).empty());
  CHECK(ids({.target_name = "Sony WH-1000XM6"}).empty());
  CHECK(ids({.target_name = "Bose WH-1000XM5"}).empty());
}

TEST_CASE("another model does not stand in for one that is missing") {
  CHECK(ids({.target_name = "Inkly PX-4410DW"}).empty());
  CHECK(ids({.target_name = "Brother HL-4570CD"}).empty());
  CHECK(ids({.target_name = "AirPods Pro"}).empty());
  CHECK(ids({.target_name = "AirPods Pro 2"}) == "buds-2 buds-2nd");
}

TEST_CASE("a region after a complete code leaves the model the same") {
  CHECK(ids({.target_name = "Netvo GS305"}) == "switch");
}

TEST_CASE("a target that names a capacity rejects the others") {
  CHECK(ids({.target_name = "Apple iPhone 14 256GB"}) == "14-big");
}

TEST_CASE("accessories that name the model are rejected and counted") {
  const auto result =
      catalog().search({.target_name = "Sony WH-1000XM5", .expected_category = "耳机"});
  CHECK(result.candidates.size() == 3);
  CHECK(result.rejected.at("accessory") == 2);
}

TEST_CASE("a search for an accessory finds accessories") {
  CHECK(ids({.target_name = "Brother HL-4570CDW", .expected_category = "toner"}) == "toner");
  CHECK(ids({.target_name = "iPhone 14 case"}) == "case");
  CHECK(ids({.query = "ear pads for WH-1000XM5"}) == "pads-zh pads");
}

TEST_CASE("an open query ranks the kind that it names, in any language") {
  CHECK(ids({.query = "water bottles"}) == "plastic steel");
  CHECK(ids({.query = "不锈钢水杯"}) == "steel");
}

TEST_CASE("a title that goes on to another noun is not of the kind") {
  CHECK(ids({.query = "laser printer", .expected_category = "printer"}) == "printer");
  CHECK(ids({.query = "printer binder"}) == "binder");
  CHECK(ids({.query = "laptop"}) == "laptop");
}

TEST_CASE("another material, brand or model code rules an item out") {
  for (const std::string query : {"glass bottle", "sony bottle", "k9 keyboard"}) {
    CAPTURE(query);
    CHECK(ids({.query = query}).empty());
  }
}

TEST_CASE("a wish that no title speaks of leaves its items doubtful") {
  CHECK(found_in(catalog(), {.query = "purple bottle"}) == "plastic? steel?");
}

TEST_CASE("an unrelated query finds nothing") {
  for (const std::string query : {"wireless toaster", "wireless theremin", "keyboard tray", ""}) {
    CAPTURE(query);
    CHECK(ids({.query = query}).empty());
  }
}

TEST_CASE("cheapest first orders only what is clearly relevant") {
  CHECK(ids({.query = "bottle", .cheapest_first = true}) == "plastic steel");
  CHECK(ids({.query = "steel bottle", .cheapest_first = true}) == "steel");
  CHECK(ids({.query = "iPhone 14", .cheapest_first = true}) == "14 14-big");
}

TEST_CASE("an unknown price or another currency cannot meet a bound") {
  SearchQuery query{.target_name = "WH-1000XM5", .max_price = Price{*parse_amount("329"), "USD"}};
  CHECK(ids(query) == "xm5-bare");
  CHECK(catalog().search(query).rejected.at("unknown_price") == 1);
  query.max_price->currency = "EUR";
  CHECK(catalog().search(query).rejected.at("other_currency") == 2);
}

TEST_CASE("the platform is compared without case") {
  CHECK(ids({.platform = "North", .target_name = "Korvo K2"}) == "k2");
  CHECK(ids({.platform = "south", .target_name = "Korvo K2"}).empty());
}

TEST_CASE("the caller's screen removes and raises items before the limit") {
  const auto screen = [](const Item& item) {
    return Screening{item.id == "xm5-bare" ? "disliked" : "", item.id == "xm5-zh" ? 1 : 0};
  };
  const SearchQuery query{.target_name = "Sony WH-1000XM5", .limit = 1, .screen = screen};
  CHECK(ids(query) == "xm5-zh");
  CHECK(catalog().search(query).rejected.at("disliked") == 1);
}

}  // namespace tine::shop
