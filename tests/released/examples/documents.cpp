// One executor for each document, a merge step, and a replay of the trace.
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
                          {"station", "Runs for five years, and cannot be ended early."}};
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
  return {.prompt =
              "You review the leases harbour, mill and station. Dispatch one executor for "
              "each. An executor reads its lease and answers in one sentence.",
          .tools = {read},
          .merge_steps = {{.name = "unread", .run = unread}}};
}

}  // namespace

int main(int argc, char** argv) {
  const auto data =
      std::filesystem::temp_directory_path() / ("tine-example-" + std::to_string(getpid()));
  const auto model = example_model(argc, argv, "read", "name", {"harbour", "mill", "station"});
  const tine::TurnResult result = tine::Runtime(reviewer(), {.provider = model, .data_dir = data})
                                      .run({.text = "Which lease can we leave soonest?"});
  std::cout << (result.error ? result.error->message : result.answer.text) << '\n';

  const tine::Replay replay = tine::replay_trace(result.trace);
  std::cout << "Replayed " << replay.steps << " steps: " << replay.divergence.value_or("exact")
            << '\n';
  std::filesystem::remove_all(data);
  return result.error || replay.divergence ? 1 : 0;
}
