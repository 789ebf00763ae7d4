#include "actors/live/loop_thread.hpp"

#include "actors/live/assembly.hpp"

namespace tine::live {

LoopThread::LoopThread(const Shared& shared)
    : model_(shared.provider.open(loop_, shared.rules.blueprint().prefix, shared.log)),
      services_{shared.application,
                shared.rules,
                shared.log,
                shared.tool_pool,
                shared.disk_pool,
                loop_,
                *model_,
                shared.prefix_guard,
                shared.gates,
                shared.on_model_call,
                context_version(shared.application, shared.rules.blueprint()),
                {},
                shared.provider.scheduler(),
                &crew_} {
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

void LoopThread::start(LiveTurn::Setup setup, std::stop_token shutdown) {
  loop_.post([this, turn = std::make_shared<LiveTurn>(services_, std::move(setup)),
              shutdown = std::move(shutdown)] {
    // A resumed turn may lack nothing but its checkpoint.
    const bool has_ended = turn->resumed() && !turn->resumed()->main_agent;
    turn->begin(has_ended ? Address() : actors_->spawn_main_agent(turn), shutdown);
  });
}

}  // namespace tine::live
