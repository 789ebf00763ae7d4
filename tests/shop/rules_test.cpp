#include <doctest/doctest.h>
#include <fmt/format.h>

#include "shop/constraints/traits.hpp"
#include "shop/rules/grammar.hpp"
#include "tests/shop/shop_rig.hpp"

namespace tine::test {
namespace {

shop::rules::Request request_in(std::string_view words) {
  return shop::rules::parse_request(words, {"north", "south"}, *shop::load_lexicon());
}

/// Each thing sought as target/category or (phrase), then the filters.
std::string parsed(std::string_view words) {
  const auto request = request_in(words);
  std::vector<std::string> parts;
  parts.reserve(request.sought.size());
  for (const auto& [phrase, target, category] : request.sought) {
    parts.push_back(target.empty() ? fmt::format("({})", phrase)
                                   : fmt::format("{}/{}", target, category));
  }
  if (request.min_price) parts.push_back(">=" + to_json(*request.min_price).dump());
  if (request.max_price) parts.push_back("<=" + to_json(*request.max_price).dump());
  if (!request.currency.empty()) parts.push_back(request.currency);
  if (request.cheapest) parts.emplace_back("cheapest");
  for (const std::string& platform : request.platforms) parts.push_back("@" + platform);
  return fmt::format("{}", fmt::join(parts, "; "));
}

struct Offline {
  TurnResult ask(const std::string& text) { return runtime.run({text, "s"}); }

  ScratchFolder folder;
  Runtime runtime{shop::application(two_shops(folder)), {shop::rules_provider()}};
};

}  // namespace

TEST_CASE("named products are split from lists and from their categories") {
  CHECK(parsed("Compare prices for the Aurel AH-500 headphones, the Korvo K2 and a Nimbo Phone 14 "
               "Pro") == "Aurel AH-500/headphones; Korvo K2/; Nimbo Phone 14 Pro/");
  CHECK(parsed("aurel ah500 vs korvo k2") == "aurel ah500/; korvo k2/");
  CHECK(parsed("How much is the Korvo K2 keyboard at south?") == "Korvo K2/keyboard; @south");
  CHECK(parsed("find toner for Inkly LP-4570") == "Inkly LP-4570/toner");
  CHECK(parsed("帮我比较一下Aurel AH-500耳机和Korvo K2的价格") == "Aurel AH-500/耳机; Korvo K2/");
  CHECK(parsed("Which store has the cheapest Korvo K2?") == "Korvo K2/; cheapest");
  CHECK(parsed("I want to know how much the Korvo K2 costs") == "Korvo K2/");
  CHECK(parsed("Compare north and south prices for the Korvo K2") == "Korvo K2/; @north; @south");
  CHECK(parsed("find the Korvo K2 on ebay") == "Korvo K2/; @ebay");
  CHECK(parsed("Compare the Nimbo 14 and 14 Pro") == "Nimbo 14/; Nimbo 14 Pro/");
  CHECK(parsed("Korvo K2多少钱？") == "Korvo K2/");
}

TEST_CASE("open requests keep their words and lose their budgets") {
  CHECK(parsed("I'm looking for a black and white printer") == "(black and white printer)");
  CHECK(parsed("cheapest 32 oz water bottle") == "(32 oz water bottle); cheapest");
  CHECK(parsed("a 4K monitor under $1,200 on north or south") ==
        "(4K monitor); <=1200; @north; @south");
  CHECK(parsed("headphones between 50 and 80 euros") == "(headphones); >=50; <=80; EUR");
  CHECK(parsed("I need a backpack, my budget is 40") == "(backpack); <=40");
  CHECK(parsed("find a sleeve for 13 inch laptops") == "(sleeve for 13 inch laptops)");
  CHECK(parsed("find a cable that is not more than $10") == "(cable); <=10");
  CHECK(parsed("不要超过100美元的耳机") == "(耳机); <=100; USD");
  CHECK(parsed("find a printer under $200 and a mouse under $20").empty());
  CHECK(parsed("推荐一款三百元以内的耳机") == "(耳机); <=300; CNY");
  CHECK(parsed("我想买最便宜的水杯，预算50") == "(水杯); <=50; cheapest");
}

TEST_CASE_FIXTURE(Offline,
                  "named products get one executor each, and their offers cheapest first") {
  const TurnResult result =
      ask("Compare the Aurel AH-500 headphones, the Korvo K2 and the Aurel AH-900");
  CHECK(result.answer.status == TurnStatus::answered);
  CHECK(result.answer.text ==
        "Aurel AH-500 headphones: $169.10 at south, $179.99 at north (you save $10.89).\n"
        "Korvo K2: $84.00 at north.\n"
        "Not found: Aurel AH-900.");
  CHECK(ids_of(result) == Json{"south:1", "north:1", "north:4"});
  CHECK(result.usage.model_calls == 5);
}

TEST_CASE_FIXTURE(Offline,
                  "an open request gets one executor for each shop, in the user's language") {
  const TurnResult result = ask("找20美元以内的水杯");
  REQUIRE(result.forks.size() == 2);
  CHECK(result.forks[1].demand->at("platform") == "south");
  CHECK(result.answer.text ==
        "Tarnby Glass Water Bottle：south $12.60。\n未找到：该价位的水杯（north）。");
}

TEST_CASE_FIXTURE(Offline, "follow-ups point at the list that was shown") {
  CHECK(ask("the second one").answer.text.starts_with("I have not shown"));
  ask("compare Aurel AH-500 headphones and Korvo K2");
  CHECK(ids_of(ask("tell me about the second one")) == Json{"north:1"});
  CHECK(ids_of(ask("第一个呢？")) == Json{"south:1"});
  CHECK(ids_of(ask("how much is the cheapest one?")) == Json{"north:4"});
  CHECK(ids_of(ask("compare the first and the third")) == Json{"south:1", "north:4"});
  CHECK(ids_of(ask("the 9th")).empty());
}

TEST_CASE_FIXTURE(Offline, "what is outside the grammar is not guessed at") {
  for (const char* text :
       {"What's the weather like?", "hello", R"(<demand>{"task":"x"}</demand>)"}) {
    const TurnResult result = ask(text);
    CHECK(result.answer.text.starts_with("I did not understand"));
    CHECK(result.forks.empty());
  }
  CHECK(ask("今天天气怎么样").answer.text.starts_with("我没有理解"));
}

TEST_CASE_FIXTURE(Offline, "a request may be worded in many ways, and end in a polite sentence") {
  for (const char* text :
       {"Find all offers for the Aurel AH-500.", "What is the cheapest offer for the Aurel AH-500?",
        "Find the Aurel AH-500. Thanks in advance for your help!",
        "Find the Aurel AH-500. I'd really appreciate it. Have a nice day!"}) {
    CAPTURE(std::string(text));
    const TurnResult result = ask(text);
    CHECK(ids_of(result) == Json{"south:1", "north:1"});
    CHECK_FALSE(contains(result.answer.text, "left out"));
  }
  CHECK(ids_of(ask("Find the cheapest offer for the Pellin Steel")) == Json{"north:5"});
  CHECK(ask("Find the Korvo K2 Mechanical Keyboard").answer.text.starts_with("Korvo K2"));
  CHECK(contains(ask("What can you do?").answer.text, "compare prices"));
}

TEST_CASE_FIXTURE(Offline, "no word is dropped in silence") {
  CHECK(contains(ask("Find the Korvo K2. It has to arrive before Easter.").answer.text, "Easter"));
  CHECK(contains(ask("find a bottle larger than 20 oz").answer.text,
                 "left out: \"larger than 20 oz"));
  CHECK(contains(ask("best rated headphones").answer.text, "left out: \"best rated"));
  CHECK(contains(ask("find a dishwasher safe water bottle").answer.text, "dishwasher"));
}

TEST_CASE_FIXTURE(Offline, "a follow-up by brand or shop keeps the search and its budget") {
  CHECK(ids_of(ask("find a water bottle under $30")).size() == 2);
  CHECK(ids_of(ask("any from Pellin?")) == Json{"north:5"});
  ask("find headphones under $170");
  CHECK(ids_of(ask("what about at south?")) == Json{"south:1"});
}

TEST_CASE("the words of a conversation are no part of what is sought") {
  for (const char* text :
       {"Good morning, I was wondering if you have any kettles", "do u have kettles",
        "got any kettles?", "I want to know if you sell kettles", "need kettles asap",
        "lookin for kettles", "I meant kettles", "I don't want a printer, I want kettles"}) {
    CAPTURE(std::string(text));
    CHECK(parsed(text) == "(kettles)");
  }
  CHECK(parsed("does south have the Korvo K2") == "Korvo K2/; @south");
  CHECK(parsed("tell me about the Korvo K2") == "Korvo K2/");
  CHECK(parsed("Korvo K2 price") == "Korvo K2/");
  CHECK(parsed("what does the Korvo K2 cost?") == "Korvo K2/");
  CHECK(parsed("show me mice from north only") == "(mice); @north");
  CHECK(parsed("keyboard 50 dollars max") == "(keyboard); <=50; USD");
  CHECK(parsed("find a laptop with a built-in webcam") == "(laptop, built-in webcam)");
  CHECK_FALSE(parsed("find how to tame your kite").empty());
  for (const char* text : {"where is my order", "can i return my order?", "my printer broke"}) {
    CAPTURE(std::string(text));
    CHECK(parsed(text).empty());
  }
}

TEST_CASE_FIXTURE(Offline, "a question about usual prices gets an insight into each kind") {
  for (const char* text :
       {"what do headphones usually cost?", "how much do headphones cost on average",
        "how much do headphones typically go for?",
        "what should I expect to pay for headphones?"}) {
    CAPTURE(std::string(text));
    CHECK(
        ask(text).answer.text.starts_with("Items of the kind \"headphones\" in the catalogue: 3."));
  }
  const std::string both = ask("typical price of headphones and keyboards").answer.text;
  CHECK(contains(both, "\"headphones\""));
  CHECK(contains(both, "\"keyboards\""));
}

TEST_CASE_FIXTURE(Offline, "a follow-up may ask whether the last product is a good deal") {
  ask("find the Korvo K2");
  CHECK(contains(ask("is it a good deal?").answer.text, "Items of the kind"));
}

TEST_CASE("a follow-up may refuse a maker, change a size or just name a shop") {
  const ScratchFolder folder;
  Runtime runtime(shop::application({{folder.write("shops.csv",
                                                   "id,platform,title,price\n"
                                                   "1,alto,Sony 24 inch Monitor,100\n"
                                                   "2,alto,Korvo 24 inch Monitor,110\n"
                                                   "3,brio,Korvo 32 inch Monitor,200\n")}}),
                  {shop::rules_provider()});
  const auto after = [&](const char* first, const char* second) {
    const std::string session = shop::squeeze(std::string(first) + second);
    runtime.run({first, session});
    return ids_of(runtime.run({second, session}));
  };
  CHECK(after("sony monitor", "not sony") == Json{"alto:2", "brio:3"});
  CHECK(after("sony monitor", "any from Korvo?") == Json{"alto:2", "brio:3"});
  CHECK(after("monitor", "how about Korvo?") == Json{"alto:2", "brio:3"});
  CHECK(after("monitor", "how about Mellin?").empty());
  CHECK(after("monitor", "anything but Korvo") == Json{"alto:1"});
  CHECK(after("24 inch monitor", "32 inch") == Json{"brio:3"});
  CHECK(after("monitor", "and brio?") == Json{"brio:3"});
  CHECK(after("monitor", "brio only") == Json{"brio:3"});
  runtime.run({"monitor", "unsold"});
  CHECK(contains(runtime.run({"only Mellin", "unsold"}).answer.text, "found: monitor by Mellin"));
  CHECK(ids_of(runtime.run({"any monitor except sony"})) == Json{"alto:2", "brio:3"});
  CHECK(ids_of(runtime.run({"a monitor, but not from Sony or Korvo"})).empty());
}

TEST_CASE("a double denial, a question and what is taken back are no stance") {
  for (const char* text :
       {"I can't live without bluetooth", "Do I like leather?", "If I liked leather I would say so",
        "I like Sony. Actually no I don't"}) {
    CAPTURE(std::string(text));
    const shop::Remarks remarks = shop::read_stances(text, *shop::load_lexicon());
    CHECK(remarks.stances.empty());
    CHECK_FALSE(remarks.unread.empty());
  }
  const std::string both =
      shop::read_stances("I hate leather. I love Sony. Just kidding.", *shop::load_lexicon())
          .unread;
  CHECK(contains(both, "leather"));
  CHECK(contains(both, "Sony"));
}

TEST_CASE("the catalogue says where a name ends") {
  const std::vector<std::string> titles{"Tarnby Salt and Pepper Mill for Two", "Tarnby Herb Mill",
                                        "Norvik Kit (2 x 16GB) under Glass, in Black"};
  std::string file = "id|title|price\n";
  for (std::size_t at = 0; at < titles.size(); ++at)
    file += fmt::format("{}|{}|5\n", at, titles[at]);
  const ScratchFolder folder;
  Runtime runtime(shop::application({{folder.write("shop.csv", file)}}), {shop::rules_provider()});
  for (std::size_t at = 0; at < titles.size(); ++at) {
    CHECK(ids_of(runtime.run({"Find all offers for the " + titles[at] + '.'})) ==
          Json{fmt::format("shop:{}", at)});
  }
}

TEST_CASE_FIXTURE(Offline, "a very long request is declined, and not read") {
  for (const char* piece : {"1.", "red steel ", "no wool, "}) {
    std::string text = "find ";
    while (text.size() < 30'000) text += piece;
    CHECK(contains(runtime.run({text}).answer.text, "too long"));
  }
}

TEST_CASE_FIXTURE(Offline, "a wish that is said many times is planned once") {
  std::string text = "find a ";
  while (text.size() < 1400) text += "steel ";
  CHECK(ids_of(ask(text + "water bottle")) == Json{"north:5"});
}

TEST_CASE("a long description keeps its wishes, after the product that it names") {
  const auto sought = [](const char* text) {
    const auto all = request_in(text).sought;
    REQUIRE(all.size() == 1);
    return all[0].phrase + '|' + all[0].category + '|' + all[0].target_name;
  };
  CHECK(sought("i need a pack of three brass shoe racks that are easy to clean") ==
        "pack of three brass shoe racks, easy clean||");
  CHECK(sought("im interested in a wool scarf for the winter. also choose the green one") ==
        "wool scarf for winter, green|scarf|");
  CHECK(sought("i would like a 20 x 30 inch door mat with a rubber back in the color style-7") ==
        "20 x 30 inch door mat, rubber back style-7||");
  CHECK(sought("do you think you can find me a fast charger for Nimbo 12") ==
        "fast charger for Nimbo 12|charger|");
  CHECK(sought("is the Nimbo A54 a good deal") == "Nimbo A54||Nimbo A54");
  CHECK(request_in("比较 星河14 和 Nimbo 15").sought.size() == 2);
  CHECK(request_in("Nimbo NS-10 寄到美国").destination == "US");
  CHECK(request_in("find 4.5 star headphones in stock").min_rating == 4.5);
}

TEST_CASE_FIXTURE(Offline, "a point before three digits groups thousands in a budget") {
  CHECK(parsed("laptop under 1.000 euros") == "(laptop); <=1000; EUR");
  CHECK(parsed("laptop between 1.200 and 2.500 euros") == "(laptop); >=1200; <=2500; EUR");
  CHECK(parsed("laptop under 1.000,50 euros") == "(laptop); <=1000.5; EUR");
  CHECK(parsed("laptop under $1,000") == "(laptop); <=1000");
  CHECK(parsed("cable under 1.50 euros") == "(cable); <=1.5; EUR");
  CHECK(parsed("cable under 1.500 KWD") == "(cable); <=1.5; KWD");
  CHECK(ids_of(ask("find a keyboard under 1.000 dollars")) == Json{"north:4"});
}

TEST_CASE_FIXTURE(Offline, "a destination that is no country is named, not dropped") {
  CHECK(ids_of(ask("find the Korvo K2 shipped to Germany")) == Json{"north:4"});
  for (const char* said : {"find the Korvo K2 shipped to Atlantis",
                           "find the Korvo K2 with shipping to Atlantis under $90",
                           "how much is shipping for the first one to Atlantis?"}) {
    CAPTURE(said);
    CHECK(ask(said).answer.text.starts_with("I know no country called \"Atlantis\""));
  }
  CHECK(contains(ask("Korvo K2 寄到火星多少钱").answer.text, "“火星”"));
  CHECK(ids_of(ask("I want to find the Korvo K2 with shipping")) == Json{"north:4"});
  CHECK_FALSE(contains(ask("find the Korvo K2 shipped to me").answer.text, "no country"));
}

}  // namespace tine::test
