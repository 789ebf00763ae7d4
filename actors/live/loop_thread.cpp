#include "actors/live/loop_thread.hpp"

#include "actors/live/assembly.hpp"

namespace tine::live {

LoopThread::LoopThread(const Shared& shared)
    : provider_(shared.provider),
      executor_provider_(shared.executor_provider),
      model_(shared.provider.open(loop_, shared.rulebook.blueprint().prefix, shared.log)),
      executor_model_(open_executor_model(shared.rulebook.blueprint().prefix, shared.log)),
      services_{shared.application,
                shared.rulebook,
                shared.log,
                shared.tool_pool,
                shared.disk_pool,
                loop_,
                *model_,
                shared.prefix_guard,
                shared.gates,
                shared.on_model_call,
                context_version(shared.application, shared.rulebook.blueprint()),
                {},
                (executor_provider_ != nullptr ? *executor_provider_ : provider_).scheduler(),
                &worker_pool_,
                nullptr,
                executor_model_.get(),
                shared.watchers,
                shared.spreader,
                &model_calls_} {
  std::promise<void> ready;
  const std::future<void> started = ready.get_future();
  thread_ = std::jthread([this, ready = std::move(ready)]() mutable {
    actors_.emplace(loop_);
    ready.set_value();
    loop_.run();
    actors_.reset();
  });
  started.wait();
}

LoopThread::~LoopThread() {
  loop_.post([this] { loop_.stop(); });
}

std::unique_ptr<ModelClient> LoopThread::open_executor_model(const Prefix& prefix, const Log& log) {
  return executor_provider_ != nullptr ? executor_provider_->open(loop_, prefix, log) : nullptr;
}

const Services& LoopThread::services_for(const Edition* edition) {
  if (edition == nullptr) return services_;
  const std::scoped_lock lock(earlier_mutex_);
  if (const auto found = earlier_.find(edition); found != earlier_.end())
    return found->second.services;
  const Blueprint& blueprint = edition->rulebook.blueprint();
  std::unique_ptr<ModelClient> model = provider_.open(loop_, blueprint.prefix, services_.log);
  // It has no workers, since they know only today's prefix.
  Services services{services_.application,
                    edition->rulebook,
                    services_.log,
                    services_.tool_pool,
                    services_.disk_pool,
                    loop_,
                    *model,
                    edition->prefix_guard,
                    services_.gates,
                    services_.on_model_call,
                    context_version(services_.application, blueprint)};
  services.todays_rulebook = &services_.rulebook;
  services.watchers = services_.watchers;
  auto executor_model = open_executor_model(blueprint.prefix, services_.log);
  services.executor_model = executor_model.get();
  return earlier_
      .emplace(edition,
               EarlierServices{std::move(model), std::move(executor_model), std::move(services)})
      .first->second.services;
}

void LoopThread::start(LiveTurn::Setup setup) {
  const Services& services = services_for(setup.edition);
  loop_.post([this, turn = std::make_shared<LiveTurn>(services, std::move(setup))] {
    // A resumed turn may lack nothing but its checkpoint.
    const bool has_ended = turn->resumed() && !turn->resumed()->main_agent;
    turn->begin(has_ended ? Address() : actors_->spawn_main_agent(turn));
  });
}

}  // namespace tine::live
