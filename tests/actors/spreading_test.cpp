#include <latch>
#include <set>
#include <thread>

#include <doctest/doctest.h>

#include "protocols/provider.hpp"
#include "tests/support/rig.hpp"

namespace tine::test {
namespace {

constexpr int wide = 400;

/// Notes the threads that make its calls.
class ThreadCounter final : public Provider {
 public:
  ThreadCounter(std::shared_ptr<const Provider> real, bool may_spread)
      : real_(std::move(real)), may_spread_(may_spread) {}

  ModelIdentity identity() const override { return real_->identity(); }

  std::unique_ptr<ModelClient> open(net::Loop& loop, const Prefix& prefix,
                                    const Log& log) const override {
    return std::make_unique<Client>(*this, real_->open(loop, prefix, log));
  }

  std::set<std::thread::id> threads() const {
    const std::scoped_lock lock(mutex_);
    return threads_;
  }

 private:
  class Client final : public ModelClient {
   public:
    Client(const ThreadCounter& counter, std::unique_ptr<ModelClient> real)
        : counter_(counter), real_(std::move(real)) {}

    bool may_spread() const override { return counter_.may_spread_ && real_->may_spread(); }

    std::unique_ptr<Pending> call(ModelCall call) override {
      {
        const std::scoped_lock lock(counter_.mutex_);
        counter_.threads_.insert(std::this_thread::get_id());
      }
      return real_->call(std::move(call));
    }

   private:
    const ThreadCounter& counter_;
    std::unique_ptr<ModelClient> real_;
  };

  std::shared_ptr<const Provider> real_;
  bool may_spread_;
  mutable std::mutex mutex_;
  mutable std::set<std::thread::id> threads_;
};

std::vector<std::string> many_tasks() {
  std::vector<std::string> tasks;
  tasks.reserve(wide);
  for (int i = 0; i < wide; ++i) tasks.push_back(std::to_string(i));
  return tasks;
}

RuntimeOptions wide_options(Rig& rig, int threads) {
  rig.threads = threads;
  rig.limits.demands = rig.limits.fork_width = rig.provider.admission.concurrency = wide;
  rig.provider.cache.wait_s = 0;
  rig.context.window_tokens = 0;
  return rig.options();
}

TEST_CASE("a wide fork's calls go out from every loop, and a cancel closes them all") {
  int threads = 3;
  bool may_spread = true;
  std::size_t expected = 3;
  SUBCASE("with three loops") {}
  SUBCASE("with one") {
    expected = threads = 1;
  }
  SUBCASE("by default") {
    threads = 0;
    expected = std::min(std::thread::hardware_concurrency(), 8U);
  }
  SUBCASE("with a model of the user's own") {
    may_spread = false;
    expected = 1;
  }
  std::latch sent(wide);
  std::latch closed(wide);
  const auto hang = [&](const MockRequest&) {
    sent.count_down();
    return stalls();
  };
  Rig rig(forking(many_tasks(), hang), {.on_hang_up = [&] { closed.count_down(); }});
  RuntimeOptions options = wide_options(rig, threads);
  const auto counter = std::make_shared<ThreadCounter>(options.provider, may_spread);
  options.provider = counter;
  Runtime runtime(librarian(), options);
  const Turn turn = runtime.start({"go"});
  sent.wait();
  CHECK(counter->threads().size() == expected);
  turn.cancel();
  CHECK(turn.wait().error->code == ErrorCode::cancelled);
  closed.wait();
}

TEST_CASE("calls on other loops are retried and answered, and the listener stays on one thread") {
  std::set<std::string> refused;
  Rig rig(forking(many_tasks(), [&](const MockRequest& request) {
    return refused.insert(task_of(request)).second ? fails(500) : diligent_executor(request);
  }));
  rig.provider.http.retries = 1;
  RuntimeOptions options = wide_options(rig, 2);
  const auto counter = std::make_shared<ThreadCounter>(options.provider, true);
  options.provider = counter;
  options.detailed_events = true;
  Runtime runtime(librarian(), options);
  std::set<std::thread::id> listeners;
  int retries = 0;
  const TurnResult result = runtime.run({"go"}, [&](const Progress& event) {
    listeners.insert(std::this_thread::get_id());
    retries += event.kind == Progress::Kind::model_retried ? 1 : 0;
  });
  CHECK(counter->threads().size() == 2);
  CHECK(listeners.size() == 1);
  CHECK(retries == wide);
  REQUIRE(result.forks.size() == wide);
  for (const Fork& fork : result.forks)
    CHECK(fork.finding.result.text().find(std::to_string(fork.index)) != std::string::npos);
}

TEST_CASE("no other loop tries a model that one has found to be down") {
  Rig down([](const MockRequest&) { return fails(503); });
  Rig up(forking(many_tasks(), diligent_executor));
  down.provider.fallback = {
      .provider = "openai", .base_url = up.server().base_url(), .model = "mock"};
  Runtime runtime(librarian(), wide_options(down, 2));
  CHECK(runtime.run({"go"}).usage.model_calls == (2 * wide) + 2);
  CHECK(down.requests().size() == 1);
}

}  // namespace
}  // namespace tine::test
