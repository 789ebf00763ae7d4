#include <doctest/doctest.h>

#include "protocols/json.hpp"
#include "shop/amounts.hpp"
#include "tests/shop/shop_rig.hpp"

namespace tine::test {
namespace {

/// A model that can be made to misbehave at each of its three places.
struct Shopper {
  TurnResult ask(const std::string& text = "Aurel AH-500 headphones, under $200") {
    return rig.runtime(shop::application(two_shops(rig.folder()))).run({text, "s"});
  }

  static MockReply summary_of(const std::string& text, const Json& ids = {"south:1", "north:1"}) {
    return calls("shopping_summary", {{"text", text}, {"item_ids", ids}});
  }

  MockReply play(const MockRequest& request) const {
    if (task_of(request) == "fail") return fails(500);
    // A named product's first search is the runtime's.
    const std::size_t start = demands[0].contains("target_name") && searches_again ? 3 : 1;
    if (!task_of(request).empty()) return request.history.size() == start ? search : verdict;
    return request.history.size() == 1 ? calls("parallel_dispatch", {{"demands", demands}})
                                       : summary;
  }

  Json demands = Json::parse(
      R"([{"task": "find it", "target_name": "Aurel AH-500", "expected_category": "headphones"}])");
  MockReply search = calls("item_search", {{"query", "headphones"}});
  bool searches_again = false;
  MockReply verdict = says(R"({"status": "found", "item_ids": ["north:1", "south:1"]})");
  MockReply summary = summary_of("South is cheaper.");
  const std::string plain =
      "Aurel AH-500 headphones: $169.10 at south, $179.99 at north (you save $10.89).";
  Rig rig{[this](const MockRequest& request) { return play(request); }};
};

}  // namespace

TEST_CASE_FIXTURE(Shopper, "the demand binds every search, whatever the executor asks for") {
  demands[0]["platform"] = "north";
  searches_again = true;
  search = calls("item_search", {{"query", "Aurel"},
                                 {"target_name", "Aurel AH-400"},
                                 {"platform", "south"},
                                 {"expected_category", "case"}});
  verdict = says("I found some nice things.");
  CHECK(ask().forks.at(0).finding.result->at("item_ids") == Json{"north:1"});
}

TEST_CASE_FIXTURE(Shopper, "an executor cannot hide offers of a named product") {
  searches_again = true;
  search = calls("item_search",
                 {{"query", "Aurel"}, {"platform", "north"}, {"max_price", 1}, {"limit", 5.0}});
  CHECK(ids_of(ask()) == Json{"south:1", "north:1"});
}

TEST_CASE_FIXTURE(Shopper, "candidates that an executor dropped stay dropped") {
  verdict = says(R"({"status": "not found", "item_ids": []})");
  CHECK(ask().answer.status == TurnStatus::not_found);
}

TEST_CASE("an invented id is withheld even if its shop has returned nothing yet") {
  Rig rig([](const MockRequest&) { return says("Take north:99."); });
  const TurnResult result = rig.runtime(shop::application(two_shops(rig.folder()))).run({"hello"});
  CHECK_FALSE(contains(result.answer.text, "north:99"));
}

TEST_CASE("a main agent's own calls are no way around the checks") {
  MockReply first = calls("item_search", {{"query", "headphones"}, {"platform", "east"}});
  MockReply second = says("There are none anywhere.");
  TurnStatus expected = TurnStatus::failed;
  SUBCASE("a search that failed") {}
  SUBCASE("an id that it guessed") {
    first = calls("price_compare", {{"item_ids", {"north:5"}}});
    second = Shopper::summary_of("Here are your headphones.", {"north:5"});
    expected = TurnStatus::partial;
  }
  Rig rig([&](const MockRequest& request) { return request.history.size() == 1 ? first : second; });
  const TurnResult result = rig.runtime(shop::application(two_shops(rig.folder()))).run({"go"});
  CHECK(result.answer.status == expected);
  CHECK(result.answer.items->empty());
}

TEST_CASE_FIXTURE(Shopper, "ids that an executor's searches did not return are dropped") {
  verdict =
      says("```json\n{\"status\": \"found\", \"item_ids\": [\"north:2\", \"south:1\", 7]}\n```");
  const TurnResult result = ask();
  CHECK(result.forks.at(0).finding.result->at("item_ids") == Json{"south:1"});
}

TEST_CASE_FIXTURE(Shopper, "not found needs a completed search") {
  verdict = says(R"({"status": "not_found", "item_ids": []})");
  SUBCASE("no search") {
    search = verdict;
    demands[0] = {{"task", "look for it"}, {"expected_category", "Aurel AH-500"}};
  }
  SUBCASE("a shop that does not exist") {
    demands[0]["platform"] = "east";
  }
  const TurnResult result = ask();
  CHECK(result.answer.status == TurnStatus::failed);
  CHECK(result.answer.text.starts_with("Could not check: Aurel AH-500"));
}

TEST_CASE_FIXTURE(Shopper, "when nothing was found, an answer that does not say so is not shown") {
  demands[0]["target_name"] = "Aurel AH-900";
  summary = says("It is in stock at north.");
  const TurnResult result = ask();
  CHECK(result.answer.status == TurnStatus::not_found);
  CHECK(result.answer.text == "Not found: Aurel AH-900 headphones.");
  CHECK(result.answer.items->empty());
}

TEST_CASE_FIXTURE(Shopper, "what was not found or not checked is said, whatever the summary says") {
  demands.push_back({{"task", "find it"}, {"target_name", "Aurel AH-900 for $5"}});
  demands.push_back({{"task", "fail"}, {"target_name", "Korvo K2"}});
  const TurnResult result = ask();
  CHECK(result.answer.status == TurnStatus::partial);
  CHECK(result.answer.text ==
        "South is cheaper.\nNot found: Aurel AH-900 for ….\nCould not check: Korvo K2 (the search "
        "failed).");
}

TEST_CASE_FIXTURE(Shopper, "cards are filled by id, and invented ids are dropped") {
  summary = summary_of("Here you are.", {"north:1", "north:99", "north:4", "south:1", "north:1"});
  const TurnResult result = ask();
  CHECK(ids_of(result) == Json{"north:1", "south:1"});
  CHECK(result.answer.items->at(1)["price"].dump() == "169.1");
}

TEST_CASE_FIXTURE(Shopper, "prices, differences, totals and the user's own figure may be named") {
  const std::string text =
      "The AH-500 is $169.10 or USD 179.99, so you save 10.89; both cost $349.09. That leaves "
      "30.90 dollars of your $200. It lasts for 30 hours, and I checked 2 shops.";
  summary = says(text);
  const TurnResult result = ask();
  CHECK(result.answer.text == text);
  CHECK(ids_of(result) == Json{"south:1", "north:1"});
}

TEST_CASE("a summary that fails or makes something up is replaced with one from the data") {
  for (const MockReply& summary :
       {says("Only $149.99!"),
        says("About $140."),
        says("It is €169.10."),
        says("只要１５９元"),
        says("售价一百五十块"),
        says("Now 149.99 at south."),
        says("It costs 150."),
        says("It is 149 at south."),
        says("| south | 149 |"),
        says("Price:149.99"),
        says("149.99/unit"),
        says("售价149起"),
        says("Under your €200."),
        says("See [north:77]."),
        says("ninety-nine dollars"),
        says("$169.10-175"),
        Shopper::summary_of("Take it.", {"west:1"}),
        Shopper::summary_of("See west:1.", {"west:1", "south:1", "north:1"}),
        says(""),
        fails(500),
        calls("item_search", {{"query", "nothing like it"}}),
        dispatches({"again"})}) {
    Shopper shopper;
    shopper.summary = summary;
    CAPTURE(summary.message.content);
    const TurnResult result = shopper.ask();
    CHECK(result.answer.text == shopper.plain);
    CHECK(result.answer.status ==
          (result.limits.empty() ? TurnStatus::answered : TurnStatus::partial));
    CHECK(ids_of(result) == Json{"south:1", "north:1"});
  }
}

TEST_CASE_FIXTURE(Shopper,
                  "a rejected summary is not streamed, and the model knows what was shown") {
  summary = says("Only $149.99!");
  std::string heard;
  Json cards;
  rig.runtime(shop::application(two_shops(rig.folder())))
      .run({"go", "s"}, [&](const Progress& progress) {
        if (progress.kind == Progress::Kind::text) heard += progress.text;
        if (progress.kind == Progress::Kind::fork_finished) cards = *progress.fork->finding.data;
      });
  CHECK(heard == plain);
  CHECK(cards.size() == 2);

  // With no search behind it, the follow-up falls back on the last cards.
  const TurnResult follow_up = ask("and now?");
  CHECK(contains(rig.requests().back().body, plain));
  CHECK(follow_up.answer.text.starts_with("I could not back my answer"));
  CHECK(ids_of(follow_up) == Json{"south:1", "north:1"});
}

TEST_CASE("the prompt has its eight blocks in order, and names every tool") {
  const ScratchFolder folder;
  const Application application = shop::application(two_shops(folder));
  std::size_t position = 0;
  for (const std::string block :
       {"role", "workflow", "tool_policy", "fork_protocol", "target_protocol", "termination",
        "constraints", "user_long_term_preferences"}) {
    position = application.prompt.find("<" + block + ">\n", position);
    CHECK(position != std::string::npos);
  }
  for (const Tool& tool : application.tools) CHECK(contains(application.prompt, tool.name));
}

TEST_CASE("amounts are told from other numbers") {
  const auto amounts = [](std::string_view text) {
    Json values = Json::array();
    for (const shop::Amount& amount : shop::find_amounts(text)) {
      values.push_back(to_json(amount.value));
    }
    return values;
  };
  CHECK(amounts("$1,299.50, 2k euros, CHF 20, 5 bucks") == Json{1299.5, 2000, 20, 5});
  CHECK(amounts("两百五十元、两百五块、一千零五元、1.5万元、300到400元") ==
        Json{250, 250, 1005, 15000, 300, 400});
  CHECK(amounts("Korvo K2 - 79.88 USD, AH-500 USD 169.00") == Json{79.88, 169});
  CHECK(amounts("prices at two stores, more than one listing, over 30 hrs").empty());
  CHECK(amounts("价格一样，价格十分划算，一块买，最便宜:\n1. 甲").empty());
  CHECK(amounts("two hundred and fifty dollars") == Json{250});
  CHECK(amounts("WH-1000XM5, iPhone 14, 2.45 GHz, all 3 shops, amazon:345, 第一个, one of two")
            .empty());
}

}  // namespace tine::test
