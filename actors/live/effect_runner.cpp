#include "actors/live/effect_runner.hpp"

#include "actors/live/application_calls.hpp"
#include "actors/live/call_spreader.hpp"
#include "actors/live/turn_mark.hpp"

namespace tine::live {

void EffectRunner::run(const CallModel& effect, ModelCall call) {
  call.history = effect.history;
  call.shape = effect.shape;
  call.flow = &request_;
  call.agent = &agent_;
  call.on_done = [this, id = effect.id](ModelOutcome outcome) {
    owner_.take(ModelFinished{id, std::move(outcome)});
  };
  model_call_ = services_.spreader != nullptr ? services_.spreader->call(services_, std::move(call))
                                              : services_.model_of(agent_).call(std::move(call));
}

void EffectRunner::run(const RunTool& effect, std::function<void(ForkRequest, ForksDone)> fork) {
  const Tool& tool = *find_tool(services_.application, effect.name);
  ToolContext context = context_for(request_, agent_, effect, services_.rulebook.limits());
  context.fork_async = std::move(fork);
  if (needs_supervision(tool)) {
    return tool_runs_.push_back(supervise(
        services_,
        {.tool = tool,
         .effect = effect,
         .context = std::move(context),
         .flow = &request_,
         .depth = agent_.depth(),
         .on_waiting = [this](bool waits) { owner_.wait_in_queue(waits); },
         .callers_deadline = [this] { return owner_.deadline(); },
         .on_done = [this](ToolFinished finished) { owner_.take(std::move(finished)); }}));
  }
  context.stop = abandoned_.get_token();
  context.deadline = owner_.deadline();
  auto work = [&tool, effect, context = std::move(context)] {
    return live::run(tool, effect, context);
  };
  const bool blocks = tool.plan ? services_.application.hooks_block : tool.blocking;
  if (!run_code(blocks, std::move(work))) owner_.take(failed(effect, queue_full()));
}

void EffectRunner::run(const CallHook& effect) {
  const Application& application = services_.application;
  if (!may_block(application, effect)) return owner_.take(live::run(application, effect));
  if (!run_code(true, [&application, effect] { return live::run(application, effect); }))
    owner_.take(HookReturned{.id = effect.id, .error = queue_full()});
}

bool EffectRunner::run_code(bool blocking, std::function<Event()> work) {
  if (blocking) return services_.tool_pool.try_post(off_loop(std::move(work)));
  owner_.take(work());
  return true;
}

net::Task EffectRunner::off_loop(std::function<Event()> work) {
  return [&loop = services_.loop, &owner = owner_, abandoned = abandoned_.get_token(),
          mark = mark_in(request_.credentials), work = std::move(work)] {
    if (abandoned.stop_requested()) return;
    callers_mark = mark;
    loop.post([&owner, abandoned, event = work()]() mutable {
      if (!abandoned.stop_requested()) owner.take(std::move(event));
    });
    callers_mark.clear();
  };
}

}  // namespace tine::live
