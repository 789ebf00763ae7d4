#include <doctest/doctest.h>

#include "memory/forgetting.hpp"
#include "protocols/tags.hpp"
#include "protocols/tokens.hpp"
#include "tests/memory/desk.hpp"

namespace tine::test {
namespace {

/// Answers layer tasks with one theme of all notes and the highest score, until none is left.
void work_off(const Desk& desk, std::int64_t session, const std::string& theme) {
  for (Json task; !(task = desk.task(session)).is_null();) {
    Json ids = Json::array();
    for (const Json& note : task["input"]["notes"]) ids.push_back(note["id"]);
    const Json scored{
        {"dimension", "thrift"}, {"score", 100}, {"reason", "haggles"}, {"notes", ids}};
    desk.answer(session, {{"themes", Json::array({{{"text", theme}, {"notes", ids}}})},
                          {"scores", Json::array({scored})}});
  }
}

}  // namespace

TEST_CASE_FIXTURE(Desk, "a topic is one line of at most 50 characters, or none") {
  add_topic("");
  std::string long_topic = "第一行\n";
  for (int i = 0; i < 60; ++i) long_topic += "杯";
  add_topic(long_topic);
  const Json topics = stored()["topics"];
  REQUIRE(topics.size() == 1);
  CHECK(topics[0]["text"].get<std::string>().size() == (49 * 3) + 1);
}

TEST_CASE_FIXTURE(Desk, "twenty topics are clustered, and a theme needs two of its own") {
  for (int i = 0; i < 19; ++i) CHECK(task(add_topic("mugs")).is_null());
  const std::int64_t session = add_topic("mugs");
  const Json themes = Json::parse(R"({"themes": [
      {"text": "real", "notes": [1, 2, 2]}, {"text": "alone", "notes": [3]},
      {"text": "reused", "notes": [1, 2, 4]}, {"text": "invented", "notes": [98, 99]}]})");
  CHECK(answer(session, themes)["decided"] == Json{"real"});

  const Json scores = Json::parse(R"({"scores": [
      {"dimension": "thrift", "score": 100, "reason": "haggles", "notes": [1]},
      {"dimension": "thrift", "score": 100, "reason": "twice", "notes": [2]},
      {"dimension": "loyalty", "score": 0, "reason": "a hunch", "notes": []},
      {"dimension": "height", "score": 9, "reason": "tall", "notes": [1]}]})");
  answer(session, scores);
  Json profile = stored()["profile"];
  CHECK(profile.size() == 1);
  CHECK(profile["thrift"]["score"] == 60);
  CHECK(profile["thrift"]["reason"] == "haggles");
  CHECK(task(session).is_null());
}

TEST_CASE(
    "themes make broader themes, a recurring one becomes important, and forgetting reaches all") {
  Desk desk({.layer_batch = 3});
  for (int i = 0; i < 9; ++i) {
    work_off(desk, desk.add_topic(i == 0 ? "avoids plastic" : "mugs"), "kitchen things");
  }
  Json all = desk.stored();
  CHECK(all["themes"].size() == 3);
  CHECK(all["broad_themes"].size() == 1);
  CHECK(all["important"].size() == 1);
  CHECK(all["profile"]["thrift"]["score"] == 80);

  desk.keeper.write("ann", memory::forget, "ann", "plastic");
  all = desk.stored();
  CHECK(all["topics"].size() == 8);
  CHECK(all["themes"].size() == 2);
  CHECK(all["broad_themes"].empty());
  CHECK(all["important"].empty());
}

TEST_CASE(
    "recall takes a few of each layer, and under a tight budget the raw messages shrink first") {
  const auto recalled = [](int tokens) {
    Desk desk({.recall_tokens = tokens, .layer_batch = 2});
    desk.teach("dislike:material:plastic", "I hate plastic");
    for (int i = 0; i < 72; ++i) {
      work_off(desk, desk.add_topic("mugs"), "theme " + std::to_string(i / 6));
    }
    desk.say("a secret", "bob");
    return desk.keeper.read(memory::recall, "ann", 0).message;
  };
  const std::string roomy = recalled(3800);
  Json json = *read_tag(roomy, "memory");
  CHECK(json["entries"][0]["date"] == "2027-01-15");
  CHECK(Json{json["important"].size(), json["broad_themes"].size(), json["themes"].size(),
             json["topics"].size()} == Json{10, 2, 5, 10});
  CHECK(json["messages"][0] == "2027-01-15T08:00:00Z hello");
  CHECK_FALSE(contains(roomy, "secret"));

  const std::string tight = recalled(270);
  CHECK(guess_tokens(tight) <= 270);
  Json shrunk = *read_tag(tight, "memory");
  CHECK(shrunk["messages"].size() < json["messages"].size());
  CHECK(shrunk["topics"] == json["topics"]);
}

}  // namespace tine::test
