// An asynchronous tool, a turn's events as they happen, and a turn that is cancelled.
//
//     streaming [PROVIDER [MODEL [BASE_URL]]]

#include <condition_variable>
#include <iostream>
#include <mutex>
#include <thread>

#include <tine/runtime.hpp>

#include "model.hpp"

namespace {

using namespace std::chrono_literals;

/// The thread stands for a client of your own, which calls back when its server has answered.
void check(const tine::Json& /*arguments*/, const tine::ToolContext& context,
           tine::ToolReply reply) {
  const auto delay = context.user == "impatient" ? 60'000ms : 50ms;
  std::thread([delay, stop = context.stop, reply = std::move(reply)] {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop, delay, [] { return false; });
    if (!stop.stop_requested()) reply.send("healthy");
  }).detach();
}

void show(const tine::Progress& event) {
  using enum tine::Progress::Kind;
  if (event.kind == fork_started) std::cout << event.agent << " starts\n";
  if (event.kind == tool_called) std::cout << event.agent << " calls " << event.text << '\n';
  if (event.kind == text) std::cout << event.text << std::flush;
}

}  // namespace

int main(int argc, char** argv) {
  const tine::Tool tool{
      .name = "check",
      .description = "Checks the health of a region.",
      .parameters = {{"type", "object"}, {"properties", {{"region", {{"type", "string"}}}}}},
      .read_only = true,
      .run_async = check,
      .limits = {.concurrency = 2, .timeout_s = 30}};
  tine::Runtime runtime(
      {.prompt = "Dispatch one executor for each region.", .tools = {tool}},
      {.provider = example_model(argc, argv, "check", "region", {"east", "west"})});
  const std::string question = "Are the regions east and west healthy?";
  if (const auto error = runtime.run({.text = question}, show).error) {
    std::cerr << error->message << '\n';
    return 1;
  }

  const tine::Turn turn = runtime.start({.text = question, .user = "impatient"});
  if (turn.future().wait_for(200ms) == std::future_status::timeout) turn.cancel();
  const tine::TurnResult second = turn.wait();
  std::cout << "\nThe second turn: " << (second.error ? to_string(second.error->code) : "answered")
            << '\n';
}
