#include <doctest/doctest.h>

#include "tests/shop/shopper.hpp"
#include "tine/yaml.hpp"

namespace tine::test {
namespace {

struct Comparer : ScriptedShopper {
  /// What the shopper reads if the model insists on that text.
  std::string shown_for(const std::string& text) {
    session = "s" + std::to_string(++sessions);
    const Reply plan{call_to("planner", {{"budget", 100}}),
                     fork_for({"Norvik KT-410", "Norvik KT-430", "Tarnby TS-2"})};
    return ask("Compare the KT-410, KT-430 and TS-2. I have $100.",
               {plan, {summary(text, {"alto:1", "brio:2", "brio:4", "alto:3", "alto:5"})}})
        .answer.text;
  }

  int sessions = 0;
};

}  // namespace

TEST_CASE_FIXTURE(Comparer, "true statements stand, and false ones do not") {
  const Json answers = yaml_to_json(read_file(TINE_ROOT "/tests/fixtures/figures.yaml"));
  for (const std::string verdict : {"stand", "fall"}) {
    REQUIRE(answers.at(verdict).size() > 100);
    for (const std::string text : answers.at(verdict)) {
      CAPTURE(text);
      CHECK(shown_for(text).starts_with(text) == (verdict == "stand"));
    }
  }
}

TEST_CASE_FIXTURE(Comparer, "code works out a formula") {
  CHECK(shown_for("The KT-410 is {{alto:1}}, or {{(brio:2-alto:1)/brio:2 %}} less than at brio. "
                  "Two and a toaster "
                  "make ${{2 * alto:1 + alto:5}}, which is {{2*alto:1+alto:5-budget}} over.")
            .starts_with("The KT-410 is $41.00, or 8% less than at brio. Two and a toaster make "
                         "$111.99, which is $11.99 over."));
}

TEST_CASE_FIXTURE(Comparer, "a formula is no way around the check") {
  for (const std::string text :
       {"The KT-410 is {{brio:4}}.", "Only {{12.34}}!", "Only {{alto:1 - 28.66}}!",
        "The KT-410 is {{alto:1 * 0.3}}.", "Only {{alto:99}}!", "Only {{alto:1 / 0}}!",
        "Only {{(alto:1}}!", "Only {{alto:1}!", "Two KT-430 leave {{budget - 2*brio:4}}.",
        "Together they cost {{alto:1 - alto:5}}.",
        "The KT-410 is {{brio:2 - alto:1}} cheaper at brio."}) {
    CAPTURE(text);
    CHECK(shown_for(text).starts_with("Norvik KT-410: $41.00 at alto"));
  }
}

TEST_CASE_FIXTURE(ScriptedShopper,
                  "a false figure goes back with its reason, and the cards outlast it") {
  const Reply fork{fork_for({"Norvik KT-410", "Norvik KT-430"})};
  const Reply wrong{summary("The KT-430 is $41.00.", {"brio:4"})};
  CHECK(ask("Which?", {fork, wrong, {summary("The KT-430 is $52.25.", {"brio:4"})}}).answer.text ==
        "The KT-430 is $52.25.");
  CHECK(contains(read, "$41.00 is the price of alto:1"));
  const TurnResult replaced = ask("Which?", {fork, wrong});
  CHECK(replaced.answer.text == "Norvik KT-430: $52.25 at brio.");
  CHECK(ids_of(replaced) == Json{"brio:4"});
}

TEST_CASE_FIXTURE(ScriptedShopper, "a shop with no offer has no price") {
  CHECK(ask("The TS-2?",
            {{fork_for({"Tarnby TS-2"})}, {summary("**Brio:**\n- Price: $29.99", {"alto:5"})}})
            .answer.text == "Tarnby TS-2: $29.99 at alto.");
}

TEST_CASE_FIXTURE(ScriptedShopper, "a total may span turns") {
  ask("The KT-410?", {{fork_for({"Norvik KT-410"})}, {summary("Here.", {"alto:1"})}});
  ask("The TS-2?", {{fork_for({"Tarnby TS-2"})}, {summary("Here.", {"alto:5"})}});
  for (const std::string text : {"Together they come to $70.99.", "That is about $71 for both."})
    CHECK(ask("And in all?", {{summary(text)}}).answer.text == text);
  CHECK_FALSE(contains(ask("And in all?", {{summary("Together they come to $60.99.")}}).answer.text,
                       "60.99"));
}

}  // namespace tine::test
