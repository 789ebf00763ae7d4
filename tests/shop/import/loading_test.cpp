#include <doctest/doctest.h>

#include "files/text_file.hpp"
#include "tests/shop/import/loaded.hpp"

namespace tine::shop {

TEST_CASE("a file gives the same item however it was saved") {
  std::string utf16 = "\xFF\xFE";
  for (const char c : std::string("id\ttitle\tprice\n7\tCaf\xE9 mug\t1299.5")) utf16 += {c, '\0'};
  for (const auto& bytes : std::vector<std::string>{
           "id,title,price\n7,Café mug,1299.50\n", "id,title,price\n7.0,Café mug,1299.50.\n",
           "\uFEFFSKU;Product Name;Preis\r\n7;Café mug;1.299,50\r\n",
           "Spring list\n\nid|name|price\n||\n7|Caf\xE9 mug|$1,299.50",
           "id,title,price\n7,\"Café\nmug\",\"1,299.50\"\n",
           R"({"id": 7, "title": "Café mug", "price": 1299.5})",
           "id,title,price\n7,Café mug,1.2995e+03\n",
           "sep=^\nid^title^price\n7^<b>Caf&eacute;</b><br>mug^1299.5\n",
           R"([{"id": 7, "name": "Café mug", "price": {"amount": 1299.5, "currency": "USD"}}])",
           "{\"shop\": {\"name\": \"Ours\"},\n \"products\": [\n{\"id\": 7,\n\"title\": \"Café "
           "mug\", \"price\": \"1299.50\"}]}",
           "<?xml version='1.0' encoding='ISO-8859-1'?><feed "
           "xmlns:g='g'><entry><g:id>7</g:id><title>Caf\xE9 mug</title><g:price>1299.50 "
           "USD</g:price></entry></feed>",
           utf16}) {
    CAPTURE(bytes);
    const Loaded loaded(bytes);
    CHECK(loaded.catalog.size() == 1);
    CHECK(loaded.item("7").title == "Café mug");
    CHECK(loaded.price("7") == "$1,299.50");
  }
}

TEST_CASE("Chinese and Japanese encodings are told from each other and from Latin-1") {
  CHECK(Loaded("title,price\n\xB6\xFA\xBB\xFA,5\n").item("1").title == "耳机");
  CHECK(Loaded("title,price\n\x83\x4A\x83\x81\x83\x89,5\n").item("1").title == "カメラ");
  CHECK(Loaded("title,price\nMen\x92s Gr\xF6\xDF"
               "e,5\n")
            .item("1")
            .title == "Men’s Größe");
  CHECK(Loaded("title,price\n\xCA\xF0\xF3\xE6\xEA\xE0,5\n", {.encoding = "windows-1251"})
            .item("1")
            .title == "Кружка");
  CHECK(Loaded("title,price\nCaf\xE9,5\n")
            .noted("encoding WINDOWS-1252 (--encoding), and read \"Café\""));
  CHECK(Loaded("title,price\nCafÃ©,5\n").item("1").title == "CafÃ©");
  CHECK(Loaded("title,price\nCAFÉ’S <New> R&D mug,5\n").item("1").title == "CAFÉ’S <New> R&D mug");
}

TEST_CASE("an encoding is told by a few words among many, or by a declaration") {
  std::string plain = "title,price\n";
  std::string accented = plain;
  for (int row = 0; row < 200; ++row) {
    plain += "Steel mug with a lid,5\n";
    accented += "Café crème,5\n";
  }
  CHECK(Loaded(plain + "\xBB\xAA\xCE\xAA Mate,5\n").item("201").title == "华为 Mate");
  CHECK(Loaded(plain + "\xCA\xF0\xF3\xE6\xEA\xE0,5\n").item("201").title == "Кружка");
  CHECK(Loaded(accented + "Th\xE9,5\n").item("1").title == "Café crème");
  CHECK(
      Loaded("<?xml version='1.0' encoding='windows-1250'?><r><item><title>\xA3</title></item></r>")
          .item("1")
          .title == "Ł");
}

TEST_CASE("markup goes, and a title's own brackets stay") {
  const Loaded loaded(
      "Reference,Name\nA,Tee <S> <b>sale</b> A<B\nB,<section>Mug<o:p></o:p></section>\n");
  CHECK(loaded.item("A").title == "Tee <S> sale A<B");
  CHECK(loaded.item("B").title == "Mug");
}

TEST_CASE("a map names columns by header or by number") {
  const ReadOptions by_number{.columns = {{"title", "2"}, {"price", "3"}}};
  CHECK(Loaded("9,Mug,5\n8,Cup,6\n", by_number).price("1") == "$5.00");
  CHECK(Loaded("nr,ding,kosten\n9,Mug,5\n", by_number).catalog.size() == 1);
  CHECK(Loaded("title,price,sale price,net\nMug,5,4,3\n", {.columns = {{"price", "net"}}})
            .price("1") == "$3.00");
  CHECK_THROWS_WITH(Loaded("title,price\nMug,5\n", {.columns = {{"price", "net"}}}),
                    doctest::Contains("no column \"net\""));
  CHECK_THROWS_WITH(Loaded("title\nMug\n", {.columns = {{"cost", "2"}}}),
                    doctest::Contains("not cost"));
}

TEST_CASE("an empty, zero or unreadable price is unknown") {
  const Loaded loaded("title,price\nMug,\nCup,10-20\nJug,-5\nPan,0.00\n");
  for (const char* id : {"1", "2", "3", "4"}) CHECK(loaded.price(id) == "unknown");
  CHECK(loaded.noted("line 3: cannot read \"10-20\""));
}

TEST_CASE("the default currency needs no notice") {
  CHECK(Loaded("title,price\nMug,5\n").notices.empty());
}

TEST_CASE("comments and Markdown fences around JSON Lines are passed over") {
  const Loaded loaded("# Spring\n```jsonl\n{\"title\": \"Mug\", \"price\": 5}\n```\n");
  CHECK(loaded.price("1") == "$5.00");
  CHECK(loaded.notices.empty());
}

TEST_CASE("the currency comes from the cell, its column or the header") {
  CHECK(Loaded("title,price\nMug,5 €\n").price("1") == "€5.00");
  CHECK(Loaded("title,price,currency\nMug,$5,CAD\n").price("1") == "CAD 5.00");
  CHECK(Loaded("title,Price (GBP)\nMug,5\n").price("1") == "£5.00");
  CHECK(Loaded("title,price,currency\nMug,€5,USD\n").price("1") == "unknown");
}

TEST_CASE("the other prices settle whether 1.299 is a thousand") {
  CHECK(Loaded("title;price\nSofa;1.299\nMug;4,50\n").price("1") == "$1,299.00");
  CHECK(Loaded("title;price\nBolt;1.299\nMug;4.50\n").price("1") == "$1.299");
  check_refused("title;price\nSofa;1.299\n", "line 2: the price \"1.299\"");
  CHECK(Loaded("title;price\nSofa;1.299\n", {.decimal_mark = DecimalMark::comma}).price("1") ==
        "$1,299.00");
  CHECK(Loaded("title;price\nTV;₹1,24,999\n").price("1") == "INR 124,999.00");
}

TEST_CASE("each currency has its own decimal mark, and a shared symbol follows the default") {
  CHECK(Loaded("title;price\nLaptop;$1,499\nCable;9,99 €\n").price("1") == "$1,499.00");
  CHECK(Loaded("title,price,currency\nTea,25.000,IDR\nMug,19.99,USD\n").price("1") ==
        "IDR 25,000.00");
  check_refused("title;price\nSofa;1.499 €\nMug;9.99\n", "--decimal-mark");
  CHECK(Loaded("title;price\nLamp;1 299 kr\n", {.currency = "SEK"}).price("1") == "SEK 1,299.00");
  CHECK(Loaded("title;price\nLamp;499 kr\n").noted("--currency"));
  CHECK(Loaded("title;price\n檯燈;1290元\n", {.currency = "TWD"}).price("1") == "TWD 1,290.00");
  CHECK(Loaded("title;price\nカメラ;¥12,800\n").price("1") == "JPY 12,800.00");
}

TEST_CASE("a column that may be something else is not taken for the price") {
  CHECK(Loaded("Product,Amount,Price per unit\nMug,3,5\n").price("1") == "$5.00");
  CHECK(Loaded("Product,Amount,Price in shop\nMug,3,5\n").noted("--map price="));
  CHECK(Loaded("title,Price (pence)\nMug,129\n").noted("--map price="));
  CHECK(Loaded("title,price,special_price,special_price_to_date\nMug,30,10,2/1/20\n").price("1") ==
        "$30.00");
}

TEST_CASE("words about stock, shipping and condition are never read as their opposite") {
  const Loaded loaded(
      "title,stock,shipping,condition,rating\nA,没有货,不包邮,Very Good,9.2\nB,Back in stock "
      "soon,Free with Prime,Never used,4.5\n"
      "C,In stock,Free,https://schema.org/UsedCondition,8\nD,0,\"US:CA::0 USD,US:::12 USD\",,\n");
  const auto facts = [&](const char* id) {
    Json item = to_json(loaded.item(id), true);
    return Json{item["in_stock"], item["shipping"], item["condition"], item["rating"]};
  };
  CHECK(facts("1") == Json{false, nullptr, "very good", 4.6});
  CHECK(facts("2") == Json{nullptr, nullptr, nullptr, 2.25});
  CHECK(facts("3") == Json{true, {{"*", 0}}, "used", 4});
  CHECK(facts("4") == Json{false, {{"US", 12}}, nullptr, nullptr});
  CHECK(Loaded("title,condition\nA,New 2024\n").item("1").condition.empty());
}

TEST_CASE("no row is lost without a word") {
  CHECK(Loaded(R"({"kitchen": [{"title": "A"}, {"title": "B"}], "garden": [{"title": "C"}]})")
            .catalog.size() == 3);
  CHECK(Loaded(R"({"categories": [{"name": "Kitchen", "products": [{"title": "A"}]}]})")
            .item("1")
            .title == "A");
  CHECK(Loaded("id,title,price\n1,\"Monitor 27,199\n2,Cable,5\n3,Monitor 24\",149\n")
            .noted("stray quote"));
  CHECK(Loaded("title,price\nMug,5\nTotal,5\n").noted("line 3: skipped: a total"));
}

TEST_CASE("a broken row is skipped with its line and costs no other row") {
  const Loaded loaded(
      "id,title,price\n1,Mug, tall,5\n2,\"Cup,6\n3,,7\n4,\"Jug\",8\n5,15\" pan,9\n");
  CHECK(loaded.catalog.size() == 2);
  CHECK(loaded.item("5").title == "15\" pan");
  CHECK(loaded.noted("line 2: skipped: 4 cells, but the header has 3"));
  CHECK(loaded.noted("line 3: skipped: a quote is not closed"));
  CHECK(loaded.noted("line 4: skipped: no title"));
}

TEST_CASE("two items with one id are both kept") {
  const Loaded loaded("id,title,price\n1,Mug,5\n1,Cup,6\n");
  CHECK(loaded.item("1").title == "Mug");
  CHECK(loaded.item("1#2").title == "Cup");
  CHECK(loaded.noted("kept as shop:1#2"));
}

TEST_CASE("an unusable file is refused with its name and the cause") {
  check_refused(" \n", "shop.csv: is empty");
  check_refused(std::string("\x89PNG\r\n\x1A\n\0\0\0\rIHDR\0\0\1\0", 20), "not a text file");
  check_refused(std::string("PK\3\4\0\0", 6), "damaged xlsx");
  check_refused("1,Mug,5\n", "no header row");
  check_refused("title,price\n", "no items");
  check_refused("title,price,Price\nMug,1,2\n", "two columns");
  check_refused(R"([{"title": "Mug"}, {"tit)", "cut off");
  check_refused("<rss><item><title>Mug</item></rss>", "line 1: the XML is broken");
  const test::ScratchFolder folder;
  const auto huge = folder.write("huge.csv", "");
  std::filesystem::resize_file(huge, max_file_bytes + 1);
  CHECK_THROWS_WITH(load_catalog({huge}, {load_lexicon()}), doctest::Contains("limit of 512 MiB"));
  CHECK_THROWS_WITH(load_catalog({"absent.csv"}, {load_lexicon()}), "absent.csv: no such file");
}

}  // namespace tine::shop
