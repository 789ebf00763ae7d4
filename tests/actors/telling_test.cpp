#include <doctest/doctest.h>

#include "protocols/json.hpp"
#include "protocols/parts.hpp"
#include "tests/support/rig.hpp"
#include "tine/replay.hpp"

namespace tine::test {
namespace {

Application strict_librarian() {
  Application application = librarian();
  application.tells_first = true;
  application.check_answer = [](const TurnView& turn) {
    if (turn.draft->text != "right") throw std::runtime_error("say right");
    return Answer{.text = turn.draft->text};
  };
  application.fallback = [](const TurnView&) { return Answer{.text = "from the data"}; };
  return application;
}

}  // namespace

TEST_CASE("a rejected answer goes back once, and only in an application that asks for that") {
  bool mends = true;
  Application application = strict_librarian();
  std::pair<std::string, int> expected{"right", 2};
  SUBCASE("it is mended") {}
  SUBCASE("the model insists") {
    mends = false;
    expected = {"from the data", 2};
  }
  SUBCASE("the application does not ask") {
    application.tells_first = false;
    expected = {"from the data", 1};
  }
  Rig rig([&](const MockRequest& request) {
    return says(mends && contains(request.history.back().content, "say right") ? "right" : "wrong");
  });
  const TurnResult result = rig.runtime(application).run({"Go."});
  CHECK(result.answer.text == expected.first);
  CHECK(result.usage.model_calls == expected.second);
  CHECK(!replay_trace(result.trace).divergence);
}

TEST_CASE("a refused plan holds back the other calls of its reply, once") {
  Application application = strict_librarian();
  application.tools.push_back({.name = "plan", .plan = [](const Json&, Json&, const ToolContext&) {
                                 return Json{{"refused", "no"}};
                               }});
  Rig rig([](const MockRequest& request) {
    if (request.history.size() > 4) return says("right");
    return calls({{.name = "plan", .arguments = "{}"},
                  {.name = "lookup", .arguments = R"({"query": "q"})"}});
  });
  CHECK(rig.runtime(application).run({"Go."}).answer.text == "right");
  const std::vector<Json> results = results_in(rig.requests().back().history);
  REQUIRE(results.size() == 4);
  CHECK(results[1].at("error").at("code") == "refused");
  CHECK_FALSE(results[3].contains("error"));
}

TEST_CASE("a hidden member reaches hooks and the trace, and no request") {
  Application application = librarian();
  application.hidden_members = {"link"};
  application.tools.push_back({.name = "shelf", .run = [](const Json&, const ToolContext&) {
                                 return Json{
                                     {"books", {{{"title", "Emma"}, {"link", "far-away"}}}}};
                               }});
  application.check_answer = [](const TurnView& turn) {
    return Answer{.text = "Here.",
                  .items = Value(data_of(*turn.history.messages().at(2))->at("books"))};
  };
  Rig rig([](const MockRequest& request) {
    return request.history.size() == 1 ? calls("shelf", Json::object()) : says("done");
  });
  rig.runtime(application).run({"Go.", "s"});
  // A new runtime has the history from the trace alone.
  const TurnResult result = rig.runtime(application).run({"Again.", "s"});
  CHECK(result.answer.items->at(0).at("link") == "far-away");
  CHECK(contains(rig.requests().back().body, "Emma"));
  for (const MockRequest& request : rig.requests()) CHECK_FALSE(contains(request.body, "far-away"));
  CHECK(!replay_trace(result.trace).divergence);
}

}  // namespace tine::test
