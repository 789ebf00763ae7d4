#include "protocols/tool_reply.hpp"

#include <atomic>
#include <future>

namespace tine {

struct ToolReply::State {
  ~State() {
    if (!answered)
      on_error({ErrorCode::tool_failed, "the tool dropped the call without an answer"});
  }

  std::function<void(Json)> on_result;
  std::function<void(Error)> on_error;
  std::atomic<bool> answered = false;
};

ToolReply::ToolReply(std::function<void(Json)> on_result, std::function<void(Error)> on_error)
    : state_(std::make_shared<State>(std::move(on_result), std::move(on_error))) {}

void ToolReply::send(Json result) const {
  if (!state_->answered.exchange(true)) state_->on_result(std::move(result));
}

void ToolReply::fail(Error error) const {
  if (!state_->answered.exchange(true)) state_->on_error(std::move(error));
}

Json run_and_wait(const Tool& tool, const Json& arguments, const ToolContext& context) {
  if (tool.run) return tool.run(arguments, context);
  // The tool may read its inputs for as long as it keeps the reply.
  struct Call {
    Json arguments;
    ToolContext context;
    std::promise<Json> result;
  };
  const auto call = std::make_shared<Call>(arguments, context);
  std::future<Json> result = call->result.get_future();
  tool.run_async(
      call->arguments, call->context,
      {[call](Json json) { call->result.set_value(std::move(json)); },
       [call](const Error& error) {
         call->result.set_exception(std::make_exception_ptr(Exception(error.code, error.message)));
       }});
  Json json = result.get();
  context.notes = call->context.notes;
  return json;
}

std::vector<Fork> ToolContext::fork(ForkRequest fork) const {
  if (!fork_async)
    throw Exception(ErrorCode::refused,
                    "only a tool that has `forks` set can fork, and only in a turn");
  using Outcome = std::pair<std::vector<Fork>, std::optional<Error>>;
  const auto promise = std::make_shared<std::promise<Outcome>>();
  std::future<Outcome> outcome = promise->get_future();
  fork_async(std::move(fork), [promise](std::vector<Fork> forks, std::optional<Error> error) {
    promise->set_value({std::move(forks), std::move(error)});
  });
  auto [forks, error] = outcome.get();
  if (error) throw Exception(error->code, error->message);
  return std::move(forks);
}

}  // namespace tine
