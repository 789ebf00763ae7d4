// Needs a running llama-server; docs/providers.md says how to run it. A weak model may answer
// badly, so nothing here checks that an answer is right.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "net/proxy.hpp"
#include "protocols/findings.hpp"
#include "tests/shop/shop_rig.hpp"

namespace tine::test {
namespace {

RuntimeOptions live_options(int output_tokens = 400) {
  return {.provider = http_provider({.provider = "llama.cpp",
                                     .base_url = net::environment_variable("TINE_BASE_URL"),
                                     .request = {.max_output_tokens = output_tokens,
                                                 .extra = R"({"temperature":0})",
                                                 .calls_in_text = true}}),
          .limits = {.executor_steps = 3, .turn_steps = 3}};
}

Application atlas() {
  Application application = librarian();
  application.prompt = R"(You answer questions about cities.
When the user names several cities, call parallel_dispatch once, with one demand for each city, like this:
<tool_call>[{"name": "parallel_dispatch", "arguments": {"demands": [{"task": "Rome"}, {"task": "Cairo"}]}}]</tool_call>
When the message is a <demand>, call lookup with its task as the query.
When you have a tool's result, answer in one short sentence.)";
  application.tools[0].run = [](const Json& arguments, const ToolContext&) {
    return Json{{"city", arguments["query"]}, {"weather", "mild"}};
  };
  return application;
}

void report(std::string_view name, const Usage& usage) {
  fmt::print("{}: {} calls, {} input tokens, {} cached\n", name, usage.model_calls,
             usage.input_tokens, usage.cached_tokens);
}

}  // namespace

TEST_CASE("a fork reads its shared prefix from the server's cache") {
  Runtime runtime(atlas(), live_options());
  const TurnResult result = runtime.run({"Dispatch these cities: Oslo, Lima, Hanoi."});
  report(
      fmt::format("A turn with {} forks, {}", result.forks.size(), to_string(result.answer.status)),
      result.usage);
  CHECK(result.forks.size() > 1);
  CHECK(result.usage.cached_tokens > result.usage.input_tokens / 2);
  CHECK(runtime.live_actors() == 0);
}

TEST_CASE("a prompt for each executor loses the cache") {
  const auto first_calls = [](bool is_shared) {
    Usage sum;
    for (const std::string city : {"Quito", "Accra", "Perth", "Turin"}) {
      Application application = atlas();
      application.prompt.insert(0, is_shared ? "You are an executor. "
                                             : fmt::format("You are the executor for {}. ", city));
      // Only the prompt's counts matter here.
      sum += Runtime(application, live_options(1)).run({"Look up " + city}).usage;
    }
    report(is_shared ? "Shared prefix" : "A prompt each", sum);
    return sum.cached_tokens;
  };
  const auto shared = first_calls(true);
  CHECK(shared > 2 * first_calls(false));
}

TEST_CASE("a shopping turn ends, and shows only what the shops hold") {
  const ScratchFolder folder;
  Runtime runtime(shop::application(two_shops(folder)), live_options());
  const TurnResult result = runtime.run({"Compare prices for the Aurel AH-500 and the Zenvo Z9"});
  report(fmt::format("Shopping, {} forks, {}: {}", result.forks.size(),
                     to_string(result.answer.status),
                     result.error ? result.error->message : result.answer.text),
         result.usage);
  CHECK(result.usage.output_tokens > 0);
  for (const Json& item : *result.answer.items)
    CHECK(
        contains(read_file(folder.path() / "north.csv") + read_file(folder.path() / "south.jsonl"),
                 item["title"].get<std::string>()));
  CHECK(runtime.live_actors() == 0);
}

}  // namespace tine::test
