#include <doctest/doctest.h>

#include "actors/machines/schema.hpp"
#include "protocols/json.hpp"
#include "tests/support/rig.hpp"
#include "tine/replay.hpp"

namespace tine::test {
namespace {

void require_even(const Json& number) {
  if (number.get<int>() % 2 != 0) throw std::runtime_error("It must be even.");
}

}  // namespace

TEST_CASE("an output that the application refuses goes back with the reason") {
  int second_try = 2;
  SUBCASE("it is mended") {}
  SUBCASE("the model insists") {
    second_try = 3;
  }
  Application application = librarian();
  application.output_schema = {{"type", "integer"}};
  application.validate_output = require_even;
  Rig rig([&](const MockRequest& request) {
    const bool is_told = contains(request.history.back().content, "It must be even.");
    return calls("give_answer", {{"value", is_told ? second_try : 1}});
  });
  const TurnResult result = rig.runtime(application).run({"Go."});
  CHECK(*result.answer.output == (second_try == 2 ? Json(2) : Json()));
  CHECK((result.error.value_or(Error()).code == ErrorCode::invalid_result) == (second_try == 3));
  CHECK(!replay_trace(result.trace).divergence);
}

TEST_CASE("a call that is not valid does not run, and the others of its reply do") {
  Application application = librarian();
  application.tools.push_back(
      {.name = "halve",
       .run = [](const Json& arguments,
                 const ToolContext&) { return Json(arguments.at("n").get<int>() / 2); },
       .validate = [](const Json& arguments) { require_even(arguments.at("n")); }});
  Rig rig([](const MockRequest& request) {
    if (request.history.size() > 1) return says("done");
    return calls({{.name = "halve", .arguments = R"({"n": 3})"},
                  {.name = "halve", .arguments = R"({"n": 8})"}});
  });
  const TurnResult result = rig.runtime(application).run({"Go."});
  const std::vector<Json> results = results_in(rig.requests().back().history);
  REQUIRE(results.size() == 2);
  CHECK(results[0].at("error").at("message") == "It must be even. Correct it and call again.");
  CHECK(results[1] == 4);
  CHECK(!replay_trace(result.trace).divergence);
}

TEST_CASE("a format binds strings alone") {
  const Schema schema(Json::parse(R"({"type": ["string", "null", "array"], "format": "date"})"));
  for (Json value : {Json("2024-02-29"), Json(), Json::array({1, 2})})
    CHECK_FALSE(schema.conform(value, "day"));
  Json value = "2024-04-31";
  CHECK(schema.conform(value, "day") == "day must be a date, such as 2030-12-31.");
}

}  // namespace tine::test
