#include <doctest/doctest.h>

#include "shop/catalog/terms.hpp"
#include "shop/catalog/words.hpp"
#include "tests/shop/catalog/catalogs.hpp"

namespace tine::shop {

TEST_CASE("folding removes case, width and accents") {
  CHECK(fold("Café ＸＭ５ Straße") == "cafe xm5 strasse");
  CHECK(fold("ｶﾞ") == "ガ");
}

TEST_CASE("words part at digits and at each ideograph") {
  CHECK(split_words("索尼WH-1000XM5, 2.5\"") ==
        std::vector<std::string>{"索", "尼", "wh", "1000", "xm", "5", "2.5", "inch"});
}

TEST_CASE("the category is the head noun as written") {
  CHECK(category_in("Brother HL-4570CDW Printer", *load_lexicon()) == "Printer");
  CHECK(category_in("索尼 WH-1000XM5 耳机", *load_lexicon()) == "耳机");
  CHECK(category_in("steel water bottles", *load_lexicon()) == "water bottles");
  CHECK(category_in("case for a phone", *load_lexicon()) == "case");
  CHECK(category_in("laptop backpack with charger", *load_lexicon()) == "backpack");
  CHECK(category_in("laptop sleeve netbook", *load_lexicon()) == "sleeve");
  CHECK(category_in("Sony WH-1000XM5", *load_lexicon()).empty());
}

TEST_CASE("categories meet across synonyms, plurals and languages") {
  CHECK(same_goal("耳机", "Headsets", *load_lexicon()));
  CHECK(same_goal("theremins", "Theremin", *load_lexicon()));
  CHECK_FALSE(same_goal("printer", "toner", *load_lexicon()));
  CHECK(english_category("水杯", *load_lexicon()) == "water bottle");
  CHECK(english_category("theremin", *load_lexicon()).empty());
}

}  // namespace tine::shop
