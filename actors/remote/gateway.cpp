#include "actors/remote/gateway.hpp"

#include <fmt/format.h>

#include "actors/remote/identity.hpp"
#include "protocols/json.hpp"
#include "protocols/limits.hpp"
#include "protocols/text.hpp"

namespace tine::remote {
namespace {

/// They need the trace, the user, or a count over all of the runtime's turns.
ToolNames tools_that_stay(const Application& application) {
  ToolNames names;
  for (const Tool& tool : application.tools) {
    if (tool.name == fetch_tool || tool.needs_approval || tool.limits.concurrency > 0 ||
        tool.limits.calls_per_minute > 0) {
      names.insert(tool.name);
    }
  }
  return names;
}

}  // namespace

Gateway::Gateway(const ClusterOptions& options, const Loops& loops)
    : loops_(loops),
      silence_s_(options.silence_s),
      listener_(options, std::bind_front(&Gateway::welcome, this)) {}

Peer Gateway::welcome(const std::string& hello, const std::shared_ptr<Line>& line) {
  const live::Services& services = loops_.front()->services();
  const Json worker = Json::parse(hello);
  const std::string name = one_line(text_member(worker, "name"));
  if (const auto why = difference(
          identity_of(services.application, services.rulebook.blueprint(), silence_s_), worker)) {
    // It keeps trying.
    if (std::exchange(last_refusal_, *why) != *why)
      tell(LogLevel::warning, fmt::format("refused the worker {}: {}", name, *why));
    throw Exception(ErrorCode::bad_setting, *why);
  }
  const std::uint32_t threads = worker.at("threads");
  require_between("threads", threads, 1, 256);
  WorkerLoop worker_loop{.lacks = tools_that_stay(services.application),
                         .capacity = worker.at("executors")};
  require_between("executors", static_cast<double>(worker_loop.capacity), 1, 1e9);
  worker_loop.lacks.merge(worker.at("lacks").get<ToolNames>());

  const std::uint64_t number = ++joins_;
  for (std::uint32_t lane = 0; lane < loops_.size() * threads; ++lane) {
    live::LoopThread& thread = *loops_[lane / threads];
    worker_loop.channel = std::make_shared<Channel>(thread.loop(), line, lane);
    thread.loop().post([&thread, number, lane, worker_loop] {
      thread.worker_pool().add({number, lane}, worker_loop);
    });
  }
  ++workers_;
  tell(LogLevel::info, fmt::format("the worker {} has joined", name));
  const auto on_batch = [this, number, threads](Batch batch) {
    live::LoopThread& thread = *loops_[batch.lane / threads % loops_.size()];
    thread.loop().post([&thread, number, batch = std::move(batch)] {
      thread.worker_pool().receive({number, batch.lane}, batch.notes);
    });
  };
  const auto on_gone = [this, number, name] {
    for (const auto& thread : loops_)
      thread->loop().post(
          [&worker_pool = thread->worker_pool(), number] { worker_pool.remove_worker(number); });
    --workers_;
    tell(LogLevel::info, fmt::format("the worker {} has gone", name));
  };
  return {on_batch, on_gone};
}

void Gateway::tell(LogLevel level, const std::string& line) const {
  if (const Log& log = loops_.front()->services().log) log(level, line);
}

}  // namespace tine::remote
