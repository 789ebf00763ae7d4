// Keys that expire, another provider, and refusals in unknown words.

#include <atomic>

#include <doctest/doctest.h>

#include "bench/mock/long_turns.hpp"
#include "tests/support/rig.hpp"

namespace tine::test {

TEST_CASE("a refused key is renewed once for all calls, and reaches no trace") {
  Rig rig([](const MockRequest& request) {
    return request.authorization == "Bearer secret-2" ? says("ok")
                                                      : fails(401, request.authorization);
  });
  std::atomic<int> asked = 0;
  rig.provider.cache.wait_s = 0;
  rig.provider.key_source = [&] { return "secret-" + std::to_string(++asked) + "\n"; };
  const ForkRequest fork{.demands = {"a", "b", "c"}, .summarise = false};
  CHECK(rig.runtime(librarian()).run({.fork = fork}).answer.status == TurnStatus::answered);
  CHECK(asked == 2);

  CHECK(rig.runtime(librarian()).run({"Hi.", "s"}).error.value().code == ErrorCode::unauthorized);
  CHECK(asked == 4);
  CHECK_FALSE(contains(rig.trace("s"), "secret-"));
  rig.provider.key_source = []() -> std::string { throw std::runtime_error("log in first"); };
  CHECK(contains(rig.runtime(librarian()).run({"Hi."}).error.value().message, "log in first"));
}

TEST_CASE(
    "the user's headers go to the first provider alone, and its fallback has its own format, key "
    "and prices") {
  Rig down([](const MockRequest& request) {
    return fails(402, "who is " + request.authorization.substr(7));
  });
  Rig spare([](const MockRequest&) { return says("spare"); });
  down.provider.request.headers = R"({"authorization": "Bearer hidden-token"})";
  down.provider.api_key = "unused-key";
  down.provider.prices = {.input = 1e6};
  CHECK(contains(down.runtime(librarian()).run({"Hi."}).error.value().message, "who is [key]"));

  down.provider.fallback = {
      "anthropic", spare.server().base_url(), "other", "its-key", {.output = 1e6}};
  Runtime& runtime = down.runtime(librarian());
  const TurnResult result = runtime.run({"Hi.", "s"});
  CHECK(result.answer.text == "spare");
  CHECK(result.usage.cost == result.usage.output_tokens);
  CHECK(spare.requests().back().authorization == "its-key");
  runtime.run({"Again.", "s"});
  CHECK(down.requests().size() == 2);
}

TEST_CASE(
    "an overflow in unknown words makes room, and any other refusal leaves the history alone") {
  bool is_broken = false;
  int status = 400;
  SUBCASE("as a bad request") {}
  SUBCASE("as a server's error") {
    status = 500;
  }
  int briefs = 0;
  Rig rig([&](const MockRequest& request) {
    if (is_broken || request.body.size() > 12'000) return fails(status, "Eingabe zu lang");
    if (!prompts::asks_for_brief(request.history)) return says(bench::varied_text("it", 40));
    ++briefs;
    return says(R"({"goal": "Learn."})");
  });
  rig.context.window_tokens = 100'000;
  rig.provider.http.retries = 1;
  Runtime& runtime = rig.runtime(librarian());
  for (int turn = 0; turn < 20; ++turn) REQUIRE_FALSE(runtime.run({"Go on.", "s"}).error);
  CHECK(briefs > 0);

  const std::size_t messages = rig.requests().back().history.size();
  is_broken = true;
  CHECK(runtime.run({"Go on.", "s"}).error.value().code == ErrorCode::provider);
  CHECK(rig.requests().rbegin()[1].history.size() == messages + 2);
  CHECK(rig.requests().back().history.size() == 1);
}

}  // namespace tine::test
