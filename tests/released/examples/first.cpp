// The first program. It runs offline; `first anthropic` asks a real model, with $TINE_API_KEY.

#include <iostream>

#include <tine/runtime.hpp>

#include "model.hpp"

int main(int argc, char** argv) {
  tine::Tool weather{.name = "weather", .description = "Today's weather in a city."};
  weather.parameters = {{"type", "object"}, {"properties", {{"city", {{"type", "string"}}}}}};
  weather.run = [](const tine::Json& arguments, const tine::ToolContext&) {
    return tine::Json{{"celsius", arguments.at("city") == "Oslo" ? 4 : 19}};
  };
  tine::Runtime runtime(
      {.prompt = "Dispatch one executor for each city.", .tools = {weather}},
      {.provider = example_model(argc, argv, "weather", "city", {"Oslo", "Rome"})});
  const tine::TurnResult result = runtime.run({.text = "Is Oslo or Rome warmer?"});
  std::cout << (result.error ? result.error->message : result.answer.text) << '\n';
  return result.error ? 1 : 0;
}
