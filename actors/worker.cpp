#include "tine/worker.hpp"

#include <condition_variable>
#include <list>

#include <fmt/format.h>
#include <unistd.h>

#include "actors/live/application_calls.hpp"
#include "actors/live/assembly.hpp"
#include "actors/live/loop_thread.hpp"
#include "actors/live/make_blueprint.hpp"
#include "actors/remote/identity.hpp"
#include "actors/remote/remote_executors.hpp"
#include "actors/valid_options.hpp"
#include "protocols/json.hpp"
#include "protocols/limits.hpp"
#include "protocols/nearest.hpp"
#include "protocols/text.hpp"

namespace tine {
namespace {

void check_worker(const WorkerOptions& worker, const Application& application) {
  if (worker.join.empty())
    throw Exception(ErrorCode::bad_setting, "a worker needs a runtime to join");
  require_between("executors", worker.executors, 1, 1'000'000);
  std::vector<std::string> tools;
  std::ranges::transform(application.tools, std::back_inserter(tools), &Tool::name);
  for (const std::string& name : worker.lacks) {
    if (live::find_tool(application, name) != nullptr) continue;
    throw Exception(ErrorCode::bad_setting,
                    fmt::format("there is no tool {} to lack; {}", one_line(name),
                                suggest_nearest(name, tools)));
  }
}

std::string name_of_process() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format("{}/{}", host.data(), getpid());
}

}  // namespace

class Worker::Impl {
 public:
  Impl(Application application, RuntimeOptions options, WorkerOptions worker)
      : options_(valid_options(std::move(options))),
        worker_(std::move(worker)),
        application_(live::assemble(std::move(application), options_.context)),
        rulebook_(live::make_blueprint(application_, options_)),
        gates_(application_, options_.limits, {}, false, options_.tool_threads),
        tool_pool_(options_.tool_threads, options_.limits.queued_tools) {
    check_worker(worker_, application_);
    const live::LoopThread::Shared shared{application_,
                                          rulebook_,
                                          *options_.provider,
                                          options_.log,
                                          tool_pool_,
                                          tool_pool_,
                                          prefix_guard_,
                                          gates_,
                                          options_.on_model_call,
                                          options_.executor_provider.get()};
    for (int i = 0; i < turn_loops(options_); ++i)
      loops_.push_back(std::make_unique<ExecutorThread>(shared));
    for (const std::string& address : std::set(worker_.join.begin(), worker_.join.end())) {
      uplinks_.emplace_back(address, options_.cluster,
                            remote::Uplink::Handlers{std::bind_front(&Impl::hello, this),
                                                     std::bind_front(&Impl::connect, this),
                                                     std::bind_front(&Impl::note, this, address)});
    }
  }

  void wait(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    const auto is_refused = [](const auto& state) {
      return state.second.code == ErrorCode::bad_setting;
    };
    if (!changed_.wait(lock, stop, [&] {
          return !has_joined_ &&
                 std::ranges::count_if(problems_, is_refused) == std::ssize(uplinks_);
        })) {
      return;
    }
    const auto& [address, refusal] = *problems_.begin();
    throw Exception(refusal.code, fmt::format("{}: {}", address, refusal.message));
  }

 private:
  struct ExecutorThread {
    explicit ExecutorThread(const live::LoopThread::Shared& shared) : thread(shared) {}

    live::LoopThread thread;
    /// Tasks that are still queued keep it.
    std::shared_ptr<remote::RemoteExecutors> executors =
        std::make_shared<remote::RemoteExecutors>(thread.services());
  };

  std::string hello() const {
    Json json =
        remote::identity_of(application_, rulebook_.blueprint(), options_.cluster.silence_s);
    json.update({{"name", name_of_process()},
                 {"threads", turn_loops(options_)},
                 {"executors", worker_.executors},
                 {"lacks", worker_.lacks}});
    return dump_json(json);
  }

  remote::Peer connect(const std::shared_ptr<remote::Line>& line) {
    const auto on_batch = [this, line](remote::Batch batch) {
      ExecutorThread& host = *loops_[batch.lane % loops_.size()];
      host.thread.loop().post([executors = host.executors, line, batch = std::move(batch)] {
        executors->receive(line, batch);
      });
    };
    const auto on_gone = [this, line] {
      for (const auto& host : loops_)
        host->thread.loop().post([executors = host->executors, line] { executors->close(line); });
    };
    return {on_batch, on_gone};
  }

  void note(const std::string& address, const std::optional<Error>& problem) {
    if (!problem && worker_.on_joined) worker_.on_joined(address);
    const std::scoped_lock lock(mutex_);
    has_joined_ = has_joined_ || !problem;
    const Error before = std::exchange(problems_[address], problem.value_or(Error()));
    if (problem && before.message != problem->message && options_.log)
      options_.log(LogLevel::warning, fmt::format("{}: {}", address, problem->message));
    changed_.notify_all();
  }

  const RuntimeOptions options_;
  const WorkerOptions worker_;
  const Application application_;
  const Rulebook rulebook_;
  live::PrefixGuard prefix_guard_;
  const live::ToolGates gates_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<std::string, Error> problems_;  ///< The latest of each address.
  bool has_joined_ = false;

  // Each of these posts to the one before, so they end in reverse.
  std::vector<std::unique_ptr<ExecutorThread>> loops_;
  net::BlockingPool tool_pool_;
  std::list<remote::Uplink> uplinks_;
};

Worker::Worker(Application application, RuntimeOptions options, WorkerOptions worker)
    : impl_(std::make_unique<Impl>(std::move(application), std::move(options), std::move(worker))) {
}

Worker::~Worker() = default;

void Worker::wait(const std::stop_token& stop) {
  impl_->wait(stop);
}

}  // namespace tine
