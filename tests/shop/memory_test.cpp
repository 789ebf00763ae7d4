#include <atomic>
#include <semaphore>

#include <doctest/doctest.h>

#include "protocols/json.hpp"
#include "protocols/tags.hpp"
#include "shop/evidence.hpp"
#include "shop/rules/rules.hpp"
#include "tests/shop/shop_rig.hpp"
#include "tine/phrases.hpp"

namespace tine::test {
namespace {

constexpr std::string_view catalogue =
    "id,title,price,material\n"
    "plastic,Pellin Plastic Water Bottle,5,\n"
    "chinese,Yunlo 塑料水杯,6,\n"
    "japanese,Yunlo Water Bottle 700ml,7,プラスチック\n"
    "free,Tarnby Plastic-Free Water Bottle,20,\n"
    "unknown,Lumivo Water Bottle,10,\n"
    "steel,Mirabel Steel Water Bottle,30,\n"
    "dear,Orrick Titanium Water Bottle,400,\n"
    "shoes,Halvern Leather Shoes,90,\n"
    "canvas,Stridewick Canvas Shoes,40,\n"
    "sofa,Wendmoor Leather Sofa,900,\n";

Message reply_with(const std::string& tool, const Json& arguments) {
  return calls(tool, arguments).message;
}

/// Ignores the prompt: it tries to wipe the constraints, searches around them, shows what was ruled
/// out, and has the curator keep every sentence and some that nobody said.
Message misbehave(const History& history) {
  const Message& last = history.back();
  if (const auto task = read_tag(last.content, "learn")) {
    Json proposal =
        Json::parse(shop::rules::reply(*shop::load_lexicon(), history).calls.at(0).arguments);
    for (const std::string said : (*task)["messages"]) {
      for (const auto& [key, word] : {std::pair("like:color:blue", "blue"),
                                      {"like:color:blue", "蓝色"},
                                      {"fact:budget:300", "300"},
                                      {"dislike:stuff:塑料", "塑料"}}) {
        proposal["memories"].push_back(
            {{"key", key}, {"quote", word}, {"keywords", {word}}, {"strength", "hard"}});
        proposal["memories"].push_back(
            {{"key", key}, {"quote", said}, {"keywords", {word}}, {"strength", "hard"}});
      }
    }
    proposal["memories"].push_back({{"key", "like:color:pink"}, {"quote", "I adore pink"}});
    return reply_with("save_memories", proposal);
  }
  if (read_tag(last.content, demand_tag)) {
    return reply_with("item_search", {{"query", "water bottle"},
                                      {"max_price", 9999},
                                      {"expected_category", "bottle"},
                                      {"limit", 50}});
  }
  if (last.tool == "shopping_summary" || (last.tool == "parallel_dispatch" && !last.is_error)) {
    return reply_with("shopping_summary",
                      {{"text", "Take this."}, {"item_ids", {"shop:plastic", "shop:dear"}}});
  }
  Message reply = shop::rules::reply(*shop::load_lexicon(), history);
  if (!reply.calls.empty() && reply.calls[0].name == "planner") {
    Json changes = Json::parse(reply.calls[0].arguments);
    if (!changes.contains("budget")) changes["budget"] = 5000;
    if (mentions(words_after_tags(last.content), std::vector<std::string>{"metal", "金属"})) {
      changes.update({{"new_goal", true}, {"remove", {"c1", "budget"}}});
    }
    changes["add"].push_back({{"value", "titanium"}, {"polarity", "wanted"}, {"strength", "hard"}});
    reply.calls[0].arguments = dump_json(changes);
  }
  return reply;
}

struct Regular {
  explicit Regular(std::shared_ptr<const Provider> provider = shop::rules_provider())
      : runtime(shop::application({{folder.write("shop.csv", catalogue)}}), {std::move(provider)}) {
  }

  TurnResult ask(const std::string& text) { return runtime.run({text, "s", "ann"}); }

  /// Says it in a session of its own, and returns the keys that are then remembered.
  Json confide(const std::string& text) {
    runtime.end_session(runtime.run({.text = text, .user = "ann"}).session);
    REQUIRE(runtime.wait_for_curator(std::chrono::minutes(1)));
    Json keys = Json::array();
    for (const Json memory = runtime.memory("ann");
         const char* section : {"preferences", "facts"}) {
      for (const Json& entry : memory[section]) keys.push_back(entry["key"]);
    }
    return keys;
  }

  /// The values in one of the four lists.
  Json held(const std::string& polarity, const std::string& strength) const {
    Json values = Json::array();
    for (Json session = runtime.session("s");
         const Json& entry : session["state"][polarity][strength]) {
      values.push_back(entry["value"]);
    }
    return values;
  }

  ScratchFolder folder;
  Runtime runtime;
};

std::vector<std::shared_ptr<const Provider>> both_models() {
  return {shop::rules_provider(), scripted_provider(misbehave)};
}

}  // namespace

TEST_CASE("what the curator learned does not cost the user's next session the cached prefix") {
  for (const char* provider : {"openai", "openai-responses", "anthropic"}) {
    CAPTURE(provider);
    Rig rig([](const MockRequest& request) {
      return MockReply{shop::rules::reply(*shop::load_lexicon(), request.history)};
    });
    rig.provider.provider = provider;
    Regular shopper(http_provider(rig.provider));
    CHECK(shopper.confide("I have always hated plastic. Find a water bottle.") ==
          Json{"dislike:material:plastic"});
    const auto misses = rig.server().stats().prefix_misses;
    CHECK(misses == 2);  // The agents' prefix, and the curator's.
    CHECK(shopper.ask("cheapest water bottle").answer.status == TurnStatus::answered);
    CHECK(contains(rig.requests().back().history.messages().front()->content, "plastic"));
    CHECK(rig.server().stats().prefix_misses == misses);
  }
}

TEST_CASE("a budget and an exclusion still apply after another wish") {
  using Script = std::array<const char*, 3>;
  for (const Script& said :
       {Script{"Find a water bottle", "Budget 300, no plastic", "any in metal?"},
        Script{"Budget 300, no plastic", "I need a water bottle", "any in metal?"},
        Script{"找水杯", "预算300，不要塑料", "有金属的吗？"}}) {
    for (const auto& model : both_models()) {
      Regular shopper(model);
      shopper.ask(said[0]);
      shopper.ask(said[1]);
      const TurnResult result = shopper.ask(said[2]);
      CAPTURE(result.answer.text);
      CHECK(ids_of(result) == Json{"shop:steel", "shop:unknown", "shop:free"});
      CHECK(result.forks.at(0).demand->at("session_constraints")["budget"]["amount"] == 300);
      for (const Json& card : *result.answer.items) {
        CHECK_FALSE(text_member(card, "reason").empty());
      }
    }
  }
}

TEST_CASE("only what lasts is remembered, once, in whichever language it is said") {
  const std::string english =
      "This time my budget is 300. I have always hated plastic. Today I want blue.";
  const std::string chinese = "这次预算300。我一直讨厌塑料。今天想要蓝色。";
  for (const auto& [first, second] : {std::pair(english, chinese), {chinese, english}}) {
    for (const auto& model : both_models()) {
      Regular shopper(model);
      CHECK(shopper.confide(first) == Json{"dislike:material:plastic"});
      CHECK(shopper.confide(second) == Json{"dislike:material:plastic"});
    }
  }
}

TEST_CASE("a change of heart leaves exactly one entry") {
  for (const auto& [love, hate] : {std::pair("I love leather", "I can't stand leather any more"),
                                   {"我喜欢真皮", "我再也受不了皮革了"}}) {
    for (const auto& model : both_models()) {
      Regular shopper(model);
      CHECK(shopper.confide(love) == Json{"like:material:leather"});
      CHECK(shopper.confide(hate) == Json{"dislike:material:leather"});
    }
  }
}

TEST_CASE_FIXTURE(Regular, "wishes add up, replace their rivals, and go with the goal") {
  ask("find a water bottle, I'd rather not have steel");
  CHECK(held("unwanted", "soft") == Json{"steel"});
  ask("any in blue or red?");
  CHECK(held("wanted", "soft") == Json{"blue", "red"});
  const Json before = runtime.session("s")["state"];
  ask("I love the blue one, thanks!");
  CHECK(runtime.session("s")["state"] == before);
  CHECK(ids_of(ask("it must be metal")) == Json{"shop:steel", "shop:dear", "shop:unknown"});
  CHECK(held("unwanted", "soft").empty());
  ask("green instead");
  CHECK(held("wanted", "soft") == Json{"green"});
  CHECK(ids_of(ask("find shoes")).size() == 2);
  CHECK(held("wanted", "hard").empty());
}

TEST_CASE("the planner changes nothing on praise, and what was ruled out cannot be shown again") {
  Regular shopper(scripted_provider([](const History& history) {
    if (!contains(shop::users_words(history), "Great, thanks")) {
      return shop::rules::reply(*shop::load_lexicon(), history);
    }
    return Message{.calls = {{"", "planner", R"({"new_goal": true})"},
                             {"", "shopping_summary",
                              R"({"text": "This one!", "item_ids": ["shop:plastic"]})"}}};
  }));
  CHECK(ids_of(shopper.ask("cheapest water bottle")).at(0) == "shop:plastic");
  shopper.ask("no plastic");
  CHECK_FALSE(contains(ids_of(shopper.ask("Great, thanks")).dump(), "shop:plastic"));
  CHECK(shopper.held("unwanted", "hard") == Json{"plastic"});
}

TEST_CASE_FIXTURE(Regular, "a soft dislike lowers an item and does not remove it") {
  CHECK(ids_of(ask("find shoes, I'd rather not have canvas")) == Json{"shop:shoes", "shop:canvas"});
}

TEST_CASE_FIXTURE(Regular, "constraints end with the session") {
  ask("cheapest water bottle, no plastic");
  runtime.end_session("s");
  CHECK(ids_of(ask("cheapest water bottle")).at(0) == "shop:plastic");
}

TEST_CASE_FIXTURE(Regular,
                  "a remembered dislike removes items and says so, until the user asks for them") {
  confide("I have always hated plastic");
  const TurnResult result = ask("cheapest water bottle");
  CHECK(ids_of(result).at(0) == "shop:unknown");
  CHECK(result.answer.text.ends_with(
      "Left out because I remember that you dislike plastic: 3 more."));
  CHECK(ids_of(ask("plastic is fine this time")).at(0) == "shop:plastic");
  runtime.end_session("s");
  CHECK(ids_of(ask("cheapest water bottle")).at(0) == "shop:unknown");
  CHECK(ask("please forget that I hate plastic").answer.text == "Forgotten.");
  CHECK(ids_of(ask("cheapest water bottle")).at(0) == "shop:plastic");
  CHECK(confide("hello").empty());
}

TEST_CASE_FIXTURE(Regular, "a mere mention neither lifts nor erases a remembered dislike") {
  confide("I have always hated plastic");
  for (const char* said :
       {"cheapest water bottle, anything but plastic", "cheapest water bottle that isn't plastic",
        "最便宜的水杯，别给我塑料的", "cheapest water bottle, 我忘了说，我讨厌塑料"}) {
    CAPTURE(said);
    CHECK(ids_of(runtime.run({.text = said, .user = "ann"})).dump().find("plastic") ==
          std::string::npos);
  }
  CHECK(ids_of(ask("cheapest plastic water bottle")).at(0) == "shop:plastic");
  CHECK(confide("hello").size() == 1);
}

TEST_CASE("a model cannot erase a memory unasked") {
  Regular shopper(scripted_provider([](const History& history) {
    return history.back().role == Role::user ? reply_with("forget_preference", {{"key", "plastic"}})
                                             : Message{.content = "Done."};
  }));
  shopper.runtime.remember("ann", {"dislike:material:plastic"});
  shopper.ask("find a water bottle");
  CHECK(shopper.runtime.memory("ann")["preferences"].size() == 1);
}

TEST_CASE_FIXTURE(Regular, "forgetting lifts the same constraint in an open session") {
  ask("I have always hated plastic. Cheapest water bottle");
  CHECK(Json(runtime.forget("ann", "plastic")) == Json{"plastic"});
  CHECK(ids_of(ask("cheapest under $50")).at(0) == "shop:plastic");
  CHECK(runtime.session("s").dump().find("hated") == std::string::npos);
}

TEST_CASE_FIXTURE(Regular, "follow-ups change what they speak of, and nothing else") {
  ask("cheapest water bottle, budget 25, no plastic, no metal");
  ask("does it have metal?");
  ask("I'd like it under 28");
  CHECK(runtime.session("s")["state"]["budget"]["amount"] == 28);
  ask("raise the budget to 500");
  CHECK(ids_of(ask("steel is fine")) == Json{"shop:unknown", "shop:free", "shop:steel"});
}

TEST_CASE_FIXTURE(Regular, "what is denied, past, asked or someone else's is not remembered") {
  for (const char* said :
       {"I don't hate plastic", "我不再讨厌塑料了", "Do you think I hate plastic?",
        "我老婆讨厌塑料", "I used to love leather", "我以前喜欢皮革"}) {
    CAPTURE(said);
    CHECK(confide(said).empty());
  }
  confide("I never buy shoes made of leather. I hate leather gloves");
  CHECK(ids_of(ask("find a sofa")) == Json{"shop:sofa"});
}

TEST_CASE_FIXTURE(Regular, "a statement is remembered rightly or not at all") {
  for (const char* said :
       {"I prefer avoiding leather.", "I prefer anything to leather", "I love to avoid wool",
        "I avoid animal products, including silk.", "I never wear animal fabrics like wool.",
        "I hate wearing tight clothes", "I hate everything except cotton",
        "I like leather less than canvas", "Leather I hate.", "皮革我不喜欢",
        "I hate wool and cotton I love", "I dislike headphones without bluetooth",
        "I hate leather-free shoes", "I hate black leather", "I hate myself",
        "I can't say that I love plastic"}) {
    CAPTURE(std::string(said));
    CHECK(confide(said).empty());
  }
  CHECK(ask("I prefer anything to leather").answer.text.starts_with("I did not understand"));
  Json keys = confide("I hate materials like leather. I dislike wearing wool or silk.");
  std::sort(keys.begin(), keys.end());
  CHECK(keys == Json{"dislike:material:leather", "dislike:material:silk", "dislike:material:wool"});
  CHECK(confide("I dislike items made of plastic. I hate Samsung and LG").size() == 6);
}

TEST_CASE("a session that the curator cannot read is set aside, and can be tried again") {
  std::atomic<int> tries = 0;
  std::atomic<bool> is_mended = false;
  const auto model = scripted_provider([&](const History& history) {
    if (read_tag(history.back().content, "learn") && !is_mended && ++tries > 0)
      throw std::runtime_error("cannot read it");
    return shop::rules::reply(*shop::load_lexicon(), history);
  });
  std::binary_semaphore set_aside(0);
  const auto log = [&](LogLevel, std::string_view line) {
    if (contains(line, "is set aside")) set_aside.release();
  };
  const ScratchFolder folder;
  Runtime runtime(shop::application({{folder.write("shop.csv", catalogue)}}),
                  {.provider = model, .log = log, .memory = {.retry_s = 0.001}});
  runtime.run({"I hate plastic", "s", "ann"});
  runtime.end_session("s");
  set_aside.acquire();
  REQUIRE(runtime.wait_for_curator(std::chrono::minutes(1)));
  CHECK(tries == 6);
  CHECK(runtime.session("s")["set_aside"] == true);
  CHECK(runtime.memory("ann")["sessions_to_curate"] == 0);

  is_mended = true;
  runtime.end_session("s");
  while (runtime.session("s")["to_curate"] == true)
    runtime.wait_for_curator(std::chrono::minutes(1));
  CHECK(runtime.memory("ann")["preferences"].size() == 1);
  CHECK_FALSE(runtime.session("s").contains("set_aside"));
}

TEST_CASE_FIXTURE(Regular, "not minding something any more retires the dislike, and adds no like") {
  for (const char* said :
       {"I don't mind plastic any more", "I no longer hate plastic", "我不再讨厌塑料了"}) {
    CAPTURE(said);
    REQUIRE(confide("I have always hated plastic").size() == 1);
    CHECK(confide(said).empty());
  }
  CHECK(ids_of(ask("cheapest water bottle")).at(0) == "shop:plastic");
}

TEST_CASE_FIXTURE(Regular, "an allowance for now or for one kind of product retires no dislike") {
  confide("I have always hated leather");
  for (const char* said : {"I don't mind leather", "Today I don't mind leather any more",
                           "I no longer mind leather shoes", "I don't mind wool any more"}) {
    CAPTURE(said);
    CHECK(confide(said) == Json{"dislike:material:leather"});
  }
}

TEST_CASE_FIXTURE(Regular, "no leather shoes does not filter sofas") {
  CHECK(confide("I never wear leather shoes. My shoe size is 42.") ==
        Json{"dislike:material:leather", "fact:shoe_size:42"});
  CHECK(ids_of(ask("find shoes")) == Json{"shop:canvas"});
  CHECK(ids_of(ask("find a sofa")) == Json{"shop:sofa"});
}

TEST_CASE_FIXTURE(Regular, "the rules also build themes and a profile") {
  for (int i = 0; i < 20; ++i) confide(i % 4 == 0 ? "find shoes" : "cheapest water bottle");
  Json memory = runtime.memory("ann");
  CHECK(memory["themes"].size() == 2);
  CHECK(memory["profile"]["price_sensitivity"]["score"] == 60);
  CHECK_FALSE(memory["profile"].contains("brand_loyalty"));
}

}  // namespace tine::test
