#include "bench/load/run.hpp"

#include <doctest/doctest.h>

#include "actors/machines/schema.hpp"
#include "protocols/parts.hpp"
#include "protocols/tags.hpp"
#include "server/server.hpp"
#include "tests/support/rig.hpp"

namespace tine::test {
namespace {

/// Calls the tool with the user's words, and then answers.
RuntimeOptions echoing_model() {
  return {.provider = scripted_provider([](const History& history) -> Message {
            if (history.back().role == Role::tool) return {.content = "Done."};
            const Json arguments{{"word", user_words(history.back())}};
            return {.calls = {{"call", "look", arguments.dump()}}};
          })};
}

Application looking_agent() {
  const auto look = [](const Json& arguments, const ToolContext&) -> Json {
    if (arguments["word"] == "bad") throw std::runtime_error("no such word");
    return "seen";
  };
  return {.prompt = "Look.", .tools = {{.name = "look", .run = look, .read_only = true}}};
}

TEST_CASE("an agent's calls and tools are counted") {
  const Json report =
      load::run_on_agent({.concurrency = "1,3", .say = {"good", "bad", "good"}, .turns = 6},
                         looking_agent(), echoing_model());
  CHECK(report["complete_turns"] == 12);
  CHECK(report["model_calls"] == 24);
  CHECK(report["stages"][1]["tools"]["look"]["calls"] == 6);
  CHECK(report["tools"]["look"]["causes"]["tool_failed"]["count"] == 4);
}

TEST_CASE("a runtime that exists can be loaded, and has no turn left after a stop") {
  Runtime runtime(looking_agent(), echoing_model());
  CHECK(load::run_on_runtime({.concurrency = "4", .say = {"good"}, .turns = 20},
                             runtime)["model_calls"] == 40);

  const std::stop_source stop;
  Application waiting = looking_agent();
  std::vector<ToolReply> never_sent;
  waiting.tools[0].run = nullptr;
  waiting.tools[0].run_async = [&](const Json&, const ToolContext&, ToolReply reply) {
    never_sent.push_back(std::move(reply));
    if (never_sent.size() == 4) stop.request_stop();
  };
  Runtime stuck(waiting, echoing_model());
  const Json report =
      load::run_on_runtime({.concurrency = "4", .say = {"good"}}, stuck, stop.get_token());
  CHECK(report["stages"][0]["unfinished_turns"] == 4);
  CHECK(stuck.live_actors() == 0);
}

TEST_CASE("through a server, the executors of executors are counted") {
  const auto fork_twice = [](const History& history) -> Message {
    const Value& demand = fact_in(history.back(), demand_tag);
    const std::string task = demand->is_null() ? "" : demand->at("task");
    if (history.back().role == Role::tool || task.size() == 2) return {.content = "Done."};
    const Json demands = Json::array({Json{{"task", task + "a"}}, Json{{"task", task + "b"}}});
    return {.calls = {{"call", "parallel_dispatch", Json{{"demands", demands}}.dump()}}};
  };
  const ScratchFolder data;
  const server::Server server(
      {.prompt = "Fork."},
      {.provider = scripted_provider(fork_twice), .limits = {.depth = 2}, .data_dir = data.path()},
      {.port = 0});
  const load::Stage stage{.workload = {.kind = load::Workload::Kind::own,
                                       .turns = {load::TurnPlan()},
                                       .requests = {"Go."}},
                          .concurrency = 1,
                          .turns = 3,
                          .duration_s = 60};
  const load::Tally tally =
      load::run_stage(stage, {.served = {.urls = {net::Url::parse(server.url())}}}).tally;
  CHECK(tally.complete_turns == 3);
  CHECK(tally.executors == 3 * (2 + 4));
  CHECK(tally.lost_executors == 0);
}

TEST_CASE("an example meets its schema") {
  const Json schema = Json::parse(R"({"type": "object", "required": ["a", "b", "c", "d", "e", "f"],
      "$defs": {"code": {"type": "string", "minLength": 12, "maxLength": 12}},
      "properties": {"a": {"$ref": "#/$defs/code"}, "b": {"type": "integer", "exclusiveMinimum": 7},
                     "c": {"type": "array", "minItems": 2, "items": {"enum": ["x", "y"]}},
                     "d": {"anyOf": [{"type": "boolean"}, {"type": "null"}]},
                     "e": {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1},
                     "f": {"type": "string", "maxLength": 2}}})");
  for (const int variant : {1, 2, 300}) {
    Json example = load::example_of(schema, variant);
    CHECK(Schema(schema).conform(example, "it").value_or("") == "");
  }
}

}  // namespace
}  // namespace tine::test
