#include <doctest/doctest.h>

#include "memory/forgetting.hpp"
#include "tests/memory/desk.hpp"

namespace tine::test {

TEST_CASE_FIXTURE(Desk, "a proposal needs the user's own words, on its subject, and not for now") {
  const auto refusal = [&](const std::string& said, const std::string& key,
                           const std::string& quote, const Json& keywords = {}) {
    return answer(say(said), proposal(key, quote, {{"keywords", keywords}}))["decided"][0].value(
        "refused", "");
  };
  CHECK(refusal("Find a mug", "like:color:red", "I love red") ==
        "the user did not write that quote");
  CHECK(refusal("Find a mug", "like:color:red", "") == "the user did not write that quote");
  CHECK(refusal("Find a mug", "dislike:material:plastic", "a mug", {"mug"}) ==
        "the quote is about something else");
  CHECK(contains(refusal("我喜欢红色", "like:颜色:红色", "喜欢红色"), "english_slug"));
  for (const char* said :
       {"Today I want blue.", "Today, I want blue", "I want blue, just for today.",
        "This time keep it cheap, I want blue", "I want blue this time"}) {
    CHECK(refusal(said, "like:color:blue", "I want blue") == "it was meant for now only");
  }
  CHECK(refusal("我一直讨厌塑料，今天想要蓝色", "like:color:blue", "想要蓝色", {"蓝色"}) ==
        "it was meant for now only");
  CHECK(refusal("I want blue, but only for today's party", "like:color:blue", "I want blue") ==
        "it was meant for now only");
  CHECK(refusal("Today 300. I hate wool", "fact:budget:300", "Today 300. I hate wool", {"wool"}) ==
        "it was meant for now only");
  CHECK(refusal("find a mug", "dislike:brand:korvo", "find", {"find"}) ==
        "the quote is about something else");
  CHECK(keys().empty());
  CHECK(refusal("这次预算300，我一直讨厌塑料，今天想要蓝色", "dislike:stuff:塑料", "我一直讨厌塑料")
            .empty());
  CHECK(keys() == Json{"dislike:material:plastic"});
}

TEST_CASE_FIXTURE(Desk, "the opposite replaces an entry, unless it was said earlier") {
  const std::int64_t slow = say("I love leather");
  teach("like:material:leather", "I love leather");
  teach("dislike:material:leather", "I can't stand leather any more");
  CHECK(keys() == Json{"dislike:material:leather"});
  CHECK(answer(slow, proposal("like:material:leather", "I love leather"))["decided"][0].contains(
      "refused"));
  CHECK(keys() == Json{"dislike:material:leather"});
}

TEST_CASE_FIXTURE(Desk, "scopes add up, and an opposite takes only its own") {
  teach("dislike:material:leather", "no leather shoes", {{"scope", {"shoes"}}});
  teach("dislike:material:leather", "no leather sofas", {{"scope", {"sofa"}}});
  teach("like:material:leather", "leather sofas are lovely",
        {{"scope", {"sofa"}}, {"strength", "soft"}});
  const Json preferences = stored()["preferences"];
  REQUIRE(preferences.size() == 2);
  CHECK(preferences[0]["scope"] == Json{"shoes"});
  CHECK(preferences[1]["scope"] == Json{"sofa"});
}

TEST_CASE_FIXTURE(Desk, "only a related entry that exists can be superseded") {
  teach("like:color:red", "I love red");
  teach("fact:shoe_size:42", "I wear size 42");
  for (const char* key : {"like:color:red", "fact:shoe_size:42", "like:color:mauve", "nonsense"}) {
    CHECK(teach("like:color:blue", "I love blue", {{"supersedes", key}})["not_superseded"] == key);
  }
  CHECK(keys().size() == 2);
  teach("like:color:blue", "I now prefer blue to red", {{"supersedes", "like:color:red"}});
  teach("fact:shoe_size:43", "I wear size 43 now", {{"supersedes", "fact:shoe_size:42"}});
  CHECK(keys() == Json{"like:color:blue"});
  CHECK(keys("facts") == Json{"fact:shoe_size:43"});
}

TEST_CASE_FIXTURE(Desk, "facts that can both be true stay apart") {
  teach("fact:shoe_size:42", "I wear size 42");
  teach("fact:age:42", "I am 42");
  teach("fact:allergy:peanut", "I am allergic to peanuts");
  teach("fact:allergy:shellfish", "I am allergic to shellfish",
        {{"supersedes", "fact:allergy:peanut"}});
  CHECK(keys("facts").size() == 4);
}

TEST_CASE_FIXTURE(Desk,
                  "forgetting takes restatements and shared quotes, and a miss changes nothing") {
  for (const char* key :
       {"dislike:material:nickel", "dislike:material:wool", "fact:allergy:nickel_rash"}) {
    teach(key, "I get a rash from nickel and wool", {{"keywords", {"nickel", "wool"}}});
  }
  const Json before = stored();
  CHECK(keeper.write("ann", memory::forget, "ann", "get").empty());
  CHECK(stored() == before);
  CHECK(keeper.write("ann", memory::forget, "ann", "dislike:material:nickel").size() == 2);
  CHECK(stored()["preferences"][0]["quote"].get<std::string>().empty());
}

TEST_CASE_FIXTURE(Desk, "a task takes effect once, and each message is read once") {
  const std::int64_t session = say("I hate plastic");
  const Json first = task(session);
  const Json proposed = proposal("dislike:material:plastic", "I hate plastic");
  CHECK(thrown_by([&] {
          keeper.write("ann", memory::commit, session, first, Json("prose"));
        }).starts_with("bad_reply"));
  keeper.write("ann", memory::begin_turn, TurnRequest{"and wool", "1", "ann"}, true, std::nullopt);
  CHECK(keeper.write("ann", memory::commit, session, first, proposed).contains("decided"));
  CHECK(keeper.write("ann", memory::commit, session, first, proposed).contains("stale"));
  CHECK(task(session)["input"]["messages"] == Json{"and wool"});
}

TEST_CASE_FIXTURE(Desk, "an entry's weight halves with each half-life, until it is said again") {
  teach("like:color:red", "I love red");
  now += std::chrono::days(180);
  CHECK(stored()["preferences"][0]["weight"] == 0.25);
  teach("like:color:red", "I love red");
  CHECK(stored()["preferences"][0]["weight"] == 1);
}

TEST_CASE("a full memory gives up its lightest soft entry, and never a hard one") {
  Desk desk({.entries = 2});
  desk.teach("like:color:red", "I love red", {{"strength", "soft"}});
  desk.teach("dislike:color:blue", "I hate blue");
  desk.teach("dislike:color:pink", "I hate pink");
  CHECK(contains(desk.teach("dislike:color:grey", "I hate grey").value("refused", ""),
                 "memory.entries"));
  CHECK(desk.keys() == Json{"dislike:color:blue", "dislike:color:pink"});
}

TEST_CASE_FIXTURE(Desk, "forgetting beats a curator at work, and only new words teach it again") {
  teach("dislike:material:plastic", "I hate plastic");
  const std::int64_t session = say("Find a mug. 我讨厌塑料");
  const Json under_way = task(session);
  CHECK(Json(keeper.write("ann", memory::forget, "ann", "塑料")) ==
        Json{"dislike:material:plastic"});

  const Json proposed = proposal("dislike:material:plastic", "我讨厌塑料");
  CHECK(keeper.write("ann", memory::commit, session, under_way, proposed).contains("stale"));
  CHECK(task(session)["input"]["messages"] == Json{"Find a mug."});
  answer(session, proposed);
  CHECK(keys().empty());
  CHECK_FALSE(contains(keeper.read(memory::recall, "ann", 0).message, "plastic"));
  CHECK(teach("dislike:material:plastic", "I hate plastic")["kept"] == true);
}

TEST_CASE_FIXTURE(Desk, "an old message in other words cannot teach what was forgotten") {
  teach("dislike:brand:aurel", "I hate Aurel");
  const std::int64_t session = say("奥瑞太差了");
  keeper.write("ann", memory::forget, "ann", "dislike:brand:aurel");
  const Json verdict =
      answer(session, proposal("dislike:brand:aurel", "奥瑞太差了", {{"keywords", {"奥瑞"}}}));
  CHECK(verdict["decided"][0]["refused"] == "the user had it forgotten");
}

}  // namespace tine::test
