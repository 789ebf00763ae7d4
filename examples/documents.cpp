// One executor for each document, typed results, a merge step, and a replay of the trace.
//
//     documents [PROVIDER [MODEL [BASE_URL]]]

#include <iostream>

#include <tine/replay.hpp>
#include <tine/runtime.hpp>
#include <unistd.h>

#include "model.hpp"

namespace {

tine::Application reviewer() {
  const tine::Json leases{{"harbour", "Rent is due monthly. Either side may give 90 days' notice."},
                          {"mill", "The tenant may leave with 30 days' notice."},
                          {"station", "Runs for five years, or ends with 180 days' notice."}};
  tine::Tool read{.name = "read",
                  .description = "Returns the text of a lease.",
                  .parameters = tine::Json::parse(R"({"type": "object", "required": ["name"],
                      "properties": {"name": {"type": "string"}}})"),
                  .callers = tine::Callers::executors,  // Keeps the texts out of the main context.
                  .read_only = true};
  read.run = [leases](const tine::Json& arguments, const tine::ToolContext&) {
    const std::string name = arguments.at("name");
    if (leases.contains(name)) return leases.at(name);
    throw tine::Exception(tine::ErrorCode::bad_input, "there is no lease " + name);
  };
  const auto unread = [](const tine::TurnView& turn) {
    tine::Json tasks = tine::Json::array();
    for (const tine::Fork& fork : turn.forks) {
      if (fork.finding.error) tasks.push_back(fork.demand->at("task"));
    }
    return tasks;
  };
  const auto object_with = [](const std::string& name, const tine::Json& schema) {
    return tine::Json{{"type", "object"},
                      {"required", {name}},
                      {"properties", {{name, schema}}},
                      {"additionalProperties", false}};
  };
  const tine::Json name{{"enum", {"harbour", "mill", "station"}}};
  return {
      .prompt = "You review the leases harbour, mill and station. Dispatch one executor for each.",
      .tools = {read},
      .merge_steps = {{.name = "unread", .run = unread}},
      .demand_schema = object_with("task", name),
      .output_schema = object_with("lease", name),
      .result_schema = object_with("notice_days", {{"type", "integer"}}),
      .required = tine::Required::fork,
      .first_search = tine::FirstSearch{"read", {{"name", "task"}}}};
}

tine::Message stand_in(const tine::History& history) {
  const tine::Message& last = history.back();
  if (last.role == tine::Role::user)
    return {.content =
                R"({"demands": [{"task": "harbour"}, {"task": "mill"}, {"task": "station"}]})"};
  if (last.tool != "read") return {.content = R"({"lease": "mill"})"};
  const int days = std::stoi(last.content.substr(last.content.find_first_of("123456789")));
  return {.content = tine::Json{{"notice_days", days}}.dump()};
}

}  // namespace

int main(int argc, char** argv) {
  const auto data =
      std::filesystem::temp_directory_path() / ("tine-example-" + std::to_string(getpid()));
  const auto model = argc == 1 ? tine::scripted_provider(stand_in) : named_model(argc, argv);
  const tine::TurnResult result = tine::Runtime(reviewer(), {.provider = model, .data_dir = data})
                                      .run({.text = "Which lease can we leave soonest?"});
  for (const tine::Fork& fork : result.forks)
    std::cout << fork.demand->at("task") << ": " << fork.finding.result.text() << '\n';
  std::cout << (result.error ? result.error->message : result.answer.output.text()) << '\n';

  const tine::Replay replay = tine::replay_trace(result.trace);
  std::cout << "Replayed " << replay.steps << " steps: " << replay.divergence.value_or("exact")
            << '\n';
  std::filesystem::remove_all(data);
  return result.error || replay.divergence ? 1 : 0;
}
