#include "shop/tools.hpp"

#include <doctest/doctest.h>

#include "protocols/tags.hpp"
#include "shop/import/catalog_store.hpp"
#include "tests/shop/shop_rig.hpp"

namespace tine::test {
namespace {

/// Three shops in three currencies, with rates for two, and a table of shipping.
struct Abroad {
  Abroad() {
    shop::store_rates(folder.path(), {{"USD", "EUR", "1.25", "2026-05-28"}});
    folder.write("shipping.yaml",
                 "version: 1\nrules:\n- {shipping: 1, per_kg: 2, currency: USD}\n"
                 "- {platform: north, shipping: 30, free_from: 200, currency: USD}\n- {to: DE, "
                 "duty_percent: 10, duty_from: 80, currency: EUR}\n");
  }

  TurnResult ask(const std::string& text) { return runtime().run({text, "s"}); }

  Runtime& runtime() {
    return made ? *made
                : made.emplace(shop::application(options),
                               RuntimeOptions{.provider = provider, .data_dir = folder.path()});
  }

  ScratchFolder folder;
  shop::Options options{
      .catalogs = {folder.write("all.csv",
                                "id,platform,title,price,shipping,weight,brand,rating\n"
                                "1,north,Aurel AH-500 Headphones,100 USD,,,Aurel,4\n1,south,Aurel "
                                "AH500 Headphones,88 EUR,DE:::4 EUR,,Aurel,5\n"
                                "1,east,Aurel AH-500 Headphones,50000 VND,,,Aurel,\n2,north,Korvo "
                                "Q1 Headphones,200 USD,,,Korvo,\n"
                                "3,north,Korvo Q2 Headphones,300 USD,,,Korvo,\n4,south,Korvo Q3 "
                                "Headphones,400 USD,,1500 g,Korvo,\n"
                                "5,north,Aurel AH-700 Headphones,150 USD,,,Aurel,\n6,north,Case "
                                "for Headphones,1 USD,,,Brisk,\n")},
      .data_dir = folder.path()};
  std::shared_ptr<const Provider> provider = shop::rules_provider();
  std::optional<Runtime> made;
};

}  // namespace

TEST_CASE_FIXTURE(Abroad,
                  "an answer converts with dated rates, and says what it could not compare") {
  const TurnResult result = ask("compare prices for the Aurel AH-500");
  CHECK(result.answer.text ==
        "Aurel AH-500: $100.00 at north, €88.00 (about $110.00) at south, VND 50,000.00 at east "
        "(you save $10.00).\n"
        "Converted at the rates of 2026-05-28.\nPrices in VND are not compared with the others: no "
        "rate is known.");
  CHECK_FALSE(contains(read_file(result.trace), R"("name":"shipping_calc"})"));
  CHECK(ids_of(ask("find headphones under 85 euros")) == Json{"north:1"});
}

TEST_CASE_FIXTURE(Abroad,
                  "landed cost uses the item's own fee or the table, and unknown stays unknown") {
  const auto market = shop::Markets(options).current();
  const auto costs = [&](const std::string& id, const std::string& to) {
    Json offer = shop::landed_costs(*market, shop::named_items(*market, Json::array({id}), {}),
                                    to)["offers"][0];
    return Json{offer["shipping"], offer["duty"], offer["landed_cost"], offer["estimated"]};
  };
  CHECK(costs("south:1", "Germany") == Json{5, 11, 126, true});
  CHECK(costs("south:1", "") == Json{5, nullptr, 115, false});
  CHECK(costs("south:1", "US") == Json{nullptr, nullptr, nullptr, false});
  CHECK(costs("south:4", "US") == Json{4, nullptr, 404, true});
  CHECK(costs("north:2", "US") == Json{0, nullptr, 200, true});

  const TurnResult result = ask("compare the Aurel AH-500 with shipping to Germany");
  CHECK(contains(result.answer.text,
                 "$126.00 at south (estimated), $140.00 at north (estimated), unknown at east."));
  CHECK(result.answer.items->at(0).at("landed").at("landed_cost") == 140);
  CHECK(contains(ask("how much is shipping to the UK for the first one").answer.text,
                 "to GB, Aurel AH-500 Headphones: $130.00 at north (estimated) before any duty."));
}

TEST_CASE_FIXTURE(Abroad,
                  "a running agent sees an edit of the table, and a bad one names its rule") {
  const shop::Markets markets(options);
  folder.write("shipping.yaml", "version: 1\nrules: [{shipping: 7, currency: USD}]\n");
  CHECK(shop::landed_costs(*markets.current(), {*markets.current()->catalog.find("north:1")},
                           "")["offers"][0]["shipping"] == 7);
  folder.write("shipping.yaml", "version: 1\nrules: [{shipping: 7}]\n");
  CHECK(
      contains(thrown_by([&] { shop::Markets{options}; }), "rule 1: its amounts need a currency"));
}

TEST_CASE_FIXTURE(Abroad, "an insight comes from the catalogue, and an evaluation uses it") {
  Json insight = shop::category_insight(*shop::Markets(options).current(), "耳机");
  CHECK(insight["items"] == 7);
  CHECK(insight["price_bands"] ==
        Json{{"min", 100}, {"low", 110}, {"median", 200}, {"high", 300}, {"max", 400}});
  CHECK(insight["brands"][0] == Json{{"brand", "Aurel"}, {"share", 0.57}});
  CHECK(insight["rating"]["mean"] == 4.5);
  CHECK(
      contains(ask("Is the Aurel AH-500 a good deal?").answer.text, "is in the cheapest quarter"));
  CHECK(contains(ask("what is the typical price of headphones").answer.text,
                 "the median is $200.00"));
  CHECK(ask("Is the Aurel AH-900 headphones worth it?").answer.text ==
        "Not found: Aurel AH-900 headphones.");
}

TEST_CASE_FIXTURE(Abroad, "an insight's prices cannot stand for a missing product") {
  Json demand;
  provider = scripted_provider([&](const History& history) -> Message {
    if (const auto own = read_tag(history.messages().front()->content, demand_tag)) {
      demand = *own;
      return history.size() == 1 ? calls("item_search", {{"query", "x"}}).message
                                 : says("done").message;
    }
    if (history.size() > 1) return says("The AH-900 costs about $300.").message;
    return calls(
               {{.name = "planner", .arguments = R"({"tasks": ["evaluate"]})"},
                {.name = "parallel_dispatch",
                 .arguments =
                     R"({"demands": [{"task": "a", "target_name": "Aurel AH-700", "expected_category": "headphones"},
                   {"task": "b", "target_name": "Aurel AH-900", "expected_category": "headphones", "web_search": true}]})"}})
        .message;
  });
  CHECK_FALSE(contains(ask("are they good?").answer.text, "AH-900 costs"));
  CHECK_FALSE(demand.contains("category_insight"));
  CHECK_FALSE(demand.contains("web_search"));
}

}  // namespace tine::test
