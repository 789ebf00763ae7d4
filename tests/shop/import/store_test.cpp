#include "memory/sqlite.hpp"
#include "shop/import/catalog_store.hpp"
#include "tests/shop/import/loaded.hpp"
#include "tests/support/checks.hpp"

namespace tine::shop {
namespace {

struct Stored {
  CatalogStore::Import import(const std::string& name, std::string_view bytes,
                              const ReadOptions& options = {}, bool replace = false) const {
    return store.import({folder.write(name, bytes)}, options, replace);
  }

  Json price(const std::string& id) const {
    return to_json(store.open().find(id).value())["price"];
  }

  test::ScratchFolder folder;
  CatalogStore store{folder.path() / "data"};
  CatalogStore::Import first = import("shop.csv", "id,title,price\n1,Mug,5\n2,Cup,6\n");
};

}  // namespace

TEST_CASE_FIXTURE(Stored, "repeating an import updates in place, and only a replacement removes") {
  const auto again = import("shop.csv", "id,title,price\n1,Mug,4\n3,Jug,7\n");
  CHECK(std::tuple(again.added, again.updated, again.kept, again.total) == std::tuple(1, 1, 1, 3));
  CHECK(price("shop:1") == 4);
  import("other.csv", "id,title,price\n1,Pan,9\n");
  CHECK(import("shop.csv", "id,title,price\n3,Jug,7\n", {}, true).removed == 2);
  CHECK(store.open().platforms() == std::vector<std::string>{"other", "shop"});
  CHECK_THROWS_WITH(store.remove({"other", "absent"}),
                    doctest::Contains("no platform or item absent"));
  CHECK(store.remove({"other"}) == 1);
}

TEST_CASE_FIXTURE(Stored, "rows with no ids never take the place of another file's items") {
  import("more.csv", "title,price\nPan,9\nPot,8\n", {.platform = "shop"});
  const auto again = import("more.csv", "title,price\nPot,7\n", {.platform = "shop"});
  CHECK(again.total == 3);
  CHECK(price("shop:1") == 5);
  CHECK(price("shop:more-1") == 7);
}

TEST_CASE_FIXTURE(Stored, "an import that fails changes nothing") {
  CHECK_THROWS(store.import(
      {folder.write("shop.csv", "id,title,price\n1,Mug,4\n"), folder.write("bad.csv", "")}, {},
      false));
  CHECK(price("shop:1") == 5);
}

TEST_CASE_FIXTURE(Stored, "searches go on during an import, and an open catalogue outlives it") {
  const Catalog before = store.open();
  Json price_meanwhile;
  import("shop.csv", "id,title,price\n1,Mug,4\n",
         {.progress = [&](const std::string&) { price_meanwhile = price("shop:1"); }});
  CHECK(price_meanwhile == 5);
  CHECK(price("shop:1") == 4);
  CHECK(before.search({.query = "mug"}).candidates.at(0).price == parse_amount("5"));
}

TEST_CASE_FIXTURE(Stored, "an index that is missing, cut short or out of date is made again") {
  const std::string old_index = test::read_file(store.index_file());
  import("shop.csv", "id,title,price\n1,Mug,4\n");
  for (const std::string& index : {std::string(), old_index.substr(0, 100), old_index}) {
    folder.write("data/catalog.index", index);
    CHECK(price("shop:1") == 4);
  }
  memory::Database(folder.path() / "data/catalog.db", {}).execute("PRAGMA user_version = 3");
  CHECK_THROWS_WITH(store.open(), doctest::Contains("has version 3"));
}

TEST_CASE_FIXTURE(Stored,
                  "a catalogue of version 1 keeps its items, and takes attributes from then on") {
  memory::Database(folder.path() / "data/catalog.db", {})
      .execute("ALTER TABLE items DROP attributes; PRAGMA user_version = 1");
  std::filesystem::remove(store.index_file());
  CHECK(price("shop:1") == 5);
  import("more.csv",
         "id,title,price,dimensions,specifications\n"
         R"(1,Jug,9,4 x 6 in,"[{""name"": ""Lid"", ""value"": ""hinged""}]")");
  CHECK(price("shop:1") == 5);
  CHECK(store.open().find("more:1").value().attributes ==
        R"({"Lid":"hinged","dimensions":"4 x 6 in"})");
}

TEST_CASE_FIXTURE(Stored,
                  "the ECB's files and a user's table convert together, each rate with its date") {
  const auto add = [&](std::string_view bytes) {
    FileReport report("rates");
    store_rates(folder.path(),
                read_rates(folder.write("rates", bytes), {"USD", "2026-03-01"}, report));
    return report;
  };
  add("<E><Cube><Cube time='2026-05-28'><Cube currency='USD' rate='1.25'/></Cube></Cube></E>");
  add("Date, USD, JPY, \n06 February 2026, 1.10, 200, \n");
  CHECK(add("currency;rate\nVND;25000\nTWD;31,500\nAED;0\nIDR;16.250\n").skipped.count == 3);
  const Pricing pricing("USD", stored_rates(folder.path()));
  const auto in_dollars = [&](const char* amount, const char* currency) {
    const auto conversion = pricing.convert({*parse_amount(amount), currency}, "USD");
    return conversion ? format_money(conversion->amount, "USD") + ' ' + conversion->date
                      : "unknown";
  };
  CHECK(in_dollars("10", "EUR") == "$12.50 2026-05-28");
  CHECK(in_dollars("1001", "JPY") == "$6.26 2026-02-06");
  CHECK(in_dollars("50000", "VND") == "$2.00 2026-03-01");
  CHECK(in_dollars("5", "TWD") == "unknown");
}

TEST_CASE("the ECB's portal is read, and its history without the currencies that it has dropped") {
  const test::ScratchFolder folder;
  const auto read = [&](std::string_view bytes) {
    FileReport report("rates");
    return to_json(read_rates(folder.write("rates", bytes), {"USD", "2026-03-01"}, report));
  };
  const Json dollar = to_json(std::vector<Rate>{{"USD", "EUR", "1.25", "2026-02-06"}});
  CHECK(read("KEY,FREQ,CURRENCY,CURRENCY_DENOM,TIME_PERIOD,OBS_VALUE,UNIT\n"
             "EXR.D.USD.EUR.SP00.A,D,USD,EUR,2026-02-05,1.24,USD\n"
             "EXR.D.USD.EUR.SP00.A,D,USD,EUR,2026-02-06,1.25,USD\n") == dollar);
  CHECK(read("Date,USD,RUB,\n2026-02-06,1.25,N/A,\n2022-03-01,1.11,117.2,\n") == dollar);
  CHECK(read("<D><Series CURRENCY='USD' CURRENCY_DENOM='EUR'><Obs TIME_PERIOD='2026-02-06' "
             "OBS_VALUE='1.25'/></Series></D>") == dollar);

  const Json average = to_json(std::vector<Rate>{{"USD", "EUR", "1.25", "2025-10-01"}});
  CHECK(read("CURRENCY,TIME_PERIOD,OBS_VALUE\nUSD,2025-09,1.2\nUSD,2025-10,1.25\n") == average);
  CHECK(read("KEY,TIME_PERIOD,OBS_VALUE\nEXR.Q.USD.EUR.SP00.A,2025-Q4,1.25\n") == average);
  CHECK(read("Data Source\n,EXR.M.USD.EUR.SP00.A\nPeriod,[US dollar]\n2025Oct,1.25\n") == average);
}

}  // namespace tine::shop
