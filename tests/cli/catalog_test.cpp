#include <doctest/doctest.h>

#include "tests/cli/terminal.hpp"

namespace tine::test {

TEST_CASE_FIXTURE(Terminal, "an imported catalogue is reported, searched, exported and removed") {
  home.write("shop.csv", "Nr;Bezeichnung;Preis;Versand\n1;Korvo K2 Keyboard;79,90;4,90\n2;;5;\n");
  const Ended imported =
      run({"catalog", "import", "shop.csv", "--currency", "EUR", "--map", "id=Nr"});
  CHECK(imported.status == 0);
  for (const char* part : {"title=Bezeichnung", "assumed EUR", "line 3: no title"})
    CHECK(contains(imported.out, part));
  CHECK(contains(run({"ask", "find the Korvo K2"}).out, "€79.90 at shop"));

  const std::string exported = run({"catalog", "export"}).out;
  home.write("all.jsonl", exported);
  CHECK(json({"catalog", "remove", "shop"})["removed"] == 1);
  CHECK(run({"ask", "find the Korvo K2"}).status == 2);
  run({"catalog", "import", "all.jsonl"});
  CHECK(run({"catalog", "export"}).out == exported);
  CHECK(json({"catalog", "stats"})["items"] == 1);

  home.write("rates.csv", "currency,rate,base,date\nUSD,2,EUR,2026-05-28\n");
  run({"catalog", "rates", "rates.csv"});
  CHECK(contains(run({"tool", "shipping_calc"}, {}, R"({"item_ids": ["shop:1"]})").out,
                 R"("landed_cost":169.6)"));
  CHECK(run({"tool", "web_search"}).status == 2);
}

TEST_CASE_FIXTURE(Terminal, "a user's vocabulary reaches a catalogue that was imported before") {
  home.write("shop.csv", "id,title\n1,Tarnby Kayak\n2,Spraydeck for Tarnby Kayak\n");
  run({"catalog", "import", "shop.csv", "--data", "."});
  const auto search = [&] {
    return run({"tool", "item_search", "--data", "."}, {}, R"({"query": "皮划艇"})");
  };
  CHECK(contains(search().out, "not_found"));
  home.write("vocabulary.yaml", "products: {kayak: [皮划艇]}\naccessories: {spraydeck: []}\n");
  CHECK(Json::parse(search().out)["candidates"].size() == 1);
  home.write("vocabulary.yaml", "product: {kayak: []}\n");
  CHECK(contains(search().err, "vocabulary.yaml: there is no section product"));
}

TEST_CASE_FIXTURE(Terminal, "no control or override character of a file reaches the terminal") {
  home.write("odd.json", R"([{"title": "Steel Kettle \u202e", "price": 9, "platform": "a\u009b2J",
                              "id": "\u2066"}, {"title": "Cup", "price": "\u009b\u202e"}])");
  for (const std::vector<std::string>& command :
       std::vector<std::vector<std::string>>{{"catalog", "import", "odd.json"},
                                             {"catalog", "stats"},
                                             {"catalog", "export"},
                                             {"ask", "find a kettle"},
                                             {"ask", "find a kettle", "--json"}}) {
    const Ended ended = run(command);
    CHECK(ended.status == 0);
    // NOLINTNEXTLINE(misc-misleading-bidirectional): they are what is looked for
    for (const char* character : {"\u009b", "\u202e", "\u2066"})
      CHECK_FALSE(contains(ended.out + ended.err, character));
  }
}

}  // namespace tine::test
