#include "actors/live/tool_run.hpp"

#include <fmt/format.h>

#include "actors/live/application_calls.hpp"
#include "actors/live/services.hpp"
#include "llm/scheduler.hpp"
#include "protocols/limits.hpp"

namespace tine::live {
namespace {

using Clock = std::chrono::steady_clock;
using llm::Scheduler;

/// What the tool's own code may hold on to, even after the runtime has gone.
struct SharedCall {
  ~SharedCall() { leave_queue(); }

  void leave_queue() {
    if (queue) queue->leave(ticket);
  }

  RunTool effect;
  ToolContext context;
  std::shared_ptr<Scheduler> queue;
  Scheduler::Ticket ticket;
};

class ToolRun final : public Pending {
 public:
  ToolRun(const Services& services, ToolRequest request)
      : services_(services),
        call_(std::make_shared<SharedCall>(std::move(request.effect), std::move(request.context),
                                           services.gates.queue_of(request.tool))),
        request_(std::move(request)),
        inbox_(services.loop) {
    call_->context.stop = stop_.get_token();
    call_->context.deadline = request_.callers_deadline();
    queue();
  }
  ~ToolRun() override { stop_.request_stop(); }

 private:
  void queue() {
    if (!call_->queue) return start();
    call_->ticket.flow = request_.flow;
    call_->ticket.on_admitted = [this, post = inbox_.sender()] { post([this] { start(); }); };
    const Scheduler::Verdict verdict = call_->queue->enter(call_->ticket);
    if (verdict == Scheduler::Verdict::admitted) return start();
    if (verdict == Scheduler::Verdict::waiting) return set_waiting(true);
    fail(queue_full());
  }

  void start() {
    set_waiting(false);
    const Tool& tool = request_.tool;
    call_->context.deadline = request_.callers_deadline();
    if (tool.limits.timeout_s > 0) {
      const auto time = to_duration(tool.limits.timeout_s);
      call_->context.deadline = std::min(call_->context.deadline, Clock::now() + time);
      timer_ = services_.loop.after(time, [this] { time_out(); });
    }
    const auto report = [this, call = call_, post = inbox_.sender()](ToolFinished finished) {
      call->leave_queue();
      post([this, finished = std::move(finished)] { end(finished); });
    };
    if (tool.run_async) return start_async(tool, call_->effect, call_->context, report);
    auto work = [&tool, call = call_, report] { report(run(tool, call->effect, call->context)); };
    if (tool.blocking) return post(std::move(work));
    work();
  }

  void time_out() {
    const Tool& tool = request_.tool;
    fail({ErrorCode::timed_out,
          fmt::format("{} gave no result within {} s.{}", tool.name, tool.limits.timeout_s,
                      tool.read_only ? "" : " The call may or may not have taken effect.")});
  }

  void post(net::Task work) {
    net::BlockingPool& pool =
        request_.tool.forks ? services_.gates.forking_pool(request_.depth) : services_.tool_pool;
    const bool is_queued = pool.try_post([stop = stop_.get_token(), work = std::move(work)] {
      if (!stop.stop_requested()) work();
    });
    if (!is_queued) fail(queue_full());
  }

  void set_waiting(bool waits) {
    if (std::exchange(waits_, waits) != waits) request_.on_waiting(waits);
  }

  void fail(const Error& error) {
    if (call_) end(failed(call_->effect, error));
  }

  void end(ToolFinished finished) {
    if (!std::exchange(call_, nullptr)) return;
    set_waiting(false);
    timer_.reset();
    stop_.request_stop();
    request_.on_done(std::move(finished));
  }

  const Services& services_;
  std::shared_ptr<SharedCall> call_;  ///< Null once it has its result.
  ToolRequest request_;
  std::stop_source stop_;
  bool waits_ = false;
  std::unique_ptr<Pending> timer_;
  net::Inbox inbox_;
};

}  // namespace

ToolGates::ToolGates(const Application& application, const Limits& limits, Approver approve,
                     bool defers, int threads)
    : approve_(std::move(approve)),
      defers_(defers),
      threads_(threads),
      most_queued_(limits.queued_tools) {
  if (approve_) approval_pool_ = std::make_unique<net::BlockingPool>(threads, limits.queued_tools);
  constexpr int most = std::numeric_limits<int>::max();
  for (const Tool& tool : application.tools) {
    const auto [concurrency, per_minute, timeout_s] = tool.limits;
    require_between(tool.name + ".limits.concurrency", concurrency, 0, most);
    require_between(tool.name + ".limits.calls_per_minute", per_minute, 0, most);
    if (timeout_s != 0) require_seconds(tool.name + ".limits.timeout_s", timeout_s);
    if (concurrency == 0 && per_minute == 0) continue;
    queues_[tool.name] = std::make_shared<Scheduler>(
        AdmissionSettings{.concurrency = concurrency > 0 ? concurrency : most,
                          .requests_per_minute = per_minute,
                          .burst_s = 0,
                          .queued_calls = limits.queued_tools});
  }
}

std::shared_ptr<Scheduler> ToolGates::queue_of(const Tool& tool) const {
  const auto found = queues_.find(tool.name);
  return found == queues_.end() ? nullptr : found->second;
}

net::BlockingPool& ToolGates::forking_pool(int depth) const {
  const std::scoped_lock lock(mutex_);
  return forking_pools_.try_emplace(depth, threads_, most_queued_).first->second;
}

bool needs_supervision(const Tool& tool) {
  const auto [concurrency, per_minute, timeout_s] = tool.limits;
  return tool.run_async || tool.forks || concurrency != 0 || per_minute != 0 || timeout_s != 0;
}

std::unique_ptr<Pending> supervise(const Services& services, ToolRequest request) {
  return std::make_unique<ToolRun>(services, std::move(request));
}

}  // namespace tine::live
