#include <fstream>
#include <latch>
#include <set>

#include <doctest/doctest.h>

#include "actors/live/request_guard.hpp"
#include "actors/replay/replay.hpp"
#include "bench/mock/standard_turn.hpp"
#include "llm/request.hpp"
#include "tests/support/rig.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;
using bench::CacheKind;

MockReply standard(const MockRequest& request) {
  return {bench::standard_reply(request.history, request.tools)};
}

struct Server {
  std::string provider;
  std::string model;
  CacheKind cache;
  int writes = 1;
};

std::vector<Server> servers() {
  return {{"openai", "", CacheKind::automatic},
          {"openai", "gpt-5.6", CacheKind::late_markers},
          {"openai-responses", "gpt-5.6", CacheKind::late_markers},
          {"anthropic", "", CacheKind::markers},
          {"dashscope", "", CacheKind::late_markers},
          {"deepseek", "", CacheKind::units, 2},
          {"vllm", "", CacheKind::immediate}};
}

void aim(Rig& rig, const Server& server) {
  rig.provider.provider = server.provider;
  rig.provider.model = server.model;
  rig.limits.fork_width = 100;
}

}  // namespace

TEST_CASE(
    "a cold 100-way fork, and cold turns beside it, write the prefix no more than they must") {
  for (const Server& server : servers()) {
    CAPTURE(server.provider);
    Rig rig(standard, {.delay = 2ms, .reply_time = 2ms, .cache = server.cache});
    aim(rig, server);
    rig.threads = 2;
    Runtime& runtime = rig.runtime(bench::standard_application(false));
    const std::vector<Turn> turns{runtime.start({"Fork 100 ways."}),
                                  runtime.start({"Fork 2 ways."}), runtime.start({"Fork 3 ways."})};
    for (const Turn& turn : turns) CHECK(turn.wait().answer.status == TurnStatus::answered);
    CHECK(turns[0].wait().usage.model_calls == 202);
    CHECK(rig.server().stats().prefix_misses == server.writes);
  }
}

TEST_CASE("without the wait, each of the cold requests misses") {
  std::latch arrived(3);
  const Script silent = [&](const MockRequest&) {
    arrived.count_down();
    return says("too late");
  };
  Rig rig(silent, {.delay = 1h});
  rig.provider.cache.wait_s = 0;
  Runtime& runtime = rig.runtime(librarian());
  for (const char* text : {"a", "b", "c"}) runtime.start({text});
  arrived.wait();
  CHECK(rig.server().stats().prefix_misses >= 2);  // The third may not be counted yet.
}

TEST_CASE(
    "executors that inherit get the same history, with its calls answered, and read it from the "
    "cache") {
  for (const Server& server : servers()) {
    CAPTURE(server.provider);
    Rig rig(forking({"a", "b", "c", "d", "e", "f"}, diligent_executor),
            {.delay = 2ms, .reply_time = 2ms, .cache = server.cache});
    aim(rig, server);
    Application application = librarian();
    application.fork_mode = ForkMode::inherit;
    const TurnResult result = rig.runtime(application).run({std::string(20'000, 'x')});
    CHECK(result.forks.at(5).finding.result->get<std::string>() == "read about f");
    const std::vector<MockRequest> requests = rig.requests();
    const History inherited = requests.at(1).history.without_last();
    REQUIRE(inherited.size() == 3);
    for (const MockRequest& request : requests) {
      CHECK(request.markers.size() <= 3);
      if (!task_of(request).empty() && request.history.back().role == Role::user)
        CHECK(request.history.without_last().digest() == inherited.digest());
    }
    const std::int64_t request_tokens = 5000;
    CHECK(result.usage.input_tokens - result.usage.cached_tokens < 2 * request_tokens);

    std::multiset<std::string> rebuilt;
    std::ifstream trace(result.trace);
    const auto rebuild = [&](const Blueprint& blueprint, const auto&,
                             const std::vector<Effect>& effects) {
      const llm::Wire wire = llm::Wire::of(blueprint.model, blueprint.model.model);
      for (const Effect& effect : effects) {
        if (const auto* call = std::get_if<CallModel>(&effect))
          rebuilt.insert(llm::request_prefix(wire, blueprint.prefix) +
                         llm::request_rest(wire, call->history));
      }
    };
    CHECK_FALSE(replay::run(trace, {.observe = rebuild}).divergence);
    for (const MockRequest& request : requests) CHECK(rebuilt.contains(request.body));
  }
}

TEST_CASE("a turn reports what the server counted, at the user's prices") {
  Rig rig(forking({"a", "b"}, diligent_executor));
  rig.provider.provider = "anthropic";
  rig.provider.prices = {.input = 4e6, .output = 8e6, .cached = 1e6, .cache_write = 5e6};
  const Usage usage = rig.runtime(librarian()).run({"go"}).usage;
  CHECK(usage.input_tokens == rig.server().stats().input_tokens);
  CHECK(usage.cached_tokens == rig.server().stats().cached_tokens);
  CHECK(usage.cached_tokens + usage.cache_write_tokens == usage.input_tokens);
  CHECK(usage.cost == static_cast<double>(usage.cached_tokens + (5 * usage.cache_write_tokens) +
                                          (8 * usage.output_tokens)));
}

TEST_CASE("a request that would break the cache is refused, with the first byte that differs") {
  live::PrefixGuard guard;
  CHECK_FALSE(guard.check("today is Monday"));
  CHECK_FALSE(guard.check("today is Monday"));
  CHECK(contains(guard.check("today is Friday")->message, "at byte 9"));

  History last = History().with({.content = "one"});
  CHECK_FALSE(live::check_growth(last, last.with({.content = "two"})));
  const auto error =
      live::check_growth(last, last.without_last().with({.content = "ten"}).with({}));
  CHECK(contains(error->message, "at byte"));
  CHECK(contains(error->message, "ten"));
}

}  // namespace tine::test
