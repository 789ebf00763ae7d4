// A fork whose demands come from the program, and a job with an executor for each row.
// It runs offline; `job anthropic` asks a real model, with $TINE_API_KEY.

#include <iostream>

#include <tine/runtime.hpp>

#include "model.hpp"

int main(int argc, char** argv) {
  tine::Tool weather{.name = "weather", .description = "Today's weather.", .read_only = true};
  weather.parameters = {{"type", "object"}, {"properties", {{"city", {{"type", "string"}}}}}};
  weather.run = [](const tine::Json& arguments, const tine::ToolContext&) {
    return tine::Json{{"celsius", arguments.at("city") == "Oslo" ? 4 : 19}};
  };
  tine::Runtime runtime(
      {.prompt = "Report the weather in a city.", .tools = {weather}, .may_dispatch = false},
      {.provider = example_model(argc, argv, "weather", "city", {})});

  const tine::ForkRequest race{
      .demands = {"Oslo", "Rome", "Lima"}, .join = tine::Join{.first = 2}, .summarise = false};
  const tine::TurnResult result = runtime.run({.fork = race});
  for (const tine::Fork& fork : result.forks) {
    if (!fork.finding.lost) std::cout << *fork.demand << ": " << *fork.finding.result << '\n';
  }

  tine::JobOptions options{.key = "task"};
  options.on_row = [](const tine::RowResult& row) {
    std::cout << row.key << ": " << *row.finding.result << '\n';
  };
  const tine::JobReport report = runtime.map(tine::rows_of({"Bern", "Cairo", "Delhi"}), options);
  std::cout << report.found << " of " << report.rows << " rows have a result.\n";
  return report.failed == 0 ? 0 : 1;
}
