#include <doctest/doctest.h>

#include "tests/shop/catalog/catalogs.hpp"

namespace tine::shop {
namespace {

Item listing(const char* id, const char* title, const char* price, const char* currency = "USD") {
  return {.id = id, .title = title, .price = parse_amount(price), .currency = currency};
}

std::string grouped(const std::vector<Item>& offers) {
  std::string text;
  for (const auto& group : groups_of(offers)) {
    if (!text.empty()) text += ' ';
    for (const auto& item : group) text += item.id;
  }
  return text;
}

bool same(const char* a, const char* b) {
  return grouped({listing("a", a, "1"), listing("b", b, "2")}) == "ab";
}

}  // namespace

TEST_CASE("groups keep their first order, with the cheapest listing first and no price last") {
  CHECK(
      grouped({listing("a", "Aurel AH-500 Headphones", ""), listing("b", "Korvo K2 Keyboard", "80"),
               listing("c", "Aurel AH500 Wireless Headphones with Case", "179"),
               listing("d", "Aurel AH 500 无线降噪耳机", "169"),
               listing("e", "Korvo K-2 机械键盘", "79")}) == "dca eb");
}

TEST_CASE("amounts of different currencies are not compared") {
  CHECK(grouped({listing("a", "Aurel AH-500", "900", "CNY"), listing("b", "Aurel AH-500", "170"),
                 listing("c", "Aurel AH-500", "800", "CNY")}) == "cab");
}

TEST_CASE("other models, brands, packs, conditions and accessories stay apart") {
  CHECK_FALSE(same("Aurel AH-500 Headphones", "Aurel AH-400 Headphones"));
  CHECK_FALSE(same("Korvo K2 Keyboard", "Korvo K2 Pro Keyboard"));
  CHECK_FALSE(same("Korvo K2 Keyboard", "Mellin K2 Keyboard"));
  CHECK_FALSE(same("Inkly TN-315 Toner", "Inkly TN-315 Toner, 2-Pack"));
  CHECK_FALSE(same("Aurel AH-500", "Aurel AH-500 (Refurbished)"));
  CHECK_FALSE(same("Aurel AH-500 Headphones", "Case for Aurel AH-500 Headphones"));
  CHECK_FALSE(same("Aurel AH-500 Headphones with Case", "Aurel AH-500 Case"));
  CHECK_FALSE(
      same("Orrick Canvas Travel Laptop Backpack", "Orrick Leather Travel Laptop Backpack"));
  CHECK_FALSE(same("Orrick Canvas School Backpack", "Orrick Canvas Travel Backpack, 28 L"));
  CHECK_FALSE(same("Vexa Z590 Storm Rider Motherboard", "Vexa Z590 Iron Peak Motherboard"));
}

TEST_CASE("another adjective does not part the offers of one code") {
  CHECK(same("Bose QC45 Wireless Headphones", "Bose QC45 Over-Ear Headphones"));
  CHECK(same("Mellin X200 Portable Speaker", "Mellin X200 Bluetooth Speaker"));
  CHECK(same("Tarnby T300 Wireless Mouse", "Tarnby T-300 Optical Mouse"));
}

TEST_CASE("a letter, a number or a word more makes another product") {
  CHECK_FALSE(same("Inkly PX-4410DW Color Laser Printer", "Inkly PX-4410DWT Color Laser Printer"));
  CHECK_FALSE(same("Apple AirPods Pro", "Apple AirPods Pro 2"));
  CHECK_FALSE(same("Apple iPhone 14 128GB Blue", "Apple iPhone 15 128GB Blue"));
  CHECK_FALSE(same("Vexa GX 4070 Graphics Card", "Vexa GX 4070 Ti Graphics Card"));
  CHECK_FALSE(same("Orrick Trail Travel Backpack", "Orrick Summit Travel Backpack"));
  CHECK_FALSE(same("Aurel AH-500 Headphones", "Aurel Headphones"));
  CHECK_FALSE(same("Aurel AH-500 Headphones", "Aurel Hinge for AH-500"));
  CHECK_FALSE(same("Inkly TN-315 Toner", "Inkly TN-315 Toner Twin Pack"));
}

TEST_CASE("a standard in common is no model in common") {
  CHECK_FALSE(same("Netvo Cat5e Patch Cable NV-2210", "Linko Cat5e Patch Cable LK-77031"));
}

TEST_CASE("a colour's ending joins offers of that colour only") {
  CHECK(same("Lumo LM-TZ50 Camera, Silver", "Lumo Silver Camera LMTZ50S"));
  CHECK(same("Lumo LM-TZ50SL Camera", "Lumo Camera LMTZ50SIL"));
  CHECK_FALSE(same("Lumo LM-TZ50BK Camera", "Lumo LM-TZ50WH Camera"));
}

TEST_CASE("a model code joins titles that have few words in common") {
  CHECK(same("Sony WH-1000XM5 Industry Leading Headphones with Auto Optimizer and Clear Calls",
             "索尼 WH-1000XM5 高解析度智能免摘对话旗舰耳机"));
  CHECK(same("Lumo Zed 14.2 MP Camera LZ-700", "Lumo LZ700 14 Megapixel Camera"));
}

TEST_CASE("a maker's short code joins offers of one kind, though only one has a part number") {
  Item numbered = listing("a", "Korvo F320 Wireless Headset", "1");
  numbered.model = "771-000412";
  const auto joins = [&](const char* title, const char* model = "") {
    Item other = listing("b", title, "2");
    other.model = model;
    return grouped({numbered, other}) == "ab";
  };
  CHECK(joins("Korvo Wireless Headset F320 with Deep Surround Sound and Soft Padding"));
  CHECK_FALSE(joins("Korvo Wireless Headset F320 with Deep Surround Sound", "771-000598"));
  CHECK_FALSE(joins("Korvo Wireless Headset F330 with Deep Surround Sound"));
  CHECK_FALSE(joins("Korvo Wireless Keyboard F320 with Deep Quiet Keys"));
  CHECK_FALSE(joins("Mellin Wireless Headset F320 with Deep Surround Sound"));
}

TEST_CASE("the description may give the model") {
  auto bare = listing("b", "Aurel Studio Headphones", "2");
  bare.description = "The AH-500 folds flat.";
  CHECK(grouped({listing("a", "Aurel AH-500 Headphones", "1"), bare}) == "ab");
}

TEST_CASE("a title with no capacity does not join two capacities") {
  CHECK(grouped({listing("a", "Apple iPhone 14", "1"), listing("b", "Apple iPhone 14 128GB", "2"),
                 listing("c", "Apple iPhone 14 256GB", "3")}) == "ab c");
}

}  // namespace tine::shop
